// The neurons of a self-organizing map, and where they start.
#pragma once

#include "som/density.h"

namespace cellular {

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

}  // namespace cellular
