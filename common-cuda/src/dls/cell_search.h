// Message moves and line moves on cells, for labels on a line. They propose by a data cost for each
// pixel, plus min(slope * |difference of labels|, cap of the edge) for each pair of 4-neighbours.
#pragma once

#include "dls/round.h"
#include "runtime/plane.h"

namespace cellular {

/// Proposals for a published energy take its prior to be flat beyond this many labels, and scale
/// the cost of that step to at most kMostProposedCap. Three messages and a data cost share a byte.
inline constexpr int kLongestProposedStep = 8;
inline constexpr int kMostProposedCap = 64;

inline constexpr int kMaxLabels = 1024;
/// A cell considers only this many labels, so its time does not depend on the range.
inline constexpr int kMaxCandidates = 32;

/// The part of a kernel's arguments that does not depend on the data cost. Each layer of the labels
/// is a problem of its own.
struct CellSearch {
  /// A byte for each pixel of a cell and each candidate: data costs, beliefs, and messages.
  static constexpr int kVolumes = 5;
  static constexpr size_t kMostVolumeBytes = size_t{kLanes} * (kMaxCandidates | 1) * kLanes;

  Plane<const int16_t> from;
  Plane<int16_t> to;
  /// For layer i of the labels, layer 2i has the caps of the edges to the right, and layer 2i + 1
  /// those of the edges down. They are at most 15 * slope, and 0 for edges that leave the image.
  Plane<const uint8_t> caps;
  int lowest;  ///< The range of the labels.
  int highest;
  int slope;
  /// The votes that a candidate needs, where its own count twice and those of the labels beside it
  /// once, unless no label has as many. More leave stray labels out, which saves time.
  int least_votes = 1;
  ByteTable ramp;  ///< ramp_of(slope).
  /// Whether every label is a candidate, rather than those in and around the cell. Needs a range of
  /// kMaxCandidates at most.
  bool every_label;
  /// Whether `from` means nothing yet. Cells then ignore their frontiers and accept their move.
  bool construct;
  Round round;  ///< Its one move is a message move or a line move.
  /// Labels that are worth trying besides those in use, a layer for each problem. May be null.
  Plane<const int16_t> hints{};
  int64_t* savings = nullptr;  ///< As in Labelling.

  static ByteTable ramp_of(int slope) {
    return ByteTable::of([&](int i) { return i + 1 < ByteTable::kSize ? i * slope : 255; });
  }
  static constexpr size_t arena_bytes() { return kVolumes * kMostVolumeBytes; }
};

/// The labels that a cell may take, in rising order. Bytes are stored once for each lane.
struct Candidates {
  using Row = uint8_t[kLanes];

  /// A byte for each label, whose differences are the labels' until the ramp is flat.
  alignas(64) Row code[kMaxCandidates];
  Row gap[kMaxCandidates + 1];  ///< The uncapped cost of the step from the one before.
  Row low_byte[kMaxCandidates];
  Row high_byte[kMaxCandidates];
  uint32_t distance[kMaxCandidates];  ///< The sum of the gaps from the first.
  int32_t label[kMaxCandidates];
  int32_t count;
};

/// The rows of a cell, or its columns, as parallel chains: a lane for each chain.
struct Chains {
  alignas(64) uint8_t caps[kLanes + 1][kLanes];  ///< Of the edge before each position.
  int16_t frontier[2][kLanes];                   ///< The fixed labels before and after.
};

/// Of the edge from each candidate to the frontier before each chain, and to that after it.
using FrontierCosts = uint8_t[2][kMaxCandidates][kLanes];

struct Proposal {
  int16_t labels[kLanes][kLanes + 2];  ///< With the frontier to their right.
  int16_t gain[kLanes + 1][kLanes];    ///< Parts of the fall in energy.
};

/// The rows of a cell, or its columns, as a line move changes them: a row for each position.
struct Lines {
  alignas(64) int16_t labels[kLanes][kLanes + 16];  ///< After the frontier, a lane for each chain.
  uint8_t caps[kLanes][kLanes + 16];                ///< Of the edge to the chain before.
  uint8_t codes[kLanes][kLanes];
};

struct CellScratch {
  /// What lets a GPU with 100 KiB for a multiprocessor hold two cells there. It is enough for the
  /// four volumes of two sweeps with 8 candidates, and most cells have fewer.
  static constexpr int kVolumeBytes = 34 * 1024;

  Candidates candidates;
  Chains columns;
  Chains rows;
  alignas(64) uint8_t right_caps[kLanes][kLanes];
  uint8_t choice[kLanes][kLanes];  ///< The proposal, as codes.
  union {
    alignas(64)
        FrontierCosts frontier_costs[2];  ///< While proposing: of the rows, and the columns.
    Proposal proposal;                    ///< From then on.
  };
  uint32_t unpriced[kLanes];  ///< A bit for each pixel whose part the gain lacks.
  int64_t row_gain[kLanes];
  union {
    int32_t votes[kMaxLabels + 2 * kLanes];     ///< While choosing the candidates.
    alignas(64) uint8_t volumes[kVolumeBytes];  ///< While a GPU proposes, with its spare memory.
    int32_t pixel_gain[kLanes][kLanes];         ///< While judging.
  };

  CELLULAR_INLINE FrontierCosts& frontier_costs_of(const Chains& chains) {
    return frontier_costs[&chains == &rows ? 0 : 1];
  }
};
static_assert(sizeof(CellScratch) <= 49 * 1024);

}  // namespace cellular
