// Turns images into gains.
#pragma once

#include "cellular/stack_training.h"
#include "stack/training/footage.h"
#include "stack/training/observe_kernels.h"
#include "stack/training/progress.h"
#include "stack/training/tally.h"

namespace cellular {

/// What a stage is trained on: clean footage, and what the stage is given for it.
struct Lesson {
  Executor& executor;
  const Footage& clean;
  const Footage& noisy;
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

/// What to observe of a lesson.
struct Survey {
  StackWindow window;
  StackGate gate;
  StackLoss loss;
  Folds folds;
  Extent extent = Extent::inside;
};

Tally observe(const Lesson& lesson, const Survey& survey, Progress& progress);

}  // namespace cellular
