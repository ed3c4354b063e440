// The kernels that search for labels, for any energy. Each layer of the labels is a problem of its
// own.
//
// An energy is a struct of kernel arguments. It names the type of its labels as `LabelType`, and
// has a specialisation of Evaluator in the lane layer:
//
//   Evaluator(energy, layer)
//   int data(x, y, label)
//   int edge(x, y, way, a, b)    Between (x, y) and the pixel to its right (way 0) or below (1). It
//                                depends on the labels only by how far apart each component is.
//
// For labels on a line it also has these, which AlongAxis supplies for labels in the plane:
//
//   void gather(x, y, candidates, count, costs)
//                                Stores a vector of byte costs for each candidate, for the pixels
//                                from (x, y) on, Volume::kLabelPitch apart. The row is in the
//                                image; lanes may be outside it.
//   int shift()                  In place of `gather`: how often to halve `data` for such bytes.
//   bool kFitsBytes              Whether those, and the edges of CellSearch, are the energy itself.
//                                If not they only guide proposals, which `data` and `edge` judge.
#pragma once

#include "dls/cell_search.h"

namespace cellular {

template <class L>
struct Labelling {
  Plane<L> labels;
  int lowest;  ///< The range of each component of the labels.
  int highest;
  uint32_t seed;
  /// For each layer, a total to which every accepted move adds what it saved. May be null.
  int64_t* savings;

  /// The nearest label in the range. One on a line has no `v`.
  CELLULAR_INLINE L nearest(int u, [[maybe_unused]] int v) const {
    if constexpr (kInPlane<L>) {
      return Label::saturated(clamp(u, lowest, highest), clamp(v, lowest, highest));
    } else {
      return static_cast<L>(clamp(u, lowest, highest));
    }
  }

  CELLULAR_INLINE L moved(L label, int du, int dv) const {
    if constexpr (kInPlane<L>) {
      return nearest(label.u + du, label.v + dv);
    } else {
      return nearest(label + du, 0);
    }
  }
};

template <class Energy>
using LabellingOf = Labelling<typename Energy::LabelType>;

/// An item is a pixel. `start` is not `pyramid`.
template <class Energy>
struct StartLabels {
  using Shape = Items<100>;
  static constexpr int kRegisters = 168;
  Energy energy;
  LabellingOf<Energy> problem;
  Start start;
  int step = 1;  ///< Between the labels that winner_takes_all tries.
};

/// Adds the energy of each layer to `totals`. An item is kRun pixels of a row.
template <class Energy>
struct MeasureEnergy {
  static constexpr int kRun = 32;
  using Shape = Items<500>;
  Energy energy;
  Plane<const typename Energy::LabelType> labels;
  int64_t* totals;
};

/// One of the thesis's operators, in place. An item is one of the round's cells.
template <class Energy>
struct MoveInCells {
  using Shape = Items<10'000>;
  static constexpr int kRegisters = 168;
  Energy energy;
  LabellingOf<Energy> problem;
  Round round;
};

/// Local moves and propagation, in place. An item is one of the round's sites.
template <class Energy>
struct MoveSites {
  using Shape = Items<100>;
  static constexpr int kRegisters = 168;
  Energy energy;
  LabellingOf<Energy> problem;
  Round round;
};

/// A message move or a line move, for labels on a line. A team is one of the round's cells.
template <class Energy>
struct ImproveCells {
  using Shape = Teams<CellScratch, 4>;
  /// For three cells on a multiprocessor. More would leave each less memory for its candidates.
  static constexpr int kRegisters = 168;
  static constexpr bool kTakesSpareMemory = true;
  Energy energy;
  CellSearch search;

  static constexpr size_t arena_bytes() { return CellSearch::arena_bytes(); }
};

// Message moves and line moves for labels in the plane. With one component of every label fixed,
// the other lies on a line; so a move improves u, and then v.

/// An energy in the plane as one of component `axis` alone. The other is that of `labels`.
template <class Energy>
struct AlongAxis {
  using LabelType = int16_t;
  Energy energy;
  Plane<const Label> labels;
  int axis;
  int shift;  ///< Costs are halved this many times to fit the bytes in which moves are proposed.
};

/// The energy that message moves and line moves see.
template <class Energy>
using OnALine = std::conditional_t<kInPlane<typename Energy::LabelType>, AlongAxis<Energy>, Energy>;

/// An item is a pixel.
struct TakeComponent {
  using Shape = Items<5>;
  Plane<const Label> labels;
  int axis;
  Plane<int16_t> component;
  Plane<uint8_t> caps;  ///< As in CellSearch; they all become `cap`.
  int cap;
};

/// An item is a pixel.
struct ReturnComponent {
  using Shape = Items<5>;
  Plane<const int16_t> component;
  int axis;
  Plane<Label> labels;
};

}  // namespace cellular
