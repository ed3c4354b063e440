// Groups of the pixels of a cell, and what changing their labels saves.
#pragma once

#include "dls/round.h"
#include "runtime/lanes/lanes.h"
#include "runtime/random.h"

namespace cellular::LANE_LAYER {

/// The columns from `left` up to `right`, in the rows from `top` up to `bottom`.
struct Box {
  int left;
  int top;
  int right;
  int bottom;

  LANE_FN int width() const { return right - left; }
  LANE_FN int height() const { return bottom - top; }
  LANE_FN bool contains(int x, int y) const {
    return x >= left && x < right && y >= top && y < bottom;
  }
  template <class T>
  LANE_FN Box within(const Plane<T>& plane) const {
    return {max(left, 0), max(top, 0), min(right, plane.width), min(bottom, plane.height)};
  }
};

/// One cell's random numbers in one step.
class Draws {
 public:
  LANE_FN Draws(uint32_t seed, uint32_t step, uint32_t cell)
      : seed_(seed), step_(step), cell_(cell) {}

  LANE_FN int below(int end) {
    return static_cast<int>((random_bits(seed_, step_, cell_, drawn_++) >> 32) * end >> 32);
  }

 private:
  uint32_t seed_;
  uint32_t step_;
  uint32_t cell_;
  uint32_t drawn_ = 0;
};

/// For offsets within the radius each way. A hexagon is that of a grid sheared to six neighbours.
LANE_FN bool is_in_window(const Move& move, int dx, int dy) {
  if (move.shape == WindowShape::rhombus) return abs(dx) + abs(dy) <= move.radius;
  return move.shape == WindowShape::square || abs(dx + dy) <= move.radius;
}

class Picks {
 public:
  LANE_FN explicit Picks(const Box& cell) : cell_(cell) {}

  LANE_FN bool contains(int x, int y) const {
    return cell_.contains(x, y) && (rows_[y - cell_.top] >> (x - cell_.left) & 1) != 0;
  }

  template <class F>
  LANE_FN void for_each(const F& f) const {
    for (int i = 0; i < cell_.height(); ++i) {
      for_set_bits(rows_[i], [&](int j) { f(cell_.left + j, cell_.top + i); });
    }
  }

  LANE_FN void set_row(int i, uint32_t bits) { rows_[i] = bits; }

  /// Calls f with each 4-connected group of the picks, and leaves none.
  template <class F>
  LANE_FN void take_groups(const F& f) {
    for (int first = 0; first < cell_.height(); ++first) {
      while (rows_[first] != 0) {
        Picks group({cell_.left, cell_.top + first, cell_.right, cell_.top + first + 1});
        group.rows_[0] = take_runs(first, rows_[first] & -rows_[first]);
        // It walks down while rows grow, and steps back whenever the row above may grow again.
        for (int i = 1; i <= group.cell_.height();) {
          const uint32_t above = i > 0 ? group.rows_[i - 1] : 0;
          const uint32_t below = i + 1 < group.cell_.height() ? group.rows_[i + 1] : 0;
          const uint32_t found =
              first + i < cell_.height() ? take_runs(first + i, above | below) : 0;
          if (found == 0) {
            ++i;
            continue;
          }
          group.rows_[i] |= found;
          group.cell_.bottom = max(group.cell_.bottom, group.cell_.top + i + 1);
          i = max(i - 1, 0);
        }
        f(group);
      }
    }
  }

  /// A window around a random pixel, as far as it lies in the cell.
  LANE_FN void add_window(const Move& move, Draws& draws) {
    const int x = cell_.left + draws.below(cell_.width());
    const int y = cell_.top + draws.below(cell_.height());
    for (int dy = -move.radius; dy <= move.radius; ++dy) {
      for (int dx = -move.radius; dx <= move.radius; ++dx) {
        if (is_in_window(move, dx, dy) && cell_.contains(x + dx, y + dy)) add(x + dx, y + dy);
      }
    }
  }

  /// `count` of the pixels that are eligible, each as likely as another; or all, if there are
  /// fewer.
  template <class IsEligible>
  LANE_FN void add_random(int count, Draws& draws, const IsEligible& is_eligible) {
    Picks eligible(cell_);
    int left = 0;
    for (int i = 0; i < cell_.height(); ++i) {
      uint32_t row = 0;
      for (int j = 0; j < cell_.width(); ++j) {
        row |= static_cast<uint32_t>(is_eligible(cell_.left + j, cell_.top + i)) << j;
      }
      eligible.rows_[i] = row;
      left += count_bits(row);
    }
    eligible.for_each([&](int x, int y) {
      if (count >= left || (count > 0 && draws.below(left) < count)) {
        add(x, y);
        --count;
      }
      --left;
    });
  }

 private:
  // Removes the runs of row i that hold any of `seeds`, and returns them.
  LANE_FN uint32_t take_runs(int i, uint32_t seeds) {
    uint32_t runs = 0;
    for (uint32_t grown = seeds & rows_[i]; grown != runs;
         grown = (runs | runs << 1 | runs >> 1) & rows_[i])
      runs = grown;
    rows_[i] &= ~runs;
    return runs;
  }

  LANE_FN void add(int x, int y) { rows_[y - cell_.top] |= 1U << (x - cell_.left); }

  Box cell_;
  Array<uint32_t, ShiftedCells::kWidest> rows_{};
};

// The acceptance rule's measure: what a change of some labels saves, pixel by pixel.

/// The share of a pixel, which summed over the pixels is the fall in the whole image's energy.
/// `after(x, y, label)` gives the new label of any pixel whose present one is `label`.
template <class Energy, class L, class After>
LANE_FN int64_t saving_at(const Energy& energy, const Plane<L>& labels, int x, int y,
                          const After& after) {
  const auto before = get(labels.row(y) + x);
  const auto now = after(x, y, before);
  if (now == before) return 0;
  int64_t saving = energy.data(x, y, before) - energy.data(x, y, now);
  LANE_UNROLL for (int side = 0; side < 4; ++side) {
    const int way = side % 2;
    const int step = side < 2 ? 1 : -1;
    const int other_x = way == 0 ? x + step : x;
    const int other_y = way == 0 ? y : y + step;
    if (other_x < 0 || other_x >= labels.width || other_y < 0 || other_y >= labels.height) continue;
    const auto other_before = get(labels.row(other_y) + other_x);
    const auto other_now = after(other_x, other_y, other_before);
    // An edge whose ends both change counts for the first.
    if (step < 0 && other_now != other_before) continue;
    const int edge_x = min(x, other_x);
    const int edge_y = min(y, other_y);
    saving += energy.edge(edge_x, edge_y, way, before, other_before) -
              energy.edge(edge_x, edge_y, way, now, other_now);
  }
  return saving;
}

}  // namespace cellular::LANE_LAYER
