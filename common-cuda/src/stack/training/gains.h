#pragma once

#include <cstdint>
#include <vector>

#include "stack/training/pattern_index.h"

namespace cellular {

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

}  // namespace cellular
