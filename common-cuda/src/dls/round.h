// One parallel step of distributed local search, as its kernels see it.
#pragma once

#include "matrix/partition.h"

namespace cellular {

/// Each proposes new labels, which are kept only if the energy falls.
enum class Operator {
  /// For cells. `count` sweeps of tree-reweighted min-sum messages along the rows and columns, then
  /// dynamic programming down the columns.
  message,
  /// For sites. The labels of the four sites that are `reach` steps away; an odd number.
  propagation,
  /// For sites. `count` random displacements of up to `reach`, in label units.
  jump,
  /// For sites. A displacement of `reach` label units either way along each axis.
  local_move,
};

struct Move {
  Operator kind;
  int count = 1;
  int reach = 0;
};

/// The operators of a round, in the order in which they are tried.
struct Moves {
  static constexpr int kCapacity = 6;

  int size = 0;
  Array<Move, kCapacity> list{};

  template <class... Each>
  static Moves of(Each... moves) {
    return {sizeof...(moves), {moves...}};
  }
};

struct Round {
  int level = 0;
  int index = 0;  ///< Within the level.
  Moves moves;
  ShiftedCells cells;  ///< Under shifting frontiers.
  ColourClass sites;   ///< Under synchronized execution.
};

}  // namespace cellular
