// One parallel step of distributed local search, as its kernels see it.
#pragma once

#include "cellular/local_search.h"
#include "runtime/kernel.h"

namespace cellular {

// Labels lie on a line, as an int16_t, or in the plane, as a Label.

struct alignas(4) Label {
  int16_t u;
  int16_t v;

  static CELLULAR_INLINE Label saturated(int u, int v) {
    return {static_cast<int16_t>(clamp(u, INT16_MIN, INT16_MAX)),
            static_cast<int16_t>(clamp(v, INT16_MIN, INT16_MAX))};
  }

  CELLULAR_INLINE bool operator==(const Label& other) const { return u == other.u && v == other.v; }
};

CELLULAR_INLINE Label with_component(Label label, int axis, int value) {
  return axis == 0 ? Label::saturated(value, label.v) : Label::saturated(label.u, value);
}

CELLULAR_INLINE int distance(Label a, Label b) { return abs(a.u - b.u) + abs(a.v - b.v); }

template <class L>
inline constexpr bool kInPlane = std::is_same_v<L, Label>;

// Two ways to divide a grid of sites so that many can move at once and none reads what another
// writes (the thesis, section 6.3.4).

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

/// Whether it works on the lanes of a whole cell, rather than on one pixel after another.
constexpr bool is_dense(Operator kind) {
  return kind == Operator::message || kind == Operator::line;
}
bool has_dense_move(const LocalSearch& search);

/// Operators, in the order in which they are tried.
struct Moves {
  int size = 0;
  Array<Move, kMaxMoves> list{};

  static Moves of(const LocalSearch& search) {
    Moves moves;
    for (const Move& move : search.moves) moves.list[moves.size++] = move;
    return moves;
  }

  template <class... Each>
  static Moves of(Each... moves) {
    return {sizeof...(moves), {moves...}};
  }
};

struct Round {
  int level = 0;
  int index = 0;  ///< Within the level.
  /// Under shifting frontiers each operator has a step of its own, and this is its number.
  int step = 0;
  Moves moves;
  ShiftedCells cells;  ///< Under shifting frontiers.
  ColourClass sites;   ///< Under synchronized execution.
};

}  // namespace cellular
