// The generic projection loop (the thesis, Kernel 6): a cell gets points, searches for the best
// site for each, and operates on the pair.
#pragma once

#include "matrix/projection.h"
#include "matrix/spiral_search-inl.h"

namespace cellular::LANE_LAYER {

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
