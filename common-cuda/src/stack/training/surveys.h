// Which rows serve which purpose, and the observing of each.
#pragma once

#include "stack/training/observations.h"
#include "stack/training/observe.h"

namespace cellular {

/// Adds to the `fitting` and `validation` tallies.
void observe_for_choice(const Lesson& lesson, const StackWindow& window, StackLoss loss,
                        GateTallies& tallies, Progress& progress);

/// Adds to the others.
void observe_for_solving(const Lesson& lesson, const StackWindow& window, StackLoss loss,
                         GateTallies& tallies, Progress& progress);

/// The lesson's noisy footage is as it was given.
Rivals observe_rivals(const Lesson& lesson, Progress& progress);

}  // namespace cellular
