#pragma once

#include "imaging/frame.h"
#include "runtime/kernel.h"

namespace cellular {

/// What a search leaves.
struct FoundFlow {
  Plane<float> field{};  ///< Null if there was nothing to search.
  bool at_half_size = false;
  Plane<const int32_t> failed{};  ///< The forward-backward check.
  int failed_level = 0;
  Plane<const int32_t> unmatched{};  ///< From GradeEvidence.
  int unmatched_level = 0;
};

/// Writes the outputs that are not null, at full size.
struct DeliverFlow {
  using Shape = Strips<float>;
  FoundFlow found;
  Plane<float> vectors;  ///< Pairs of u and v.
  Plane<uint8_t> consistent;
};

}  // namespace cellular
