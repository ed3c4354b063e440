#pragma once

#include "stack/training/observe.h"

namespace cellular {

struct StageSettings {
  StackGate gate;
  StackSymmetry symmetry;
};

/// Settles what the options leave open: fits each candidate to most of the lesson, and compares
/// them on the rest.
StageSettings choose_settings(HostExecutor& executor, const Lesson& lesson,
                              const StackWindow& window, const StackTrainingOptions& options);

}  // namespace cellular
