// One parallel step of distributed local search, as its kernels see it.
#pragma once

#include "cellular/local_search.h"
#include "matrix/partition.h"

namespace cellular {

/// Whether it works on the lanes of a whole cell, rather than on one pixel after another.
constexpr bool is_dense(Operator kind) {
  return kind == Operator::message || kind == Operator::line;
}
bool has_dense_move(const LocalSearch& search);

/// Operators, in the order in which they are tried.
struct Moves {
  int size = 0;
  Array<Move, kMaxMoves> list{};

  template <class... Each>
  static Moves of(Each... moves) {
    return {sizeof...(moves), {moves...}};
  }
};

struct Round {
  int level = 0;
  int index = 0;  ///< Within the level.
  /// Under shifting frontiers each operator has a step of its own, and this is its number.
  int step = 0;
  Moves moves;
  ShiftedCells cells;  ///< Under shifting frontiers.
  ColourClass sites;   ///< Under synchronized execution.
};

}  // namespace cellular
