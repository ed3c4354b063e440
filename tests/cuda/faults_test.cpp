#include "cellular/stereo.h"
#include "cuda/simulated_test.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

using ::testing::HasSubstr;

struct Obstacle {
  const char* name;
  std::function<void(SimulatedGpu&)> arrange;
  int device;
  const char* cause;
  LogLevel level;
};

class CudaObstacles : public OnSimulatedGpu, public ::testing::WithParamInterface<Obstacle> {};

INSTANTIATE_TEST_SUITE_P(
    , CudaObstacles,
    ::testing::Values(Obstacle{"NoDriver", [](SimulatedGpu& gpu) { gpu.driver_version = 0; }, 0,
                               "no NVIDIA driver is installed", LogLevel::info},
                      Obstacle{"OldDriver", [](SimulatedGpu& gpu) { gpu.driver_version = 11040; },
                               0, "the NVIDIA driver is too old: it supports CUDA 11.4",
                               LogLevel::warning},
                      Obstacle{"NoGpu", [](SimulatedGpu& gpu) { gpu.architectures = {}; }, 0,
                               "no GPU can be used", LogLevel::warning},
                      Obstacle{"BadId", [](SimulatedGpu& /*gpu*/) {}, 2,
                               "there is no CUDA device 2; the GPUs are numbered 0 to 1",
                               LogLevel::warning},
                      Obstacle{"OldGpu", [](SimulatedGpu& gpu) { gpu.architectures = {61}; }, 0,
                               "GPU 0 is sm_61", LogLevel::warning},
                      Obstacle{"FullGpu", [](SimulatedGpu& gpu) { gpu.memory_bytes = 0; }, 1,
                               "start on GPU 1: out of memory", LogLevel::warning}),
    [](const auto& each) { return each.param.name; });

TEST_P(CudaObstacles, AreAnErrorThatLeavesTheProcessUsable) {
  with_simulated_gpu(GetParam().arrange);
  EXPECT_THAT([] { make_executor({.backend = Backend::cuda, .cuda_device = GetParam().device}); },
              fails_with<BackendError>(GetParam().cause));
  reset_simulated_gpu();
  EXPECT_EQ(gpu()->backend(), Backend::cuda);
}

TEST_P(CudaObstacles, AreLoggedByAuto) {
  with_simulated_gpu(GetParam().arrange);
  ::testing::MockFunction<void(LogLevel, const std::string&)> log;
  EXPECT_CALL(log, Call(GetParam().level, HasSubstr(GetParam().cause)));
  EXPECT_EQ(
      make_executor({.cuda_device = GetParam().device, .log = log.AsStdFunction()})->backend(),
      Backend::cpu);
}

using CudaFaults = OnSimulatedGpu;

TEST_F(CudaFaults, DevicesAreListedWithWhatStandsInTheirWay) {
  with_simulated_gpu([](SimulatedGpu& state) { state.architectures = {61, 120}; });
  const std::vector<CudaDevice> devices = cuda_devices();
  ASSERT_EQ(devices.size(), 2);
  EXPECT_THAT(devices[0].obstacle, HasSubstr("sm_61"));
  EXPECT_EQ(devices[1].obstacle, "");
  EXPECT_EQ(devices[1].architecture, 120);
  EXPECT_TRUE(simulated_gpu().contexts.empty());
}

TEST_F(CudaFaults, AnObjectThatRanOutOfMemoryTakesASmallerImage) {
  with_simulated_gpu([](SimulatedGpu& state) { state.memory_bytes = 4 << 20; });
  const auto disparity = [](StereoMatcher& matcher, Size size) {
    const MovingScene scene = moving_scene(size, {-1, 0}, {-3, 0});
    Pixels<float> result(size.width, size.height, 1);
    matcher.compute(scene.first.image(), scene.second.image(), {.disparity = result.view()});
    return result.values;
  };
  StereoMatcher on_gpu({.num_disparities = 8}, {.backend = Backend::cuda});
  StereoMatcher on_cpu({.num_disparities = 8}, {.backend = Backend::cpu});
  const auto too_large = [&] { disparity(on_gpu, {600, 400}); };
  EXPECT_THAT(too_large, fails_with<BackendError>("MiB more on GPU 0: out of memory"));
  EXPECT_EQ(disparity(on_gpu, {20, 10}), disparity(on_cpu, {20, 10}));
}

TEST_F(CudaFaults, AKernelsFaultEndsCudaForTheProcess) {
  constexpr const char* kEnded = "a kernel's fault has ended CUDA for this process (an illegal";
  Rig rig(gpu(), Memory::host);
  Rig bystander(make_executor({.backend = Backend::cuda, .cuda_device = 1}), Memory::host);
  const Scenario::Step step = scenario("stereo_fast").prepare(rig, {9, 5});
  const Scenario::Step other = scenario("stereo_fast").prepare(bystander, {9, 5});
  with_simulated_gpu([](SimulatedGpu& state) { state.next_kernel_faults = true; });
  EXPECT_THAT(step, fails_with<BackendError>(kEnded));
  EXPECT_THAT(step, fails_with<BackendError>(kEnded));
  EXPECT_THAT(other, fails_with<BackendError>(kEnded));
  EXPECT_THAT(gpu, fails_with<BackendError>(kEnded));
  EXPECT_THAT(why_no_cuda(1), HasSubstr(kEnded));

  ::testing::MockFunction<void(LogLevel, const std::string&)> log;
  EXPECT_CALL(log, Call(LogLevel::warning, HasSubstr(kEnded)));
  EXPECT_EQ(StereoMatcher({}, {.log = log.AsStdFunction()}).backend(), Backend::cpu);
}

TEST_F(CudaFaults, AStoppedCallLeavesTheObjectUsable) {
  int questions = 0;
  Rig rig(
      make_executor({.backend = Backend::cuda, .should_stop = [&] { return ++questions == 5; }}));
  const Scenario::Step step = scenario("stereo_fast").prepare(rig, {9, 5});
  EXPECT_THROW(step(), Stopped);
  step();
  EXPECT_TRUE(rig.results() == on_the_cpu(scenario("stereo_fast"), {9, 5}, 1));
}

// It covers making the object, the first frame, building the graph, and running it.
TEST_F(CudaFaults, EveryCallThatFailsIsReportedAndLeaksNothing) {
  constexpr Size kSize{5, 3};
  for (const char* name : {"stack_stages_rgbx", "superpixels_fast"}) {
    const std::vector<uint8_t> expected = on_the_cpu(scenario(name), kSize, 1);
    int calls = 1;
    for (bool has_failed = true; has_failed; ++calls) {
      with_simulated_gpu([&](SimulatedGpu& state) { state.calls_to_a_failure = calls; });
      {
        std::optional<Rig> rig;
        Scenario::Step step;
        bool has_thrown = false;
        try {
          step = scenario(name).prepare(rig.emplace(gpu(), Memory::host), kSize);
          for (int i = 0; i < 3; ++i) step();
        } catch (const BackendError&) {
          has_thrown = true;
        }
        with_simulated_gpu([&](SimulatedGpu& state) {
          has_failed = std::exchange(state.calls_to_a_failure, 0) == 0;
        });
        ASSERT_EQ(has_thrown, has_failed) << name << ", call " << calls;
        if (step) step();
        ASSERT_TRUE(!step || rig->results() == expected) << name << ", call " << calls;
      }
      ASSERT_EQ(simulated_gpu().objects, 0) << name << ", call " << calls;
      reset_simulated_gpu();
    }
    EXPECT_GT(calls, 50);
  }
}

}  // namespace
}  // namespace cellular::testing
