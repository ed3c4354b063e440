#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "cellular/stack_training.h"
#include "cellular/stereo.h"
#include "cellular/tour.h"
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

TEST(HostExecutor, StopsWithinALaunchOnAnyNumberOfThreads) {
  for (const int threads : {1, 2}) {
    std::atomic<int64_t> done = 0;
    HostExecutor executor({.threads = threads, .should_stop = [&] { return done >= 10; }});
    const auto work = [&](int, int64_t begin, int64_t end) { done += end - begin; };
    EXPECT_THROW(executor.share_out(1000, 1'000'000, work), Stopped);
    EXPECT_LE(done, 10 + threads);
  }
}

// A stopped call may cost an object its last frame, so the step after it is not compared.
TEST(Objects, AreUsableAfterBeingStoppedAnywhere) {
  constexpr Size kSize{24, 18};
  for (const Scenario& scenario : scenarios()) {
    if (!scenario.timed) continue;
    int questions = 0;
    int stop_at = 0;
    const auto should_stop = [&] { return ++questions == stop_at; };
    Rig rig(make_executor({.backend = Backend::cpu, .threads = 1, .should_stop = should_stop}));
    const Scenario::Step step = scenario.prepare(rig, kSize);
    step();
    const std::vector<uint8_t> expected = rig.results();
    questions = 0;
    step();
    const int all = questions;
    ASSERT_GT(all, 0) << scenario.name;
    if (rig.results() != expected) continue;  // It builds on its last result.
    for (stop_at = 1; stop_at <= all; stop_at += 1 + all / 8) {
      questions = 0;
      EXPECT_THROW(step(), Stopped) << scenario.name;
      step();
      step();
      EXPECT_TRUE(rig.results() == expected) << scenario.name << " at " << stop_at;
    }
  }
}

TEST(Objects, ATemporalFilterStartsAfreshAfterBeingStopped) {
  const Pixels<uint8_t> frame = noise<uint8_t>({9, 7}, 1, 1);
  StackTrainer trainer(StackWindow::named("1x1x3"), {.gate = StackGate{}});
  trainer.add(frame.view(), frame.view());
  trainer.add_next(frame.view(), frame.view());
  int questions_left = -1;
  StackDenoiser denoiser(trainer.train(), {.backend = Backend::cpu,
                                           .threads = 1,
                                           .should_stop = [&] { return --questions_left == 0; }});
  Pixels<uint8_t> result(9, 7, 1);
  denoiser.push(frame.view(), result.view());
  questions_left = 2;
  EXPECT_THROW(denoiser.push(frame.view(), result.view()), Stopped);
  EXPECT_FALSE(denoiser.push(frame.view(), result.view()));
  EXPECT_TRUE(denoiser.push(frame.view(), result.view()));
  EXPECT_EQ(result, frame);
}

// Observations leave nothing to launch.
TEST(Objects, ATrainerStopsInItsExactSolver) {
  const StackWindow window = StackWindow::named("3x3");
  const StackTrainingOptions options{.gate = StackGate{}, .symmetry = StackSymmetry::none};
  StackTrainer observer(window, options);
  observer.add(noise<uint8_t>({30, 30}, 1, 1).view(), noise<uint8_t>({30, 30}, 1, 2).view());
  StackTrainer trainer(window, options, {.should_stop = [] { return true; }});
  trainer.add(observer.observe());
  EXPECT_THROW(trainer.train(), Stopped);
}

TEST(Objects, ATourStopsAmongItsKicks) {
  std::vector<City> cities(20);
  for (int i = 0; i < 20; ++i) cities[i] = {i * 7.0, i * i % 13 * 9.0};
  TourOptions options{.effort = TourEffort::of(Preset::fast)};
  options.effort.kicks = 0;
  int questions_left = 0;
  TourSolver solver(options, {.backend = Backend::cpu, .threads = 1, .should_stop = [&] {
                                return --questions_left == 0;
                              }});
  solver.solve(cities);
  questions_left = 10 - questions_left;  // More than it takes without kicks.
  options.effort.kicks = 100;
  solver.set_options(options);
  EXPECT_THROW(solver.solve(cities), Stopped);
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
