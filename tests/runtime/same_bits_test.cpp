#include <gtest/gtest.h>

#include "checked/checked_executor.h"
#include "support/executors.h"
#include "support/scenario.h"

namespace cellular::testing {
namespace {

std::vector<uint8_t> results_on(const std::shared_ptr<Executor>& executor, const Scenario& scenario,
                                Size size) {
  Rig rig(executor);
  return scenario.results(rig, size);
}

class SameBits : public ::testing::TestWithParam<size_t> {
 protected:
  static const Scenario& scenario() { return scenarios()[GetParam()]; }
};

TEST_P(SameBits, OnEveryExecutor) {
  for (const Size size : {Size{1, 1}, Size{2, 37}, Size{65, 3}, Size{133, 75}}) {
    const std::vector<uint8_t> expected = results_on(host_executor(), scenario(), size);
    ASSERT_FALSE(expected.empty());
    for (const auto& [name, executor] : every_executor()) {
      EXPECT_TRUE(results_on(executor, scenario(), size) == expected) << name << " at " << size;
    }
  }
}

// Small launches stay on one thread, so this is the size at which threads are really compared.
TEST_P(SameBits, OnThreadsAtALargerSize) {
  constexpr Size kSize{515, 301};
  const std::vector<uint8_t> expected = results_on(host_executor(), scenario(), kSize);
  for (const auto& [name, executor] : every_executor()) {
    if (name == "checked") continue;
    EXPECT_TRUE(results_on(executor, scenario(), kSize) == expected) << name;
  }
}

TEST_P(SameBits, WhenHostViewsAreStaged) {
  constexpr Size kSize{35, 19};
  Rig rig(std::make_shared<CheckedExecutor>(), Memory::host);
  EXPECT_TRUE(scenario().results(rig, kSize) == results_on(host_executor(), scenario(), kSize));
}

INSTANTIATE_TEST_SUITE_P(Scenarios, SameBits, ::testing::Range<size_t>(0, scenarios().size()),
                         [](const auto& each) { return scenarios()[each.param].name; });

}  // namespace
}  // namespace cellular::testing
