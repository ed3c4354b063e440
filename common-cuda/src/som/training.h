// The on-line and the batch self-organizing map, on a ring or a grid of neurons.
//
// In the published form, cells move neurons as they go, and race. Here a round first accumulates
// its points at their winners and then applies them, so the result is the same in any order.
#pragma once

#include "som/density.h"

namespace cellular {

// The neurons of a self-organizing map, and where they start.

/// A grid of neurons, row by row; or a ring, which is one row whose ends are joined.
struct Network {
  Lattice lattice;
  bool is_ring;
  Point* neurons;

  /// At least `count` neurons, and few more, in the shape that suits an area of this size.
  static Network grid(Workspace& workspace, Topology topology, int count, int width, int height);
  static Network ring(Workspace& workspace, int count);

  CELLULAR_INLINE int count() const { return lattice.count(); }
};

/// Gives each row of a grid an equal share of the mass, and each neuron an equal share of its
/// row's. Learning would take rounds in proportion to the grid's side to move them so far.
struct LayOutNetwork {
  using Shape = Items<80>;
  Density density;
  Network network;
  int bits;  ///< Of the fraction in a point.
};

/// Makes a larger ring that runs evenly along a smaller one.
struct StretchRing {
  using Shape = Items<10>;
  Network from;
  Network to;
};

/// The points that a neuron has won in a round: their weighted sum, and their weight.
struct Pull {
  int64_t x;
  int64_t y;
  int64_t weight;
};

/// How hard a round pulls.
struct Learning {
  static constexpr int kFarthest = static_cast<int>(kMaxSomRadius);

  float rate;
  int reach;                            ///< The radius, rounded down.
  Array<float, kFarthest + 1> profile;  ///< Eq. 2.2, for each number of steps up to `reach`.

  static Learning in_round(const SomSchedule& schedule, int round);
};

/// What cell activation and the roulette wheel need to know of pixels.
struct PixelSource {
  PixelData data;  ///< Its weights, none of them 0, are the pixels' shares of their cell's wheel.
  const int64_t* wheels;    ///< Each cell's sum of those.
  const int64_t* activity;  ///< How often each cell is drawn from; then the sum for all.

  const Lattice& lattice() const { return data.lattice(); }
};

/// Sums each cell's weights, and adds them to the entry after the last. An item is a cell.
struct WeighCells {
  using Shape = Items<100>;
  PixelData data;
  int64_t* sums;
};

/// The on-line SOM's first half. Cells are activated in proportion to their data, so that about
/// `draws` points are extracted in all. Each is added to its winner's pull. An item is a cell.
template <class Source>
struct DrawAndCompete {
  using Shape = Items<200>;
  Source source;
  BufferedCells neurons;
  float draws;
  uint32_t seed;
  int round;
  Pull* pulls;
};

/// The batch SOM's first half: all the data take part, each with its weight. An item is a cell.
template <class Data>
struct AllCompete {
  using Shape = Items<500>;
  Data data;
  BufferedCells neurons;
  Pull* pulls;
};

/// The second half of either. Each neuron moves towards the points that it and its neighbours won
/// (Eq. 2.1), or towards each winner's mean (Eq. 2.6), and clears its next pull.
struct ApplyPulls {
  using Shape = Items<40>;
  static constexpr int kRegisters = 64;
  Network network;
  Learning learning;
  bool by_means;
  const Pull* pulls;
  Pull* next_pulls;
  Point* moved;  ///< It may be the network's own neurons.
};

}  // namespace cellular
