// Uses of the library that must give the same bits on every executor. The tests run each on every
// lane layer, thread count and the checked executor; the CUDA check runs and times each on a GPU.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/rig.h"

namespace cellular::testing {

struct Scenario {
  /// Does the work once. Calling it again repeats the work.
  using Step = std::function<void()>;

  std::string name;
  /// Makes inputs of any size from 1 by 1 up, outputs and the object, all on the rig.
  std::function<Step(Rig& rig, Size size)> prepare;
  /// Whether the CUDA check reports its time.
  bool timed = false;
  /// Whether its step is one of many like it, such as a frame of a video, and so must not allocate.
  bool is_steady = true;

  /// Prepares, steps, and returns what the outputs hold.
  std::vector<uint8_t> results(Rig& rig, Size size, int steps = 2) const;
};

std::vector<Scenario>& scenarios();

/// Adds to scenarios(). A file does so by initialising a constant with it.
bool add_scenarios(const std::vector<Scenario>& more);

}  // namespace cellular::testing
