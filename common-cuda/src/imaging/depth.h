#pragma once

#include "imaging/frame.h"
#include "runtime/kernel.h"

namespace cellular {

struct DepthTally {
  static constexpr int kMostDropped = 8;
  /// One value in this many may be clipped, so that hot pixels do not darken the rest.
  static constexpr int kClippedShare = 1000;

  int32_t above[kMostDropped];  ///< How many values need more than 8 + i bits.
  int32_t drop_bits;
};

/// Adds a 16-bit frame to `above`. A team takes kRows rows.
struct CountDeepValues {
  static constexpr int kRows = 8;
  struct Scratch {
    int32_t above[DepthTally::kMostDropped][kRows];
  };
  using Shape = Teams<Scratch, kRows>;
  Frame frame;
  DepthTally* tally;
};

/// Raises `drop_bits` to what `above` needs, and clears that. There is one item.
struct ChooseDepth {
  using Shape = Items<>;
  DepthTally* tally;
  int pixels;
};

}  // namespace cellular
