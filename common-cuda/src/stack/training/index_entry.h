#pragma once

#include "runtime/portable.h"

namespace cellular {

/// 32 neighbouring patterns of a PatternIndex.
struct alignas(8) IndexEntry {
  uint32_t members;
  uint32_t before;  ///< The members of all the earlier entries.

  /// The number of `pattern`, which is a member of this entry.
  CELLULAR_INLINE uint32_t number_of(uint32_t pattern) const {
    uint32_t lower = members & ((1U << pattern % 32) - 1);
    lower -= lower >> 1 & 0x55555555;
    lower = (lower & 0x33333333) + (lower >> 2 & 0x33333333);
    return before + (((lower + (lower >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24);
  }
};

}  // namespace cellular
