// Each capability's trial, through its public class as a user would call it.
#include <algorithm>
#include <chrono>
#include <vector>

#include "cellular/denoiser.h"
#include "cellular/gpu_check.h"
#include "cellular/interpolation.h"
#include "cellular/mesh.h"
#include "cellular/stack_training.h"
#include "cellular/stereo.h"
#include "cellular/superpixels.h"
#include "cellular/tour.h"
#include "runtime/arguments.h"
#include "runtime/random.h"
#include "runtime/trials.h"

namespace cellular {

class TrialRun {
 public:
  TrialRun(Execution where, Size extent, bool is_timed)
      : execution(std::move(where)), size(extent), is_timed_(is_timed) {}

  static constexpr int kInputs = 3;

  /// Makes the job's main call on one input after another, as in a video, so that it comes to be
  /// launched as a graph, and what is left of the last call is wrong. Returns a digest of what
  /// `read()` gives after each call(input).
  template <class Call, class Read>
  std::string repeat(const Call& call, const Read& read, int untimed_calls = kInputs) {
    constexpr int kCallsToSettle = 6;  // By then it has its memory and its graphs.
    constexpr int kTimedCalls = 5;
    std::string digests;
    std::vector<double> times;
    for (int i = 0; i < (is_timed_ ? kCallsToSettle + kTimedCalls : untimed_calls); ++i) {
      const auto start = std::chrono::steady_clock::now();
      call(i % kInputs);
      const std::chrono::duration<double, std::milli> time =
          std::chrono::steady_clock::now() - start;
      if (i >= kCallsToSettle) times.push_back(time.count());
      digests += text(std::hash<std::string>()(read()), ' ');
    }
    std::sort(times.begin(), times.end());
    if (is_timed_) milliseconds = times[kTimedCalls / 2];
    return digests;
  }

  Execution execution;
  Size size;
  double milliseconds = 0;

 private:
  bool is_timed_;
};

namespace {

template <class T>
struct TrialImage {
  explicit TrialImage(Size extent)
      : size(extent), values(size_t{1} * extent.width * extent.height) {}

  /// With several channels, it has fewer rows.
  View<T> view(int channels = 1) {
    return {values.data(), size.width, size.height / channels,
            static_cast<ptrdiff_t>(sizeof(T)) * size.width * channels};
  }
  Image image() const {
    return Image::packed(PixelFormat::gray8, values.data(), size.width, size.height, size.width);
  }

  Size size;
  std::vector<T> values;
};

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

// Grainy blocks, of which the upper half has moved left by `shift`, and the lower by twice that.
TrialImage<uint8_t> scene(Size size, int shift = 0) {
  const int block = max(size.width / 64, 6);
  TrialImage<uint8_t> image(size);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const int source = x + shift * (1 + 2 * y / size.height);
      image.values[y * size.width + x] = static_cast<uint8_t>(
          random_bits(0, 0, source / block, y / block) % 224 + random_bits(1, 0, source, y) % 32);
    }
  }
  return image;
}

const NoiseModel kImpulses{NoiseModel::Kind::impulse, 0.2};

/// One more than the inputs, each of which may be a pair. Each has moved by `step`.
std::vector<TrialImage<uint8_t>> video(Size size, int step, const NoiseModel* noise = nullptr) {
  std::vector<TrialImage<uint8_t>> frames;
  for (int i = 0; i <= TrialRun::kInputs; ++i) {
    frames.push_back(scene(size, i * step));
    if (noise != nullptr) add_noise(*noise, i, frames.back().view());
  }
  return frames;
}

std::string match(TrialRun& run) {
  const auto views = video(run.size, max(run.size.width / 64, 2));
  TrialImage<float> disparity(run.size);
  StereoMatcher matcher({}, run.execution);
  return run.repeat(
      [&](int i) {
        matcher.compute(views[i].image(), views[i + 1].image(), {.disparity = disparity.view()});
      },
      [&] { return bytes_of(disparity.values); });
}

std::string estimate(TrialRun& run) {
  const auto frames = video(run.size, 1);
  TrialImage<FlowVector> flow(run.size);
  TrialImage<uint8_t> confidence(run.size);
  const FlowOutputs outputs{.flow = flow.view(), .confidence = confidence.view()};
  FlowEstimator estimator({}, run.execution);
  return run.repeat(
      [&](int i) { estimator.compute(frames[i].image(), frames[i + 1].image(), outputs); },
      [&] { return bytes_of(flow.values) + bytes_of(confidence.values); });
}

std::string interpolate(TrialRun& run) {
  const auto frames = video(run.size, 2);
  TrialImage<uint8_t> between(run.size);
  const FrameBuffer result = FrameBuffer::of(between.image());
  FrameInterpolator interpolator({}, run.execution);
  return run.repeat(
      [&](int i) { interpolator.compute(frames[i].image(), frames[i + 1].image(), 0.4, result); },
      [&] { return bytes_of(between.values); });
}

std::string segment(TrialRun& run) {
  const auto frames = video(run.size, 2);
  TrialImage<int32_t> labels(run.size);
  SuperpixelOptions options;
  options.num_superpixels = min(options.num_superpixels, run.size.width * run.size.height / 125);
  SuperpixelSegmenter segmenter(options, run.execution);
  return run.repeat([&](int i) { segmenter.compute(frames[i].image(), {.labels = labels.view()}); },
                    [&] { return bytes_of(labels.values); });
}

