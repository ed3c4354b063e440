// Turns images into gains.
#pragma once

#include "stack/training/observations.h"
#include "stack/training/pairs.h"
#include "stack/training/progress.h"

namespace cellular {

/// What a stage is trained on: clean clips, and what the stage is given for them.
struct TrainingData {
  Executor& executor;
  const ClipSet& clean;
  const ClipSet& noisy;
  SampleRange range;

  /// Not counting the edges.
  int64_t pixels(Folds folds) const;
};

/// Which pixels of each frame.
enum class Extent {
  inside,
  sample,  ///< A few hundred thousand of those.
  edges,   ///< The rest.
};

/// What to observe of the data.
struct ObservationPlan {
  StackWindow window;
  StackGate gate;
  StackLoss loss;
  Folds folds;
  Extent extent = Extent::inside;
};

Tally observe(const TrainingData& data, const ObservationPlan& plan, Progress& progress);

// Which rows serve which purpose, and the observing of each.

/// Adds to the `fitting` and `validation` tallies.
void observe_for_choice(const TrainingData& data, const StackWindow& window, StackLoss loss,
                        GateTallies& tallies, Progress& progress);

/// Adds to the others.
void observe_for_solving(const TrainingData& data, const StackWindow& window, StackLoss loss,
                         GateTallies& tallies, Progress& progress);

/// The noisy clips are as they were given.
Baselines observe_baselines(const TrainingData& data, Progress& progress);

}  // namespace cellular
