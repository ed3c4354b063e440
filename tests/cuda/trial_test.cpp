// What `auto` asks of a GPU before it takes it.
#include "runtime/capability.h"

#include <thread>

#include "cellular/flow.h"
#include "cellular/mesh.h"
#include "cellular/stack_training.h"
#include "cellular/stereo.h"
#include "cellular/superpixels.h"
#include "cellular/tour.h"
#include "cuda/simulated_test.h"

namespace cellular::testing {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

class CudaTrials : public OnSimulatedGpu {
 protected:
  Execution logged() {
    return {.log = [this](LogLevel level, const std::string& message) {
      EXPECT_EQ(level, LogLevel::warning);
      warnings_.push_back(message);
    }};
  }

  std::vector<Backend> backends_of_all() {
    return {StereoMatcher({}, logged()).backend(),
            FlowEstimator({}, logged()).backend(),
            SuperpixelSegmenter({}, logged()).backend(),
            StackDenoiser(StackFilter::built_in(), logged()).backend(),
            StackTrainer(StackWindow::named("3x3"), {}, logged()).backend(),
            MeshBuilder({}, logged()).backend(),
            TourSolver({}, logged()).backend()};
  }

  static int kernels_to_make(const Execution& execution) {
    return counts_of([&] { SuperpixelSegmenter({}, execution); }).kernels_run;
  }

  std::vector<std::string> warnings_;
};

TEST_F(CudaTrials, EveryCapabilityPassesOnASoundGpu) {
  EXPECT_THAT(backends_of_all(), Each(Backend::cuda));
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(CudaTrials, EveryCapabilityTakesTheCpuIfKernelsDoNotLoad) {
  with_simulated_gpu([](SimulatedGpu& state) { state.loads_kernels = false; });
  EXPECT_THAT(backends_of_all(), Each(Backend::cpu));
  EXPECT_THAT(warnings_, AllOf(SizeIs(7), Each(HasSubstr("PTX"))));
}

TEST_F(CudaTrials, WrongBitsCostOnlyTheirCapabilityTheGpu) {
  with_simulated_gpu([](SimulatedGpu& state) { state.broken_kernel = "WriteLabels"; });
  EXPECT_EQ(SuperpixelSegmenter({}, logged()).backend(), Backend::cpu);
  EXPECT_EQ(TourSolver({}, logged()).backend(), Backend::cuda);
  EXPECT_EQ(kernels_to_make(logged()), 0);
  EXPECT_THAT(warnings_, AllOf(SizeIs(2), Each(HasSubstr("GPU 0 failed a trial of superpixels: its "
                                                         "result differs from the CPU's"))));
}

TEST_F(CudaTrials, CatchAFaultThatOnlyTheLaterFramesOfAVideoWouldMeet) {
  with_simulated_gpu([](SimulatedGpu& state) { state.ignores_graphs = true; });
  EXPECT_EQ(StereoMatcher({}, logged()).backend(), Backend::cpu);
  EXPECT_EQ(FlowEstimator({}, logged()).backend(), Backend::cpu);
  EXPECT_EQ(SuperpixelSegmenter({}, logged()).backend(), Backend::cpu);
}

class CudaDenoisingTrial : public CudaTrials, public ::testing::WithParamInterface<const char*> {};

TEST_P(CudaDenoisingTrial, CatchesAKernelThatOnlyColourOrSixteenBitsNeed) {
  with_simulated_gpu([](SimulatedGpu& state) { state.broken_kernel = GetParam(); });
  EXPECT_EQ(StackDenoiser(StackFilter::built_in(), logged()).backend(), Backend::cpu);
}
INSTANTIATE_TEST_SUITE_P(, CudaDenoisingTrial,
                         ::testing::Values("SplitChannels", "MergeChannels", "ProbeLevels",
                                           "FindEnds"));

TEST_F(CudaTrials, AFaultInOneLeavesEveryCapabilityOnTheCpu) {
  with_simulated_gpu([](SimulatedGpu& state) { state.next_kernel_faults = true; });
  EXPECT_THAT(backends_of_all(), Each(Backend::cpu));
  EXPECT_THAT(warnings_, Each(HasSubstr("a kernel's fault has ended CUDA")));
}

TEST_F(CudaTrials, RunOnceForEachDeviceWhateverTheThreads) {
  EXPECT_EQ(kernels_to_make({.backend = Backend::cuda}), 0);
  const int one_trial = kernels_to_make({});
  EXPECT_GT(one_trial, 0);
  EXPECT_EQ(kernels_to_make({}), 0);

  const SimulatedGpu::Counts counts = counts_of([] {
    std::array<std::jthread, 4> threads;
    for (std::jthread& thread : threads) {
      thread = std::jthread(
          [] { EXPECT_EQ(SuperpixelSegmenter({}, {.cuda_device = 1}).backend(), Backend::cuda); });
    }
  });
  EXPECT_EQ(counts.kernels_run, one_trial);
}

TEST_F(CudaTrials, AGpuThatWasFullIsTriedAgain) {
  with_simulated_gpu([](SimulatedGpu& state) { state.memory_bytes = 100; });
  EXPECT_EQ(SuperpixelSegmenter({}, logged()).backend(), Backend::cpu);
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("out of memory")));
  with_simulated_gpu([](SimulatedGpu& state) { state.memory_bytes = 1 << 29; });
  EXPECT_EQ(SuperpixelSegmenter().backend(), Backend::cuda);
}

TEST_F(CudaTrials, LeaveTheCallersCaptureAloneAndMakeNoContext) {
  const CallersStream stream(1);
  Execution execution = stream.execution();
  execution.backend = Backend::automatic;
  for (const bool passes : {false, true}) {
    forget_trials();
    with_simulated_gpu([&](SimulatedGpu& state) {
      state.is_capturing = true;
      state.loads_kernels = passes;
    });
    EXPECT_EQ(SuperpixelSegmenter({}, execution).backend(), passes ? Backend::cuda : Backend::cpu);
  }
  EXPECT_EQ(simulated_gpu().counts.spoilt_captures, 0);
  EXPECT_THAT(simulated_gpu().contexts, ElementsAre(1));

  void* memory = nullptr;
  EXPECT_EQ(cudaMalloc(&memory, 1), cudaErrorStreamCaptureUnsupported) << "the mode stays relaxed";
}

}  // namespace
}  // namespace cellular::testing
