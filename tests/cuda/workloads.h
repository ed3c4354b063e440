#pragma once

#include <bit>

#include "stack/training/solvers.h"
#include "support/scenario.h"

namespace cellular::testing {

/// The scenarios that are timed, and one iteration of TRAIN, which has no output to compare. At
/// 1920 by 1080 that is for a window of 25 samples.
inline std::vector<Scenario> workloads() {
  std::vector<Scenario> all = scenarios();
  std::erase_if(all, [](const Scenario& scenario) { return !scenario.timed; });
  const auto train = [](Rig& rig, Size size) -> Scenario::Step {
    const std::vector<int64_t> gains(std::bit_ceil(16U * size.width * size.height), 1);
    return [decisions = std::make_shared<DecisionVector>(rig.executor(), gains),
            &executor = rig.executor()] {
      decisions->iterate();
      executor.finish();
    };
  };
  all.push_back({"train_5x5", train});
  return all;
}

}  // namespace cellular::testing
