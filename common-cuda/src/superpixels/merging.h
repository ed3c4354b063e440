// Merges the region graph down to the number of superpixels.
#pragma once

#include "runtime/padding.h"
#include "superpixels/pieces.h"

namespace cellular {

struct MergeRule {
  /// If not null, what FindPastLabels has found. Pieces that had the same label join more readily.
  const uint32_t* past_labels = nullptr;
  /// What regions pay for being as far apart as neighbouring superpixels should be, in squared grey
  /// levels.
  float space_cost = 0;
  /// Size rises more steeply with mass, which holds the regions closer to the density.
  uint16_t is_strict = 0;
  /// The regions of least mass go first, whatever their colours, as in the published clean-up.
  uint16_t smallest_first = 0;
};

/// The results of merging. Labels rise roughly in raster order.
struct MergedRegions {
  int32_t* label_of_piece;
  Moments* regions;  ///< For each label.
  Moments* total;
};

/// Ward's method, in rounds: each region offers to join its cheapest larger neighbour, and the
/// cheapest offers are taken. If larger regions could offer too, a speck would be a cheap bridge
/// between two of them. Size rises with mass, so regions stay small where the weights are high.
///
/// It leaves `count` regions, which is at most the number of pieces, and uses up the graph's
/// contacts. The grid is one team.
struct MergePieces {
  /// Moments as integers, which can be added in any order.
  using Sums = Array<int64_t, 4 + 2 * kChannels>;

  /// What the cost of a merge depends on.
  struct alignas(16) Node {
    Array<float, kChannels> colour;
    float inverse_size;
    float x;
    float y;
    float closeness;  ///< The mean spacing of superpixels, over the one that is wanted here.
    int32_t area;
  };

  struct Scratch {
    /// Each item has a share of the contacts and of the pieces, and keeps lists of those in use.
    static constexpr int kMostShares = 512;
    static constexpr int kGroups = 16;

    int32_t contacts[kMostShares];
    int32_t roots[kMostShares];
    int32_t merged[kMostShares];
    int32_t bins[kGroups * kGroups];  ///< Of a byte of the offers.
    int32_t groups[kGroups];          ///< Of the bins.
    int32_t offers;
    Sums total;
    ScanScratch scan;
  };
  using Shape = Teams<Scratch, Scratch::kMostShares / kLanes>;
  static constexpr int kRegisters = 128;

  const GraphSize* size;
  const PixelTally* tallies;
  Contact* contacts;
  MergeRule rule;
  int64_t count;
  MergedRegions result;
  // Scratch, for each piece. A region's are at its root.
  Sums* sums;
  Node* nodes;
  int32_t* parents;
  uint64_t* offers;  ///< The cost, above the neighbour.
  int32_t* roots;    ///< May be `result.label_of_piece`.
  int32_t* merged;

  static MergePieces make(Workspace& workspace, const FindPieces& graph, int count,
                          const MergeRule& rule);
};

/// Gives each region its centre. An item is a region.
struct FitRegions {
  using Shape = Items<40>;
  MergedRegions merged;
  Centre* centres;
  CentrePrior prior;
  NoPadding end{};
};

}  // namespace cellular
