#pragma once

#include <cstdint>

namespace cellular {

/// Stands where a kernel's arguments would have four bytes of padding. Stray bytes there differ
/// from frame to frame, and each difference costs an update of a GPU's graph.
struct NoPadding {
  int32_t zero = 0;
};

}  // namespace cellular
