// Two ways to divide a grid of sites so that many can move at once and none reads what another
// writes (the thesis, section 6.3.4).
#pragma once

#include "runtime/kernel.h"

namespace cellular {

/// Dynamic change of cell frontiers: square cells of free sites, kept apart by lines of fixed ones.
/// Each cell owns the frontier to its right and below it. Shifting the partition frees those sites.
struct ShiftedCells {
  static constexpr int kWidest = kLanes;
  static constexpr int kShifts = 8;

  int side = kWidest;
  int shift_x = 0;
  int shift_y = 0;

  /// The nth of a cycle of shifts, in which each falls far from those just before it.
  static constexpr ShiftedCells shift(int n, int side = kWidest) {
    constexpr Array<Array<int, 2>, kShifts> kCycle{
        {{{0, 0}}, {{16, 16}}, {{8, 25}}, {{25, 8}}, {{4, 12}}, {{20, 29}}, {{12, 4}}, {{29, 20}}}};
    const auto scaled = [&](int axis) {
      return kCycle[n % kShifts][axis] * (side + 1) / (kWidest + 1);
    };
    return {side, scaled(0), scaled(1)};
  }

  CELLULAR_INLINE constexpr int pitch() const { return side + 1; }
  /// The cells that cover `width` by `height` sites. Those at the borders overhang.
  constexpr Grid cover(int width, int height, int layers) const {
    return {ceil_div(width + shift_x, pitch()), ceil_div(height + shift_y, pitch()), layers};
  }
  CELLULAR_INLINE int left(int column) const { return column * pitch() - shift_x; }
  CELLULAR_INLINE int top(int row) const { return row * pitch() - shift_y; }
};

/// Synchronized execution: the sites at one place in every square of `period` sites a side. Such a
/// site may read any that is less than a period away.
struct ColourClass {
  /// In place of a period: one colour of a chequerboard, whose sites may read any that is an odd
  /// number of steps away.
  static constexpr int kChequered = 0;

  int period = kChequered;
  int colour = 0;

  constexpr int colours() const { return period == kChequered ? 2 : period * period; }
  /// One item for each site of the class, and perhaps some beyond the borders.
  constexpr Grid cover(int width, int height, int layers) const {
    if (period == kChequered) return {ceil_div(width, 2), height, layers};
    return {ceil_div(width, period), ceil_div(height, period), layers};
  }
  CELLULAR_INLINE int column(int item_x, int item_y) const {
    return period == kChequered ? 2 * item_x + ((item_y + colour) & 1)
                                : item_x * period + colour % period;
  }
  CELLULAR_INLINE int row(int item_y) const {
    return period == kChequered ? item_y : item_y * period + colour / period;
  }
};

}  // namespace cellular
