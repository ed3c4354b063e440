#pragma once

#include "runtime/kernel.h"
#include "runtime/plane.h"

namespace cellular {

/// Uses both operations of runtime/lanes/lookups.h: to(x, y) is the bit of `words` whose index is
/// from(x + shift, y), with the border replicated.
struct LookUpBits {
  using Shape = Strips<uint16_t>;
  Plane<const uint16_t> from;
  Plane<uint32_t> to;
  const uint32_t* words;
  int shift;
};

}  // namespace cellular
