// The kernels that search for labels on a line, for any energy. Each layer of the labels is a
// problem of its own.
//
// An energy is a struct of kernel arguments, with a specialisation of Evaluator in the lane layer:
//
//   Evaluator(energy, layer)
//   int data(x, y, label)
//   int edge(x, y, way, a, b)    Between (x, y) and the pixel to its right (way 0) or below (1).
//   void gather(x, y, candidates, count, costs)
//                                Stores a vector of byte costs for each candidate, for the pixels
//                                from (x, y) on. The row is in the image; lanes may be outside it.
//   bool kFitsBytes              Whether those, and the edges of CellSearch, are the energy itself.
//                                If not they only guide proposals, which `data` and `edge` judge.
#pragma once

#include "dls/cell_search.h"

namespace cellular {

struct Labelling {
  Plane<int16_t> labels;
  int lowest;  ///< The range of the labels.
  int highest;
  uint32_t seed;
  /// For each layer, a total to which every accepted move adds what it saved. May be null.
  int64_t* savings;
};

/// An item is a pixel. `start` is not `pyramid`.
template <class Energy>
struct StartLabels {
  using Shape = Items<100>;
  Energy energy;
  Labelling problem;
  Start start;
};

/// Adds the energy of each layer to `totals`. An item is a row.
template <class Energy>
struct MeasureEnergy {
  using Shape = Items<10'000>;
  Energy energy;
  Plane<const int16_t> labels;
  int64_t* totals;
};

/// One of the thesis's operators, in place. An item is one of the round's cells.
template <class Energy>
struct MoveInCells {
  using Shape = Items<10'000>;
  Energy energy;
  Labelling problem;
  Round round;
};

/// Local moves and propagation, in place. An item is one of the round's sites.
template <class Energy>
struct MoveSites {
  using Shape = Items<100>;
  Energy energy;
  Labelling problem;
  Round round;
};

/// A message move or a line move. A team is one of the round's cells.
template <class Energy>
struct ImproveCells {
  using Shape = Teams<CellScratch, 4>;
  Energy energy;
  CellSearch search;

  static constexpr size_t arena_bytes() { return CellSearch::arena_bytes(); }
};

}  // namespace cellular
