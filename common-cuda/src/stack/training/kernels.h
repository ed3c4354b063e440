// The kernels of training: observing windows, and the iterative solver's steps.
#pragma once

#include "stack/kernels.h"

namespace cellular {

/// 32 neighbouring patterns of a PatternIndex.
struct alignas(8) IndexEntry {
  uint32_t members;
  uint32_t before;  ///< The members of all the earlier entries.

  /// The number of `pattern`, which is a member of this entry.
  CELLULAR_INLINE uint32_t number_of(uint32_t pattern) const {
    uint32_t lower = members & ((1U << pattern % 32) - 1);
    lower -= lower >> 1 & 0x55555555;
    lower = (lower & 0x33333333) + (lower >> 2 & 0x33333333);
    return before + (((lower + (lower >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24);
  }
};

// The paper's DETERMINE-Dopt, for any loss and gate.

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

// The paper's STACK and THRESHOLD, on a decision vector with one number for every pattern.

/// A vector of lanes covers the patterns that differ in the first kLaneSamples samples. A decision
/// vector is at least that long.
inline constexpr int kLaneSamples = 5;

/// STACK, for the samples from `first` up to `end`. Wherever a pattern's number is above that of
/// the pattern with one more sample, the two share their sum, and the larger half goes up.
///
/// A team takes a tile of rows of kLanes patterns. Its rows differ in the `row_samples` samples
/// from `row_start` on, and those must include all the samples to do that the lanes do not.
struct StackDecisions {
  static constexpr int kMostRowSamples = 7;
  struct Scratch {
    Array<Array<int64_t, kLanes>, 1 << kMostRowSamples> rows;
  };
  using Shape = Teams<Scratch, 8>;
  int64_t* decisions;
  const int64_t* gains;  ///< If not null, they are added first.
  int first;
  int end;
  int row_start;
  int row_samples;
};

/// THRESHOLD, on what the decisions have grown by since `earlier`, which it brings up to date. A
/// team takes `rows` rows of kLanes patterns.
struct ThresholdDecisions {
  /// Less of a fall is not negative. Patterns whose gains cancel must be taken together or not at
  /// all, and STACK's rounding would part them at random.
  static constexpr int64_t kRoundingNoise = 64;
  using Shape = Teams<NoScratch, 1>;
  const int64_t* decisions;
  int64_t* earlier;
  uint32_t* negative;  ///< A bit for each pattern.
  int64_t* sums;       ///< Of the positive growth: kLanes parts for each team.
  int rows;
};

}  // namespace cellular
