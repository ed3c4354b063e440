#pragma once

#include "imaging/frame.h"
#include "runtime/kernel.h"

namespace cellular {

/// Sets in `used` each bit that any value of a 16-bit frame has. An item is a row.
struct FindUsedBits {
  using Shape = Items<500>;
  Frame frame;
  uint32_t* used;
};

}  // namespace cellular
