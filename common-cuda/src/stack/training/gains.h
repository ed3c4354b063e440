// Gains for each pattern: numbered, listed, packed and added up.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "stack/pattern_set.h"
#include "stack/training/kernels.h"

namespace cellular {

// Numbers the members of a set of patterns, so that a value for each takes no room for the others.
// It is the paper's hash table for an under-observed window, but never collides and keeps order.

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

/// The error that a filter saves by having `pattern` in its table; negative if that adds error.
struct Gain {
  Pattern pattern;
  int64_t amount;

  bool operator==(const Gain&) const = default;
};

/// All that training needs to know of the images. The patterns rise, and none has a gain of 0. The
/// empty and the full pattern never appear, since every stack filter agrees on them.
using Gains = std::vector<Gain>;

/// From one amount for every pattern.
Gains sparse_gains(const std::vector<int64_t>& amounts);
/// From one amount for each member of `index`.
Gains sparse_gains(const PatternIndex& index, const std::vector<int64_t>& amounts);

/// Each throws InvalidArgument if a sum overflows.
int64_t checked_sum(int64_t a, int64_t b);
Gains sum(const Gains& a, const Gains& b);
[[noreturn]] void reject_overflow();

/// Gains in about three bytes each, as docs/observation-file.md lays them out. Copies share them.
class PackedGains {
 public:
  explicit PackedGains(const Gains& gains = {});
  /// Throws InvalidArgument unless `bytes` are the gains of a window of `samples` samples.
  PackedGains(std::string bytes, int samples);

  std::string_view bytes() const { return *bytes_; }
  Gains unpacked() const;

 private:
  std::shared_ptr<const std::string> bytes_;
};

/// What some pixels say of every table for one window, gate and loss. Tallies add up.
struct Tally {
  /// The error of the filter that takes the window's minimum. Any other's is less by its gain.
  int64_t base_error = 0;
  PackedGains gains{};

  int64_t error_of(const PatternSet& table) const;
  /// Throws InvalidArgument if a sum overflows.
  void add(const Tally& other);
};

}  // namespace cellular
