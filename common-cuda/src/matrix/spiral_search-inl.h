// Bentley, Weide and Yao's spiral search, for kernels to call: among the points in buffered cells,
// and among pixels.
#pragma once

#include "matrix/projection.h"
#include "runtime/lanes/lanes.h"

namespace cellular::LANE_LAYER {

/// Calls f(Interval) for what `outer` has on either side of `inner`.
template <class F>
LANE_FN void for_difference(Interval outer, Interval inner, const F& f) {
  if (inner.is_empty()) return f(outer);
  f(Interval{outer.first, min(outer.last, inner.first - 1)});
  f(Interval{max(outer.first, inner.last + 1), outer.last});
}

/// Calls f(CellEntry) for the points in some cells of a row, in an order that must not reach a
/// result.
template <class F>
LANE_FN void for_entries(const BufferedCells& cells, int row, Interval columns, const F& f) {
  if (columns.is_empty()) return;
  const int32_t* const starts = cells.starts + row * cells.matrix.lattice.columns;
  const int end = get(starts + columns.last + 1);
  for (int i = get(starts + columns.first); i < end; ++i) f(get(cells.entries + i));
}

/// The same for every point in a box, and some around it.
template <class F>
LANE_FN void for_entries(const BufferedCells& cells, Interval x, Interval y, const F& f) {
  const Interval rows = cells.matrix.rows_touching(y.first, y.last);
  for (int row = rows.first; row <= rows.last; ++row)
    for_entries(cells, row, cells.matrix.columns_touching(x.first, x.last, row), f);
}

/// A cost, above the index of the point that has it. So the lower index wins a tie.
struct Match {
  static constexpr uint64_t kNone = ~uint64_t{0};
  uint64_t key = kNone;

  static LANE_FN Match of(uint64_t cost, int index) { return {cost << kIndexBits | index}; }
  LANE_FN explicit operator bool() const { return key != kNone; }
  LANE_FN uint64_t cost() const { return key >> kIndexBits; }
  LANE_FN int index() const { return static_cast<int>(key & ((1 << kIndexBits) - 1)); }
};

LANE_FN uint64_t squared_distance(Point a, Point b) {
  const int64_t across = a.x - b.x;
  const int64_t down = a.y - b.y;
  return static_cast<uint64_t>(across * across + down * down);
}

/// What a search minimises. Other metrics have the same members.
struct Euclidean {
  Point query;

