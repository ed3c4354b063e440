// Numbers the members of a set of patterns, so that a value for each takes no room for the others.
// It is the paper's hash table for an under-observed window, but never collides and keeps order.
#pragma once

#include <vector>

#include "stack/pattern_set.h"
#include "stack/training/index_entry.h"

namespace cellular {

class PatternIndex {
 public:
  explicit PatternIndex(const PatternSet& set) {
    entries_.reserve(2 * set.words().size());
    for (const PatternSet::Word word : set.words()) {
      for (const int shift : {0, 32}) {
        entries_.push_back({static_cast<uint32_t>(word >> shift), size_});
        size_ += std::popcount(entries_.back().members);
      }
    }
  }

  uint32_t size() const { return size_; }
  /// Calls f(pattern, number) for each member, in order.
  template <class F>
  void for_each(const F& f) const {
    uint32_t number = 0;
    for (Pattern i = 0; i < entries_.size(); ++i) {
      for_bits(entries_[i].members, [&](int bit) { f(32 * i + bit, number++); });
    }
  }
  const std::vector<IndexEntry>& entries() const { return entries_; }
  uint32_t operator[](Pattern member) const { return entries_[member / 32].number_of(member); }

 private:
  std::vector<IndexEntry> entries_;
  uint32_t size_ = 0;
};

}  // namespace cellular
