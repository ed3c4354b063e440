// A tour that can be changed, and changed back.
#pragma once

#include <utility>
#include <vector>

#include "runtime/portable.h"

namespace cellular {

/// It has no direction: a change may reverse either part.
class Cycle {
 public:
  explicit Cycle(std::vector<int> order) : order_(std::move(order)), position_(order_.size()) {
    for (int i = 0; i < size(); ++i) position_[order_[i]] = i;
  }

  int size() const { return static_cast<int>(order_.size()); }
  const std::vector<int>& order() const { return order_; }

  /// The city that is `steps` after this one, for fewer steps either way than there are cities.
  int after(int city, int steps) const { return order_[wrapped(position_[city] + steps)]; }
  /// From `from` to `to`, going in `direction`, which is 1 or -1.
  int steps(int from, int to, int direction) const {
    return wrapped(direction * (position_[to] - position_[from]));
  }
  /// By the shorter way, which is the work that exchanging their edges takes.
  int apart(int a, int b) const { return min(steps(a, b, 1), steps(a, b, -1)); }

  /// Turns "a b ... c d" into "a c ... b d", whichever way the tour runs.
  void exchange(int a, int b, int c) {
    if (after(a, 1) != b) std::swap(b, c);
    const int length = steps(b, c, 1) + 1;
    journal_.push_back(2 * length <= size() ? Stretch{position_[b], length}
                                            : Stretch{wrapped(position_[c] + 1), size() - length});
    reverse(journal_.back());
  }

  void keep_changes() { journal_.clear(); }
  void undo_changes() {
    for (; !journal_.empty(); journal_.pop_back()) reverse(journal_.back());
  }

 private:
  struct Stretch {
    int first;
    int length;
  };

  int wrapped(int i) const { return i < 0 ? i + size() : i >= size() ? i - size() : i; }

  void reverse(Stretch stretch) {
    for (int i = 0; i < stretch.length / 2; ++i) {
      const int low = wrapped(stretch.first + i);
      const int high = wrapped(stretch.first + stretch.length - 1 - i);
      std::swap(order_[low], order_[high]);
      position_[order_[low]] = low;
      position_[order_[high]] = high;
    }
  }

  std::vector<int> order_;
  std::vector<int> position_;
  std::vector<Stretch> journal_;
};

}  // namespace cellular
