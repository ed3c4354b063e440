// The paper's DETERMINE-Dopt, for any loss and gate.
#pragma once

#include "runtime/kernel.h"
#include "stack/training/index_entry.h"
#include "stack/windows.h"

namespace cellular {

/// Some of the rows of every image. The rows are dealt to eight folds, a few at a time, so that
/// each fold sees every part of an image and a window stays mostly within its fold.
struct Folds {
  static constexpr int kCount = 8;
  static constexpr int kBandRows = 8;

  uint8_t bits = 0xFF;

  CELLULAR_INLINE bool contain(int y) const { return (bits >> (y / kBandRows % kCount) & 1) != 0; }
};

struct Area {
  int left;
  int top;
  int width;
  int height;
};

/// Exchanges that sort any values.
struct SortingNetwork {
  static constexpr int kMostExchanges = 138;  ///< For 25 values.
  struct Exchange {
    uint8_t low;
    uint8_t high;
  };

  int count = 0;
  Array<Exchange, kMostExchanges> exchanges;
};

/// All the levels between two neighbouring values of a sorted window share one pattern, and having
/// that pattern in the table lifts the output from the lower value to the higher. So one sort gives
/// every level's observation, and any cost of the output splits exactly into a gain for each
/// pattern.
///
/// The teams take turns at the tiles of one frame, and add to what earlier frames have left.
struct ObserveWindows {
  static constexpr int kWidth = 128;
  using Ranks = Array<Array<uint32_t, kWidth>, Windows<uint16_t>::kMaxSamples>;
  struct Scratch {
    /// By rank: first a sample's value above its index, and then the error if it were the output.
    Ranks keys;
    Ranks patterns;  ///< By rank: the samples from that rank up.
  };
  using Shape = Teams<Scratch, 4>;

  /// What becomes of the gains.
  enum class Use {
    own_table,     ///< Each team adds to a table of its own, by pattern.
    mark,          ///< It only notes in `seen` which patterns have any.
    shared_table,  ///< All add to one table, by the pattern's number in `index`.
  };

  Windows<uint16_t> noisy;
  Plane<const uint16_t> clean;
  Area area;
  Folds folds;
  int row_step;  ///< Only every so many rows of the folds are taken.
  bool is_squared;
  SortingNetwork network;
  int teams;

  Use use;
  uint32_t* seen;
  const IndexEntry* index;
  int64_t* amounts;
  int64_t* base_errors;  ///< kWidth parts for each team.
};

}  // namespace cellular
