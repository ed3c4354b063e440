#include <thread>

#include "cellular/stack_filter.h"
#include "cuda/simulated_test.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

using ::testing::ElementsAre;

using CudaLaunches = OnSimulatedGpu;

TEST_F(CudaLaunches, AFrameOfAStreamIsOneGraph) {
  for (const char* name : {"stereo_fast", "flow_balanced"}) {
    Rig rig(gpu());
    const Scenario::Step step = scenario(name).prepare(rig, {50, 26});
    for (int i = 0; i < 6; ++i) step();
    const SimulatedGpu::Counts counts = counts_of(step);
    EXPECT_EQ(counts.graph_launches, 1) << name;
    EXPECT_EQ(counts.single_launches + counts.graphs_built, 0) << name;
    EXPECT_EQ(counts.waits, 1) << name;
    EXPECT_EQ(counts.uploaded_bytes + counts.downloaded_bytes, 0) << name;
    EXPECT_LE(counts.node_updates, 3) << name;
    EXPECT_TRUE(rig.results() == on_the_cpu(scenario(name), {50, 26}, 7)) << name;
  }
}

TEST_F(CudaLaunches, FlowsSmallLevelsAreOneLaunchWhereTheyFitSharedMemory) {
  const auto launches_with = [](int shared_bytes) {
    with_simulated_gpu([&](SimulatedGpu& state) { state.shared_bytes = shared_bytes; });
    Rig rig(gpu());
    const int launches = counts_of(scenario("flow_fast").prepare(rig, {100, 52})).kernels_run;
    EXPECT_TRUE(rig.results() == on_the_cpu(scenario("flow_fast"), {100, 52}, 1));
    return launches;
  };
  EXPECT_LT(2 * launches_with(99 << 10), launches_with(64 << 10));
}

TEST_F(CudaLaunches, ASingleCallBuildsNoGraph) {
  Rig rig(gpu());
  EXPECT_EQ(counts_of(scenario("stereo_fast").prepare(rig, {9, 5})).graphs_built, 0);
}

TEST_F(CudaLaunches, AGraphFollowsNewViewsAndNewSizes) {
  Rig rig(gpu());
  Rig cpu(make_executor({.backend = Backend::cpu}));
  const SimulatedGpu::Counts counts = counts_of([&] {
    for (Rig* each : {&rig, &cpu}) {
      StackDenoiser denoiser(StackFilter::built_in("median3x3"), each->execution());
      for (int frame = 0; frame < 12; ++frame) {
        const Size size{10 + frame / 3 * 20, 7};
        denoiser.apply(each->input(noise<uint8_t>(size, 3, frame)), each->output<uint8_t>(size, 3),
                       {.channels = 3});
      }
    }
  });
  EXPECT_GT(counts.node_updates, 0);
  EXPECT_TRUE(rig.results() == cpu.results());
}

TEST_F(CudaLaunches, GoSinglyIntoAStreamThatIsBeingCaptured) {
  const CallersStream stream(0);
  Rig rig(make_executor(stream.execution()), Memory::device);
  const Scenario::Step step = scenario("stereo_fast").prepare(rig, {9, 5});
  step();
  with_simulated_gpu([](SimulatedGpu& state) { state.is_capturing = true; });
  step();
  step();
  with_simulated_gpu([](SimulatedGpu& state) { state.is_capturing = false; });
  EXPECT_TRUE(rig.results() == on_the_cpu(scenario("stereo_fast"), {9, 5}, 3));
}

using CudaCopies = OnSimulatedGpu;

// Many rows in more pieces than the ring has slots, and a row that is longer than a slot.
TEST_F(CudaCopies, OfHostMemoryGoThroughPinnedBuffers) {
  const auto executor = gpu();
  for (const Size size : {Size{1, 1}, Size{3001, 3500}, Size{2'500'000, 2}}) {
    const Pixels<uint8_t> sent = noise<uint8_t>(size, 1, 1);
    Rig rig(executor);
    const SimulatedGpu::Counts counts =
        counts_of([&] { EXPECT_TRUE(rig.read(rig.input(sent)).values == sent.values) << size; });
    EXPECT_EQ(counts.pageable_copies, 0);
    EXPECT_EQ(counts.downloaded_bytes, std::ssize(sent.values));
  }
}

TEST_F(CudaCopies, ReadTheCallersPinnedMemoryBeforeTheyReturn) {
  const auto executor = gpu();
  void* pinned = nullptr;
  cuda::check(cudaMallocHost(&pinned, sizeof(int)), "pin");
  Buffer buffer(*executor);
  int* const value = static_cast<int*>(pinned);
  *value = 7;
  executor->copy(buffer.reserve<int>(1), value, 1);
  *value = 0;
  executor->copy(value, buffer.reserve<int>(1), 1);
  EXPECT_EQ(*value, 7);
  cudaFreeHost(pinned);
}

