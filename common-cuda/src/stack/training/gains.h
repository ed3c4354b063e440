#pragma once

#include <cstdint>
#include <vector>

#include "stack/pattern_set.h"

namespace cellular {

/// The error that a filter saves by having `pattern` in its table; negative if that adds error.
struct Gain {
  Pattern pattern;
  std::int64_t amount;
};

/// All that training needs to know of the images. The patterns rise, and none has a gain of 0. The
/// empty and the full pattern never appear, since every stack filter agrees on them.
using Gains = std::vector<Gain>;

inline std::int64_t total_gain(const Gains& gains, const PatternSet& table) {
  std::int64_t total = 0;
  for (const Gain& gain : gains) total += table.contains(gain.pattern) ? gain.amount : 0;
  return total;
}

/// From one amount for every pattern.
inline Gains sparse_gains(const std::vector<std::int64_t>& amounts) {
  Gains gains;
  for (Pattern p = 0; p < amounts.size(); ++p) {
    if (amounts[p] != 0) gains.push_back({p, amounts[p]});
  }
  return gains;
}

}  // namespace cellular
