#pragma once

#include <gtest/gtest.h>

#include "cuda/device.h"
#include "simulated/gpu.h"
#include "support/errors.h"
#include "support/scenario.h"

namespace cellular::testing {

/// Each test starts on a fresh machine, and must free all that it took.
class OnSimulatedGpu : public ::testing::Test {
 protected:
  void TearDown() override {
    EXPECT_EQ(simulated_gpu().objects, 0);
    reset_simulated_gpu();
  }

  static std::shared_ptr<Executor> gpu() { return make_executor({.backend = Backend::cuda}); }

  /// What happens during `f`.
  template <class F>
  static SimulatedGpu::Counts counts_of(const F& f) {
    with_simulated_gpu([](SimulatedGpu& state) { state.counts = {}; });
    f();
    return simulated_gpu().counts;
  }

  static const Scenario& scenario(std::string_view name) {
    return *std::find_if(scenarios().begin(), scenarios().end(),
                         [&](const Scenario& each) { return each.name == name; });
  }

  static std::vector<uint8_t> on_the_cpu(const Scenario& chosen, Size size, int steps) {
    Rig rig(make_executor({.backend = Backend::cpu}));
    return chosen.results(rig, size, steps);
  }
};

}  // namespace cellular::testing