// An upload from pinned memory is done when its call returns, so it shows what it had to wait for.
TEST_F(CudaCopies, OfAFrameWaitOnlyForTheWorkOnTheFrameBeforeLast) {
  constexpr Size kSize{9, 5};
  constexpr int kFrames = 7;
  const CallersStream stream(0);
  const cuda::InContext scope(stream.context());
  void* memory = nullptr;
  cuda::check(cudaMallocHost(&memory, kSize.width * kSize.height), "pin");
  const cuda::Owned<char*> pinned(static_cast<char*>(memory));
  const View<uint8_t> input{static_cast<uint8_t*>(memory), kSize.width, kSize.height, kSize.width};

  Rig rig(make_executor(stream.execution()));
  Rig cpu(make_executor({.backend = Backend::cpu}));
  for (Rig* each : {&rig, &cpu}) {
    StackDenoiser denoiser(StackFilter::built_in("median3x3"), each->execution());
    std::array<View<uint8_t>, kFrames> outputs;
    for (View<uint8_t>& output : outputs) output = each->output<uint8_t>(kSize);
    const SimulatedGpu::Counts counts = counts_of([&] {
      for (int frame = 0; frame < kFrames; ++frame) {
        std::ranges::copy(noise<uint8_t>(kSize, 1, frame).values, input.data);
        denoiser.apply(input, outputs[frame]);
      }
    });
    EXPECT_EQ(counts.kernels_run, each == &rig ? kFrames - 2 : 0);
  }
  EXPECT_TRUE(rig.results() == cpu.results());
}

using CudaContexts = OnSimulatedGpu;

TEST_F(CudaContexts, OnTheCallersStreamACallWaitsForNothing) {
  const CallersStream stream(1);
  for (const char* name : {"stereo_fast", "flow_fast", "superpixels_balanced"}) {
    Rig rig(make_executor(stream.execution()));
    const Scenario::Step step = scenario(name).prepare(rig, {9, 5});
    step();
    step();
    const SimulatedGpu::Counts counts = counts_of(step);
    EXPECT_EQ(counts.waits + counts.kernels_run, 0) << name;
    EXPECT_TRUE(rig.results() == on_the_cpu(scenario(name), {9, 5}, 3)) << name;
  }
  EXPECT_THAT(simulated_gpu().contexts, ElementsAre(1));
}

// The simulated GPU runs only what something waits for, so a missing wait gives a stale result.
TEST_F(CudaContexts, ACallIsOrderedWithinTheStreamThatItIsGiven) {
  const CallersStream stream(0);
  Rig callers(make_executor(stream.execution()));
  StackDenoiser before(StackFilter::built_in("median3x3"), callers.execution());
  StackDenoiser after(StackFilter::built_in("median3x3"),
                      {.backend = Backend::cuda,
                       .cuda_context = stream.context(),
                       .cuda_stream_of_call = [&] { return stream.handle(); }});
  Pixels<uint8_t> expected = noise<uint8_t>({9, 5}, 1, 1);
  const View<const uint8_t> input = callers.input(expected);
  const std::array views{callers.output<uint8_t>({9, 5}), callers.output<uint8_t>({9, 5})};
  after.apply(input, views[1]);
  const SimulatedGpu::Counts counts = counts_of([&] {
    before.apply(input, views[0]);
    after.apply(views[0], views[1]);
  });
  EXPECT_EQ(counts.waits + counts.kernels_run, 0);

  StackDenoiser cpu(StackFilter::built_in("median3x3"), {.backend = Backend::cpu});
  for (int i = 0; i < 2; ++i) cpu.apply(expected.view(), expected.view());
  EXPECT_TRUE(callers.read(views[1]) == expected);
}

TEST_F(CudaContexts, TheOneThatIsCurrentIsKeptForOtherThreads) {
  const CallersContext context(0);
  std::optional<Rig> rig;
  {
    const cuda::InContext scope(context.handle());
    rig.emplace(gpu());
  }
  std::thread([&] {
    scenario("stack_3x3").results(*rig, {9, 5});
    rig.reset();
  }).join();
  EXPECT_THAT(simulated_gpu().contexts, ElementsAre(0));
}

TEST_F(CudaContexts, ASecondGpuNeitherWakesTheFirstNorStaysCurrent) {
  Rig rig(make_executor({.cuda_device = 1}));
  scenario("stack_3x3").results(rig, {9, 5});
  EXPECT_THAT(simulated_gpu().contexts, ElementsAre(1));
  CUcontext current = nullptr;
  cuCtxGetCurrent(&current);
  EXPECT_EQ(current, nullptr);
}

TEST_F(CudaContexts, OneOnAnotherDeviceIsRefused) {
  const CallersContext context(1);
  EXPECT_THAT([&] { make_executor({.cuda_context = context.handle()}); },
              fails_with("cuda_context is not on cuda_device, which is GPU 0"));
}

TEST_F(CudaContexts, ViewsThatTheGpuCannotReachAreRefused) {
  StackDenoiser denoiser(StackFilter::built_in("median3x3"), {.cuda_device = 0});
  Rig other(make_executor({.cuda_device = 1}));
  Pixels<uint8_t> pixels(4, 4, 1);
  View<uint8_t> pretended = pixels.view();
  pretended.memory = Memory::device;
  EXPECT_THAT([&] { denoiser.apply(pixels.view(), pretended); },
              fails_with("output is said to be in device memory"));
  EXPECT_THAT([&] { denoiser.apply(other.input(pixels), pixels.view()); },
              fails_with("on another GPU"));
}

}  // namespace
}  // namespace cellular::testing
