// Distributed local search: the operators that propose labels, and the schedule that applies them.
// A proposal is kept only if it lowers the energy. docs/local-search.md describes each part.
//
//   cellular::LocalSearch search{.moves = {cellular::Move::named("propagation:radius=2")}};
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cellular/export.h"

namespace cellular {

inline constexpr int kMaxMoves = 12;
inline constexpr int kMaxRounds = 100'000;
inline constexpr int kMinCellSide = 4;
inline constexpr int kMaxCellSide = 32;

/// All but the last two are the thesis's. Each names the parameters of Move that it reads.
enum class Operator {
  local_move,   ///< Each pixel tries labels up to `radius` steps from its own. `shape`, `step`.
  propagation,  ///< Each pixel tries the labels in a window around it. `radius`, `shape`, `step`.
  pixels_move,  ///< Random pixels try each label together. `pixels`, `tries`.
  pixels_jump,  ///< Random pixels try each step together. `pixels`, `tries`, `reach`, `step`.
  pixels_expansion,  ///< Random pixels of one label take another. `pixels` at most, `tries`.
  pixels_swap,       ///< Random pixels of two labels exchange them. `pixels` at most, `tries`.
  window_move,       ///< A random window tries each label. `radius`, `shape`, `tries`.
  window_jump,  ///< A random window tries each step. `radius`, `shape`, `tries`, `reach`, `step`.
  message,      ///< Min-sum messages along a cell's rows and columns. `sweeps`.
  line,         ///< Dynamic programming on alternate rows, and then on alternate columns.
};

enum class WindowShape { square, rhombus, hexagon };

/// An operator with its parameters.
struct CELLULAR_API Move {
  Operator kind = Operator::message;
  int radius = 1;  ///< 1 to 15.
  WindowShape shape = WindowShape::square;
  int step = 1;     ///< In labels, or for propagation in pixels; 1 to 1024.
  int reach = 2;    ///< The most steps of a jump, either way; 1 to 1024.
  int pixels = 16;  ///< 1 to 1024.
  int tries = 16;   ///< Random picks in each cell and round; 1 to 65536.
  int sweeps = 2;   ///< 1 to 16.

  /// The operator's name with hyphens, and any parameters: "window-move:radius=2:shape=rhombus".
  static Move named(std::string_view text);

  bool operator==(const Move&) const = default;
};

/// How pixels that move at once are kept from touching.
enum class Frontiers {
  shifting,      ///< Lines of fixed pixels part the cells, and shift from round to round.
  synchronized,  ///< All cells move the same one pixel at a time. For the first two operators only.
};

enum class Start {
  pyramid,  ///< The result of the same search on images of half the size.
  zero,     ///< The label nearest to 0.
  random,
  winner_takes_all,  ///< Each pixel's label with the least data cost.
};

struct LocalSearch {
  /// A round applies each in turn, so that one leaves the local minima of another. At least one.
  std::vector<Move> moves{Move{}};
  Frontiers frontiers = Frontiers::shifting;
  /// Of the cells of the thesis's operators, in pixels. Message and line moves take the largest.
  int cell_side = 8;
  Start start = Start::pyramid;
  int rounds = 2;         ///< At full size; 0 leaves the start as it is.
  int coarse_rounds = 2;  ///< At each smaller level of a pyramid.
  /// A level ends early once this many rounds in a row have gained nothing. With 0 it never does,
  /// and a GPU is not waited for.
  int patience = 0;

  bool operator==(const LocalSearch&) const = default;
};

/// Of the difference between a pixel and its match, over red, green and blue.
enum class DataCost {
  absolute,   ///< The thesis's Eq. 2.14.
  euclidean,  ///< Eq. 2.15, rounded.
  squared,    ///< Eq. 2.16.
  gradient,   ///< Eq. 2.17, with absolute differences, rounded.
};

/// Of the difference d between the labels of two neighbours.
enum class Prior {
  linear,     ///< Eq. 2.19: |d|.
  constant,   ///< Eq. 2.20: 1 unless d is 0.
  truncated,  ///< Eq. 2.21: min(|d|, cap).
};

/// The sum of a data cost over the pixels, and `weight` times a prior over the 4-connected pairs.
/// The defaults are those of the thesis's experiments on stereo.
struct PublishedEnergy {
  DataCost data = DataCost::absolute;
  int gradient_percent = 90;  ///< Eq. 2.17's alpha; 0 to 100.
  Prior prior = Prior::truncated;
  int weight = 20;  ///< Lambda; 0 to 100,000.
  int cap = 2;      ///< 1 to 1024.
};

struct RoundEnergy {
  int level;  ///< 0 is full size. Each level has an energy of its own.
  int round;  ///< 0 is the level's start.
  std::int64_t energy;
};

/// The enumerator's name with hyphens.
CELLULAR_API std::string_view name_of(Operator kind);
CELLULAR_API std::string_view name_of(WindowShape shape);
CELLULAR_API std::string_view name_of(Frontiers frontiers);
CELLULAR_API std::string_view name_of(Start start);
CELLULAR_API std::string_view name_of(DataCost cost);
CELLULAR_API std::string_view name_of(Prior prior);
/// As Move::named takes it, with the parameters that the operator reads.
CELLULAR_API std::string name_of(const Move& move);

/// Each throws InvalidArgument.
CELLULAR_API void validate(const LocalSearch& search);
CELLULAR_API void validate(const PublishedEnergy& energy);

}  // namespace cellular