  /// No match leaves the point out.
  LANE_FN Match match(const CellEntry& entry) const {
    return Match::of(squared_distance(entry.at, query), entry.index);
  }
  /// No point that is farther than this along an axis costs as little.
  LANE_FN int reach(uint64_t cost) const {
    return static_cast<int>(square_root(static_cast<float>(static_cast<int64_t>(cost)))) + 1;
  }
};

/// The cheapest point in the cells that are within range of the query's own.
///
/// Rings of cells are added around that one. Once a point is found, only the cells within its reach
/// are left to search. Distant rings are taken several at a time, so that empty space costs in
/// proportion to its width and not to its area.
template <class Metric>
LANE_FN Match spiral_search(const BufferedCells& cells, const Metric& metric) {
  const CellMatrix& matrix = cells.matrix;
  const Lattice& lattice = matrix.lattice;
  const Point query = metric.query;
  const Site centre = matrix.cell_of(query);
  Match best;
  const auto offer = [&](const CellEntry& entry) {
    best.key = min(best.key, metric.match(entry).key);
  };
  for_entries(cells, centre.row, {centre.column, centre.column}, offer);
  for (int done = 0; done < cells.range;) {
    const int reach = best ? metric.reach(best.cost()) : 1 << kCoordinateBits;
    const Interval rows = matrix.rows_touching(query.y - reach, query.y + reach);
    const auto columns_in = [&](int row) {
      return matrix.columns_touching(query.x - reach, query.x + reach, row);
    };
    // The ring of the farthest cell that is left. Rows of one parity have the same columns.
    const auto farthest_in = [&](int row) {
      const int middle = lattice.half_steps_to(centre) - lattice.shift_of(row);
      return max(middle - 2 * columns_in(row).first, 2 * columns_in(row).last - middle);
    };
    const int last = lattice.steps_for(max(farthest_in(rows.first), farthest_in(rows.last)) + 1,
                                       max(centre.row - rows.first, rows.last - centre.row));
    const int steps = min(2 * done + (best ? 2 : 1), cells.range);
    const Interval near = rows & Interval{centre.row - steps, centre.row + steps};
    for (int row = near.first; row <= near.last; ++row) {
      for_difference(lattice.within(steps, centre, row) & columns_in(row),
                     lattice.within(done, centre, row),
                     [&](Interval columns) { for_entries(cells, row, columns, offer); });
    }
    if (steps >= last) break;
    done = steps;
  }
  return best;
}

/// The first pixel that `accepts(Site)`, ring by ring around `centre` and in raster order within a
/// ring; or `centre` if there is none within `range` steps.
template <class F>
LANE_FN Site spiral_find(const Lattice& pixels, Site centre, int range, const F& accepts) {
  for (int steps = 0; steps <= range; ++steps) {
    const int bottom = min(centre.row + steps, pixels.rows - 1);
    for (int row = max(centre.row - steps, 0); row <= bottom; ++row) {
      int found = -1;
      for_difference(pixels.within(steps, centre, row), pixels.within(steps - 1, centre, row),
                     [&](Interval columns) {
                       for (int x = columns.first; x <= columns.last && found < 0; ++x)
                         found = accepts(Site{x, row}) ? x : -1;
                     });
      if (found >= 0) return {found, row};
    }
  }
  return centre;
}

// The generic projection loop (the thesis, Kernel 6): a cell gets points, searches for the best
// site for each, and operates on the pair.

struct Datum {
  Point at;
  int weight;
  int index;  ///< Of a point; a pixel is known by its position.
};

/// Calls f(Datum) for all that a cell has, in a fixed order.
template <class F>
LANE_FN void for_data(const PixelData& data, Site cell, const F& f) {
  const SpiralCells& cells = data.cells;
  const Interval rows = cells.rows_of(cell);
  for (int y = rows.first; y <= rows.last; ++y) {
    const Interval columns = cells.columns_of(cell, y);
    for (int x = columns.first; x <= columns.last; ++x)
      f(Datum{{cells.middle_of(x), cells.middle_of(y)}, get(data.weights.row(y) + x), 0});
  }
}

template <class F>
LANE_FN void for_data(const PointData& data, Site cell, const F& f) {
  const int32_t* const start = data.cells.starts + data.cells.matrix.lattice.index_of(cell);
  const int end = get(start + 1);
  for (int i = get(start); i < end; ++i) f(Datum{get(data.points + i), 1, i});
}

/// `extract(f)` calls f(Datum) for each point to project, `metric_for(Datum)` gives what its search
/// minimises, and `operate(Datum, Match)` takes the result, which may be no match.
template <class Extract, class MetricFor, class Operate>
LANE_FN void project(const BufferedCells& sites, const Extract& extract,
                     const MetricFor& metric_for, const Operate& operate) {
  extract([&](const Datum& datum) { operate(datum, spiral_search(sites, metric_for(datum))); });
}

/// The Voronoi partition: projects all of a cell's data.
template <class Data, class MetricFor, class Operate>
LANE_FN void partition(const Data& data, Site cell, const BufferedCells& sites,
                       const MetricFor& metric_for, const Operate& operate) {
  project(
      sites, [&](const auto& f) { for_data(data, cell, f); }, metric_for, operate);
}

struct InThePlane {
  LANE_FN Euclidean operator()(const Datum& datum) const { return {datum.at}; }
};

}  // namespace cellular::LANE_LAYER
