// A gate for values of a particular depth, as both the kernels and the trainer use it.
#pragma once

#include <cstdint>

#include "stack/sample_range.h"

namespace cellular {

struct StackGate;

/// A pixel keeps its value if it would move by `within` or less, or if its key is one of the `kept`
/// from `first_kept` on.
struct GateLimits {
  std::uint32_t within = 0;
  std::uint32_t first_kept = 0;
  std::uint32_t kept = 0;
  float float_within = 0;  ///< Stands for `within` where the values are floats.

  static GateLimits of(const StackGate& gate, const SampleRange& range);
};

}  // namespace cellular
