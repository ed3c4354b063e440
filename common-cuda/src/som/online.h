// The on-line self-organizing map: a hexagonal grid of neurons that learns a density.
//
// In the published form, cells move neurons as they go, and race. Here a round first accumulates
// its samples at their winners and then applies them, so the result is the same in any order.
#pragma once

#include "som/density.h"

namespace cellular {

/// Neurons, row by row. Odd rows lie half a step to the right of even ones.
struct Network {
  int columns;
  int rows;
  Point* neurons;

  /// At least `count` neurons, and few more, in the shape that suits an area of this size.
  static Network make(Workspace& workspace, int count, int width, int height);

  CELLULAR_INLINE int count() const { return columns * rows; }
};

/// How hard a round pulls.
struct Learning {
  float rate;    ///< Alpha: roughly the share of the way to one sample that its winner moves.
  float radius;  ///< Sigma: neurons nearer than this to the winner, in grid steps, move too.
};

/// Learning eases from `first` to `last`.
struct SomSchedule {
  int rounds;
  Learning first;
  Learning last;
};

/// Trains the network from where it is. `cells` is scratch that suits the network and the density.
void train_online(Workspace& workspace, const Network& network, const Density& density,
                  const BufferedCells& cells, const SomSchedule& schedule, uint32_t seed);

/// Gives each row of neurons an equal share of the mass, and each neuron an equal share of its
/// row's. Learning would take rounds in proportion to the grid's side to move them so far.
struct LayOutNetwork {
  using Shape = Items<80>;
  Density density;
  Network network;
};

/// The samples that a neuron has won in a round.
struct Pull {
  int64_t x;
  int64_t y;
  int64_t count;
};

/// Each item draws one sample, from its own stratum of the mass, and adds it to its winner's pull.
struct Compete {
  using Shape = Items<150>;
  Density density;
  BufferedCells cells;
  Grid strata;
  uint32_t seed;
  int round;
  Pull* pulls;
};

/// Each neuron moves towards the samples that it and its neighbours won, and clears its next pull.
struct ApplyPulls {
  using Shape = Items<40>;
  Network network;
  Learning learning;
  const Pull* pulls;
  Pull* next_pulls;
};

}  // namespace cellular
