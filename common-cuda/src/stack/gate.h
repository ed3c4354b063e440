// A gate for values of a particular depth, as both the kernels and the trainer use it.
#pragma once

#include "stack/sample_range.h"

namespace cellular {

struct StackGate;

/// A pixel keeps its value if it would move by `within` or less, or if it is one of the `kept`
/// values from `first_kept` on.
struct GateLimits {
  int within = 0;
  int first_kept = 0;
  int kept = 0;

  static GateLimits of(const StackGate& gate, const SampleRange& range);
};

}  // namespace cellular
