// Local search on a tour, on the host.
#pragma once

#include <deque>
#include <functional>
#include <utility>
#include <vector>

#include "runtime/portable.h"
#include "tour/distances.h"

namespace cellular {

/// A tour that can be changed, and changed back. It has no direction: a change may reverse either
/// part.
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

/// 2-opt replaces two edges, and Or-opt moves up to three cities elsewhere. Either must join a city
/// to one of its listed neighbours, and a city is looked at again only when an edge of it changes.
class Improver {
 public:
  /// `neighbours` has equally many for each city, as FindNeighbours lists them.
  Improver(std::vector<City> cities, TourMetric metric, std::span<const int32_t> neighbours,
           std::vector<int> order, std::function<bool()> should_stop = nullptr);

  /// Until no move shortens the tour.
  void descend();

  /// That many times: swaps two short stretches of the tour at random, descends from there, and
  /// goes back if the tour is longer than it was.
  void kick(int64_t times, uint32_t seed);

  const std::vector<int>& order() const { return tour_.order(); }

 private:
  struct Neighbour {
    int city;
    double distance;
  };
  /// In the tour as "before first ... last beyond".
  struct Stretch {
    int before;
    int first;
    int last;
    int beyond;
  };

  double distance(int a, int b) const { return distance_between(cities_[a], cities_[b], metric_); }
  std::span<const Neighbour> neighbours_of(int city) const {
    return {neighbours_.begin() + first_neighbour_[city],
            neighbours_.begin() + first_neighbour_[city + 1]};
  }

  void activate(std::initializer_list<int> cities);
  /// These return by how much they shortened the tour.
  double improve_active();
  double try_two_opt(int city, int direction);
  double try_or_opt(int city, int direction);
  void move(const Stretch& stretch, int left, int right, bool is_reversed);

  std::vector<City> cities_;
  TourMetric metric_;
  std::vector<Neighbour> neighbours_;  // The nearest first.
  std::vector<int> first_neighbour_;
  Cycle tour_;
  int farthest_;  // The cities that a move joins are at most this many steps apart on the tour.
  std::deque<int> active_;
  std::vector<uint8_t> is_active_;
  std::function<bool()> should_stop_;
  unsigned visits_ = 0;
};

}  // namespace cellular
