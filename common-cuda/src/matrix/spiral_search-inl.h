// Searches in buffered cells, for kernels to call.
#pragma once

#include "matrix/buffered_cells.h"
#include "runtime/lanes/lanes.h"

namespace cellular::LANE_LAYER {

/// The cells from (left, top) to (right, bottom), inclusive. It may overhang the matrix.
struct CellBlock {
  int left;
  int top;
  int right;
  int bottom;
};

/// Calls f(Resident) for the points of a block, in an order that must not reach a result.
template <class F>
LANE_FN void for_residents(const BufferedCells& cells, CellBlock block, const F& f) {
  const int left = max(block.left, 0);
  const int right = min(block.right, cells.columns - 1);
  if (left > right) return;
  for (int row = max(block.top, 0); row <= min(block.bottom, cells.rows - 1); ++row) {
    const int32_t* const starts = cells.starts + row * cells.columns;
    const int end = get(starts + right + 1);
    for (int i = get(starts + left); i < end; ++i) f(get(cells.residents + i));
  }
}

/// The index of the point nearest to `query`, the lowest of equals. The cells must hold a point.
///
/// Bentley, Weide and Yao's spiral search: rings of cells are added around the query's own until
/// nothing outside them can be as near as the best point so far.
LANE_FN int nearest(const BufferedCells& cells, Point query) {
  const auto squared = [](int64_t value) { return static_cast<uint64_t>(value * value); };
  uint64_t best = ~uint64_t{0};  // The squared distance, above the index.
  const auto search = [&](CellBlock block) {
    for_residents(cells, block, [&](const Resident& resident) {
      const uint64_t distance = squared(resident.at.x - query.x) + squared(resident.at.y - query.y);
      best = min(best, distance << kIndexBits | resident.index);
    });
  };
  // From the query to the nearest cell that is not in the block.
  constexpr int kNoCell = 1 << 30;
  const auto clearance = [&](CellBlock block) {
    const int bits = cells.side_bits;
    return min(
        min(block.left > 0 ? query.x - (block.left << bits) : kNoCell,
            block.top > 0 ? query.y - (block.top << bits) : kNoCell),
        min(block.right + 1 < cells.columns ? ((block.right + 1) << bits) - query.x : kNoCell,
            block.bottom + 1 < cells.rows ? ((block.bottom + 1) << bits) - query.y : kNoCell));
  };

  const int column = cells.column_of(query.x);
  const int row = cells.row_of(query.y);
  CellBlock done{column - 1, row - 1, column + 1, row + 1};
  search(done);
  while (best >> kIndexBits >= squared(clearance(done))) {
    done = {done.left - 1, done.top - 1, done.right + 1, done.bottom + 1};
    search({done.left, done.top, done.right, done.top});
    search({done.right, done.top + 1, done.right, done.bottom - 1});
    search({done.left, done.bottom, done.right, done.bottom});
    search({done.left, done.top + 1, done.left, done.bottom - 1});
  }
  return static_cast<int>(best & ((1 << kIndexBits) - 1));
}

}  // namespace cellular::LANE_LAYER
