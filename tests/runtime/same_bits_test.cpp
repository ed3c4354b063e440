#include <gtest/gtest.h>

#include "checked/checked_executor.h"
#include "runtime/host_executor.h"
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

// Small enough for ThreadSanitizer.
TEST_P(SameBits, OnTheCallersThreads) {
  constexpr Size kSize{160, 100};
  Rig one(host_executor());
  Rig seven(executor_on_threads(7));
  EXPECT_TRUE(scenario().results(one, kSize, 1) == scenario().results(seven, kSize, 1));
}

TEST_P(SameBits, WhenHostViewsAreStaged) {
  constexpr Size kSize{35, 19};
  Rig rig(std::make_shared<CheckedExecutor>(), Memory::host);
  EXPECT_TRUE(scenario().results(rig, kSize) == results_on(host_executor(), scenario(), kSize));
}

// Layers of two widths have different tails, and executors of two seeds different stale memory.
class SameBitsAtAnySize : public SameBits {
 protected:
  static bool agrees_with_the_fastest(Simd other, Size size) {
    Rig first(poisoned_executor(supported_simd().back(), 1));
    Rig second(poisoned_executor(other, 2));
    return scenario().results(first, size, 1) == scenario().results(second, size, 1);
  }

  /// Or the fastest again, where there is one.
  static Simd narrowest_vectors() {
    const std::vector<Simd> layers = supported_simd();
    return layers[min<size_t>(1, layers.size() - 1)];
  }
};

TEST_P(SameBitsAtAnySize, UpTo33By33) {
  for (int height = 1; height <= 33; ++height) {
    for (int width = 1; width <= 33; ++width) {
      // The plain layer is slow, so it takes each width and each height once.
      const Simd other = width + height == 34 ? Simd::plain : narrowest_vectors();
      ASSERT_TRUE(agrees_with_the_fastest(other, {width, height})) << width << 'x' << height;
    }
  }
}

TEST_P(SameBitsAtAnySize, AtTheLongestSide) {
  for (const Size size : {Size{kMaxImageSide, 1}, Size{1, kMaxImageSide}}) {
    EXPECT_TRUE(agrees_with_the_fastest(narrowest_vectors(), size)) << size;
  }
}

INSTANTIATE_TEST_SUITE_P(Scenarios, SameBitsAtAnySize,
                         ::testing::Range<size_t>(0, scenarios().size()),
                         [](const auto& each) { return scenarios()[each.param].name; });
INSTANTIATE_TEST_SUITE_P(Scenarios, SameBits, ::testing::Range<size_t>(0, scenarios().size()),
                         [](const auto& each) { return scenarios()[each.param].name; });

}  // namespace
}  // namespace cellular::testing