// The automatic filter measures so small an image, and may leave it alone.
template <class T>
std::string denoised(StackDenoiser& denoiser, TrialImage<T> image, int channels) {
  std::vector<double> measured;
  for (const char* filter : {kDefaultStackFilter, "impulse"}) {
    denoiser.set_filter(StackFilter::built_in(filter));
    denoiser.apply(image.view(channels), image.view(channels), {.channels = channels});
    const StackFindings& found = denoiser.findings();
    measured.insert(measured.end(), {found.share, found.levels.black, found.levels.white});
  }
  return bytes_of(measured) + bytes_of(image.values);
}

// Grey, the same values as colours, and 16 bits. Only the probes tell its stuck pixel from white.
std::string denoise(TrialRun& run) {
  auto frames = video(run.size, 1, &kImpulses);
  const TrialImage<uint8_t>& image = frames[0];
  TrialImage<uint8_t> clean(run.size);
  TrialImage<uint16_t> deep(run.size);
  std::ranges::transform(image.values, deep.values.begin(), [](int v) { return 1000 + 4 * v; });
  deep.values.back() = UINT16_MAX;
  StackDenoiser denoiser(StackFilter::built_in(), run.execution);
  std::string result = run.repeat([&](int i) { denoiser.apply(frames[i].view(), clean.view()); },
                                  [&] { return bytes_of(clean.values); });
  result += denoised(denoiser, image, 1);
  result += denoised(denoiser, image, 3);
  return result + denoised(denoiser, deep, 1);
}

std::string denoise_video(TrialRun& run) {
  const NoiseModel noise{NoiseModel::Kind::gaussian, 20};
  const auto frames = video(run.size, 1, &noise);
  TrialImage<uint8_t> clean(run.size);
  Denoiser denoiser({}, run.execution);
  return run.repeat(
      [&](int i) { denoiser.next(frames[i].image(), FrameBuffer::of(clean.image())); },
      [&] { return bytes_of(clean.values); });
}

// The exact solver would leave the GPU's untried.
std::string train(TrialRun& run) {
  StackTrainer trainer(StackWindow::named(kDefaultStackWindow),
                       {.gate = StackGate{},
                        .symmetry = StackSymmetry::geometric,
                        .solver = StackSolver::iterative,
                        .iterations = 8},
                       run.execution);
  trainer.add(scene(run.size).view(), video(run.size, 0, &kImpulses)[0].view());
  std::string filter;
  return run.repeat([&](int /*input*/) { filter = trainer.train().bytes(); },
                    [&] { return filter; }, 1);
}

std::string build_mesh(TrialRun& run) {
  std::vector<TrialImage<float>> maps;
  for (const TrialImage<uint8_t>& frame : video(run.size, 2)) {
    std::ranges::copy(frame.values, maps.emplace_back(run.size).values.begin());
  }
  MeshBuilder builder({}, run.execution);
  std::string vertices;
  return run.repeat([&](int i) { vertices = bytes_of(builder.build(maps[i].view()).vertices); },
                    [&] { return vertices; });
}

// Kicks run on the host, and could mend what the GPU got wrong.
std::string solve_tour(TrialRun& run) {
  std::array<std::vector<City>, TrialRun::kInputs> lists;
  for (int i = 0; i < TrialRun::kInputs * max(run.size.width * run.size.height / 200, 40); ++i) {
    const auto place = [&](int axis) { return static_cast<uint16_t>(random_bits(0, 0, i, axis)); };
    lists[i % TrialRun::kInputs].push_back({1.0 * place(0), 1.0 * place(1)});
  }
  TourOptions options{.effort = TourEffort::of(Preset::fast)};
  options.effort.kicks = 0;
  TourSolver solver(options, run.execution);
  std::string tour;
  return run.repeat([&](int i) { tour = bytes_of(solver.solve(lists[i])); }, [&] { return tour; });
}

}  // namespace

constinit const Trial kStereoTrial{"stereo", match};
constinit const Trial kFlowTrial{"flow", estimate};
constinit const Trial kInterpolationTrial{"interpolation", interpolate};
constinit const Trial kSuperpixelTrial{"superpixels", segment};
constinit const Trial kDenoisingTrial{"stack filters", denoise};
constinit const Trial kDenoiserTrial{"the denoiser", denoise_video};
constinit const Trial kTrainingTrial{"training", train};
constinit const Trial kMeshTrial{"meshes", build_mesh};
constinit const Trial kTourTrial{"tours", solve_tour};

std::string small_result_of(const Trial& trial, const Execution& execution) {
  // A row takes more than one warp, and ends within one.
  TrialRun run(execution, {133, 16}, false);
  return trial.result(run);
}

void check_gpu(Execution execution, int width, int height,
               const std::function<void(const GpuCheck&)>& report) {
  constexpr int kLeastSide = 16;
  require_range("the width", width, kLeastSide, kMaxImageSide);
  require_range("the height", height, kLeastSide, kMaxImageSide);
  execution.backend = Backend::cuda;
  validate(execution);
  for (const Trial* trial :
       {&kStereoTrial, &kFlowTrial, &kInterpolationTrial, &kSuperpixelTrial, &kDenoiserTrial,
        &kDenoisingTrial, &kTrainingTrial, &kMeshTrial, &kTourTrial}) {
    TrialRun gpu(execution, {width, height}, true);
    TrialRun cpu = gpu;
    cpu.execution.backend = Backend::cpu;
    const std::string expected = trial->result(cpu);
    std::string fault;
    try {
      if (trial->result(gpu) != expected) fault = "its result differs from the CPU's";
    } catch (const BackendError& error) {
      fault = error.what();
    }
    report({std::string(trial->capability), fault, cpu.milliseconds, gpu.milliseconds});
  }
}

}  // namespace cellular
