// What a StackObservations holds.
#pragma once

#include <array>
#include <optional>
#include <set>

#include "cellular/stack_training.h"
#include "stack/gate.h"
#include "stack/training/tally.h"

namespace cellular {

/// The tallies for one gate.
struct GateTallies {
  enum Part {
    // With the trial window, to choose a gate and a symmetry.
    fitting,
    validation,
    // With the whole window.
    learning,  ///< All but the held-out rows and the edges.
    edges,
    held_out_mae,
    held_out_mse,
    parts,
  };

  StackGate gate;
  std::array<Tally, parts> of{};

  const Tally& held_out(StackLoss loss) const {
    return of[loss == StackLoss::mae ? held_out_mae : held_out_mse];
  }
};

/// Sums over pixels.
struct Errors {
  int64_t absolute = 0;
  int64_t squared = 0;
};

/// What a trained filter is compared with, on the held-out rows.
struct Rivals {
  int64_t pixels = 0;
  std::array<Errors, 3> errors{};  ///< Of the noisy images, median3x3 and median5x5.

  void add(const Rivals& other);
};

struct ObservationSet {
  StackWindow window;
  StackLoss loss;
  std::optional<StackFilter> after;
  SampleRange range;
  int64_t pixels = 0;
  Rivals rivals{};
  std::vector<GateTallies> gates{};
  StackFilter::Record notes{};
  std::set<uint64_t> shards{};  ///< The fingerprint of each shard that it is the sum of.

  /// If one of the two holds all of the other, it becomes that one and returns false. Throws
  /// InvalidArgument, and changes nothing, if they overlap in part or have different settings.
  bool add(const ObservationSet& other);
  /// Throws InvalidArgument unless a trainer with these settings can use it.
  void require_fit(const StackWindow& wanted, const StackTrainingOptions& options) const;
};

/// Adds the entries that `notes` lacks, and sorts them, so that the order of shards does not show.
void add_notes(StackFilter::Record& notes, const StackFilter::Record& more);

}  // namespace cellular
