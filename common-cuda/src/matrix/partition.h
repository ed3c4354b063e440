// Two ways to divide a grid of sites so that many can move at once and none reads what another
// writes (the thesis, section 6.3.4).
#pragma once

#include "runtime/kernel.h"

namespace cellular {

/// Dynamic change of cell frontiers: square cells of free sites, kept apart by lines of fixed ones.
/// Each cell owns the frontier to its right and below it. Shifting the partition frees those sites.
struct ShiftedCells {
  static constexpr int kSide = kLanes;
  static constexpr int kPitch = kSide + 1;

  int shift_x = 0;
  int shift_y = 0;

  /// The nth of a cycle of shifts, in which each falls far from those just before it.
  static constexpr ShiftedCells shift(int n) {
    constexpr Array<ShiftedCells, 8> kCycle{
        {{0, 0}, {16, 16}, {8, 25}, {25, 8}, {4, 12}, {20, 29}, {12, 4}, {29, 20}}};
    return kCycle[n % 8];
  }

  /// The cells that cover `width` by `height` sites. Those at the borders overhang.
  constexpr Grid cover(int width, int height, int layers) const {
    return {ceil_div(width + shift_x, kPitch), ceil_div(height + shift_y, kPitch), layers};
  }
  CELLULAR_INLINE int left(int column) const { return column * kPitch - shift_x; }
  CELLULAR_INLINE int top(int row) const { return row * kPitch - shift_y; }
};

/// Synchronized execution: the sites of one colour of a chequerboard. Such a site may read any site
/// that is an odd number of steps away.
struct ColourClass {
  static constexpr int kColours = 2;

  int colour = 0;

  /// One item for each site of the class, and in some rows one more, beyond the border.
  static constexpr Grid cover(int width, int height, int layers) {
    return {ceil_div(width, kColours), height, layers};
  }
  CELLULAR_INLINE int column(int item, int row) const { return 2 * item + ((row + colour) & 1); }
};

}  // namespace cellular
