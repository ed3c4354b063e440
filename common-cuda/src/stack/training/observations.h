// What a StackObservations holds, its file, and the choices that rest on it.
#pragma once

#include <array>
#include <optional>
#include <set>

#include "cellular/stack_training.h"
#include "stack/binary_file.h"
#include "stack/training/gains.h"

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
struct Baselines {
  int64_t pixels = 0;
  std::array<Errors, 3> errors{};  ///< Of the noisy images, median3x3 and median5x5.

  void add(const Baselines& other);
};

struct ObservationSet {
  StackWindow window;
  StackLoss loss;
  std::optional<StackFilter> after;
  SampleRange range;
  int64_t pixels = 0;
  Baselines baselines{};
  std::vector<GateTallies> gates{};
  StackFilter::Record notes{};
  std::set<uint64_t> shards{};  ///< The fingerprint of each shard that it is the sum of.

  static const ObservationSet& of(const StackObservations& shared) { return *shared.set_; }
  static StackObservations share(ObservationSet set);

  /// If one of the two holds all of the other, it becomes that one and returns false. Throws
  /// InvalidArgument, and changes nothing, if they overlap in part or have different settings.
  bool add(const ObservationSet& other);
  /// Throws InvalidArgument unless a trainer with these settings can use it.
  void require_fit(const StackWindow& wanted, const StackTrainingOptions& options) const;
};

/// Adds the entries that `notes` lacks, and sorts them, so that the order of shards does not show.
void add_notes(StackFilter::Record& notes, const StackFilter::Record& more);

// The bytes of an observation file. docs/observation-file.md is the specification.

/// What a shard is known by in a sum.
uint64_t fingerprint_of(const ObservationSet& set);

std::string encode_observations(const ObservationSet& set);

/// Throws FileError, naming `path`.
ObservationSet decode_observations(std::string_view bytes, const std::string& path);

// Settles what the options leave open: fits each candidate to some rows, and compares them on
// others.

/// The candidates are tried with the few samples nearest to the pixel, whose training takes no
/// time. The best gate and the noise's symmetry hardly depend on the window.
StackWindow trial_window(const StackWindow& window);

/// The gates that `auto` chooses from.
std::vector<StackGate> candidate_gates();

struct Choice {
  size_t gate;  ///< Among the candidates.
  StackSymmetry symmetry;
};

/// It reads the candidates' `fitting` and `validation` tallies.
Choice choose(const std::vector<GateTallies>& candidates, const StackWindow& window,
              StackSymmetry symmetry, const std::vector<StackStage>& earlier_stages);

}  // namespace cellular
