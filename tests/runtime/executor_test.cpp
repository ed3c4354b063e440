#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "cellular/stereo.h"
#include "runtime/host_executor.h"
#include "support/errors.h"
#include "support/executors.h"
#include "support/scenario.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

TEST(Backend, CudaWithoutAGpuSaysWhy) {
  const std::string obstacle = why_no_cuda();
  if (obstacle.empty()) GTEST_SKIP() << "this machine has a GPU";
  EXPECT_THAT([] { make_executor({.backend = Backend::cuda}); },
              fails_with<BackendError>(obstacle));
  EXPECT_EQ(make_executor({.backend = Backend::automatic})->backend(), Backend::cpu);
}

TEST(Backend, BadSettingsAreNamed) {
  EXPECT_THAT([] { make_executor({.threads = -1}); }, fails_with("threads is -1"));
  EXPECT_THAT([] { make_executor({.backend = static_cast<Backend>(9)}); },
              fails_with("backend is 9"));
}

TEST(HostExecutor, SharesOutEveryUnitOnceAmongTheCallersThreads) {
  std::atomic<int> tasks = 0;
  const auto counting = [&](int count, const std::function<void(int)>& task) {
    tasks += count;
    for (int i = count - 1; i >= 0; --i) task(i);
  };
  HostExecutor executor({.threads = 7, .parallel_for = counting});
  std::vector<int> visits(1001);
  executor.share_out(1001, 1'000'000, [&](int /*worker*/, int64_t begin, int64_t end) {
    for (int64_t unit = begin; unit < end; ++unit) ++visits[unit];
  });
  EXPECT_EQ(tasks, 7);
  EXPECT_THAT(visits, ::testing::Each(1));
}

class CountingExecutor final : public HostExecutor {
 public:
  CountingExecutor() : HostExecutor({.threads = 1}) {}
  void* allocate(size_t bytes) override {
    ++allocations;
    return HostExecutor::allocate(bytes);
  }
  int allocations = 0;
};

// A child that used the pool would hang only after one fork in some hundreds.
TEST(HostExecutor, AForkedChildWorksWithoutThePool) {
  auto executor = std::make_unique<HostExecutor>(Execution{});
  const auto does_every_unit = [&] {
    std::atomic<int64_t> done = 0;
    executor->share_out(64, 1'000'000,
                        [&](int, int64_t begin, int64_t end) { done += end - begin; });
    return done == 64;
  };
  ASSERT_TRUE(does_every_unit());
  const int workers = executor->workers();
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    const bool works = does_every_unit();
    executor.reset();
    _exit(works && HostExecutor(Execution{}).workers() == 1 ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(HostExecutor(Execution{}).workers(), workers);
}

TEST(Workspace, ASteadyStreamAllocatesNothing) {
  for (const Scenario& scenario : scenarios()) {
    if (!scenario.timed || !scenario.is_steady) continue;
    const auto executor = std::make_shared<CountingExecutor>();
    Rig rig(executor);
    const Scenario::Step step = scenario.prepare(rig, {160, 120});
    step();
    step();
    const int settled = executor->allocations;
    step();
    step();
    EXPECT_EQ(executor->allocations, settled) << scenario.name;
  }
}

TEST(Objects, RunningAtOnceChangesNoResult) {
  for (const Scenario& scenario : scenarios()) {
    const auto results = [&] {
      Rig rig(make_executor({.backend = Backend::cpu}));
      return scenario.results(rig, {200, 150});
    };
    std::vector<uint8_t> other;
    std::thread thread([&] { other = results(); });
    const std::vector<uint8_t> own = results();
    thread.join();
    EXPECT_TRUE(own == other && own == results()) << scenario.name;
  }
}

TEST(Staging, NamesWhatIsWrongWithAView) {
  StereoMatcher matcher({}, {.backend = Backend::cpu});
  const Pixels<uint16_t> pixels = noise<uint16_t>({8, 4}, 1, 1);
  const auto with_left = [&](const auto& change) {
    return [&, change] {
      Image left = pixels.image();
      change(left);
      matcher.compute(left, pixels.image(), {});
    };
  };
  EXPECT_THAT(with_left([](Image& i) { i.width = 0; }), fails_with("the left view is empty (0x4)"));
  EXPECT_THAT(with_left([](Image& i) { i.height = 40000; }), fails_with("32767 a side"));
  EXPECT_THAT(with_left([](Image& i) { i.planes[0].data = nullptr; }), fails_with("has no data"));
  EXPECT_THAT(with_left([](Image& i) { i.planes[0].pitch = 14; }), fails_with("its rows need 16"));
  EXPECT_THAT(with_left([](Image& i) { i.planes[0].pitch = 17; }), fails_with("misaligned"));
  EXPECT_THAT(with_left([](Image& i) { i.memory = Memory::device; }), fails_with("device memory"));
  EXPECT_THAT(with_left([](Image& i) { i.depth = 17; }), fails_with("depth is 17"));
  EXPECT_THAT(with_left([](Image& i) { i.format = static_cast<PixelFormat>(99); }),
              fails_with("pixel format 99"));
}

}  // namespace
}  // namespace cellular::testing
