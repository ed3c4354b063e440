#pragma once

#include "imaging/frame.h"
#include "runtime/kernel.h"

namespace cellular {

/// What a search leaves.
struct FoundFlow {
  Plane<const float> field{};  ///< Null for no motion.
  bool at_half_size = false;
  Plane<const int32_t> failed{};  ///< The forward-backward check; null if every pixel passed.
  int failed_level = 0;
};

/// Writes the outputs that are not null, at full size.
struct DeliverFlow {
  using Shape = Strips<float>;
  FoundFlow found;
  Plane<float> vectors;  ///< Pairs of u and v.
  Plane<uint8_t> consistent;
};

}  // namespace cellular
