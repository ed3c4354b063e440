// Each capability's trial, through its public class as a user would call it.
#include <algorithm>
#include <vector>

#include "cellular/denoiser.h"
#include "cellular/interpolation.h"
#include "cellular/mesh.h"
#include "cellular/stack_training.h"
#include "cellular/stereo.h"
#include "cellular/superpixels.h"
#include "cellular/tour.h"
#include "runtime/capability.h"
#include "runtime/random.h"

namespace cellular {
namespace {

// A row takes more than one warp, and ends within one.
constexpr int kWidth = 45;
constexpr int kHeight = 34;

template <class T>
struct TrialImage {
  View<T> view() { return {values.data(), kWidth, kHeight, kWidth * sizeof(T)}; }
  Image image() const {
    return Image::packed(PixelFormat::gray8, values.data(), kWidth, kHeight, kWidth);
  }

  std::vector<T> values = std::vector<T>(kWidth * kHeight);
};

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

// Grainy blocks, of which the upper half has moved left by `shift`, and the lower by twice that.
TrialImage<uint8_t> scene(int shift = 0) {
  constexpr int kBlock = 6;
  TrialImage<uint8_t> image;
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      const int source = x + shift * (1 + 2 * y / kHeight);
      image.values[y * kWidth + x] = static_cast<uint8_t>(
          random_bits(0, 0, source / kBlock, y / kBlock) % 224 + random_bits(1, 0, source, y) % 32);
    }
  }
  return image;
}

TrialImage<uint8_t> noisy_scene() {
  TrialImage<uint8_t> image = scene();
  add_noise({NoiseModel::Kind::impulse, 0.2}, 0, image.view());
  return image;
}

std::string match(const Execution& execution) {
  TrialImage<float> disparity;
  StereoMatcher({}, execution)
      .compute(scene().image(), scene(2).image(), {.disparity = disparity.view()});
  return bytes_of(disparity.values);
}

std::string estimate(const Execution& execution) {
  TrialImage<FlowVector> flow;
  TrialImage<uint8_t> confidence;
  FlowEstimator({}, execution)
      .compute(scene().image(), scene(1).image(),
               {.flow = flow.view(), .confidence = confidence.view()});
  return bytes_of(flow.values) + bytes_of(confidence.values);
}

std::string interpolate(const Execution& execution) {
  TrialImage<uint8_t> between;
  FrameInterpolator({}, execution)
      .compute(scene().image(), scene(2).image(), 0.4, {{{{between.values.data(), kWidth}}}});
  return bytes_of(between.values);
}

std::string segment(const Execution& execution) {
  TrialImage<int32_t> labels;
  SuperpixelSegmenter({.num_superpixels = 12}, execution)
      .compute(scene().image(), {.labels = labels.view()});
  return bytes_of(labels.values);
}

// The automatic filter measures so small an image, and may leave it alone.
template <class T>
std::string denoised(StackDenoiser& denoiser, TrialImage<T> image, int channels) {
  const auto pitch = static_cast<ptrdiff_t>(sizeof(T) * channels * kWidth);
  const View<T> view{image.values.data(), kWidth, kHeight / channels, pitch};
  std::vector<double> measured;
  for (const char* filter : {kDefaultStackFilter, "impulse"}) {
    denoiser.set_filter(StackFilter::built_in(filter));
    denoiser.apply(view, view, {.channels = channels});
    const StackFindings& found = denoiser.findings();
    measured.insert(measured.end(), {found.share, found.levels.black, found.levels.white});
  }
  return bytes_of(measured) + bytes_of(image.values);
}

// Grey, the same values as colours, and 16 bits. Only the probes tell its stuck pixel from white.
std::string denoise(const Execution& execution) {
  const TrialImage<uint8_t> image = noisy_scene();
  TrialImage<uint16_t> deep;
  std::ranges::transform(image.values, deep.values.begin(), [](int v) { return 1000 + 4 * v; });
  deep.values.back() = UINT16_MAX;
  StackDenoiser denoiser(StackFilter::built_in(), execution);
  std::string result = denoised(denoiser, image, 1);
  result += denoised(denoiser, image, 3);
  return result + denoised(denoiser, deep, 1);
}

std::string denoise_video(const Execution& execution) {
  Denoiser denoiser({}, execution);
  TrialImage<uint8_t> frame;
  for (const int shift : {0, 1}) {
    frame = scene(shift);
    add_noise({NoiseModel::Kind::gaussian, 20}, shift, frame.view());
    denoiser.next(frame.image(), FrameBuffer::of(frame.image()));
  }
  return bytes_of(frame.values);
}

// The exact solver would leave the GPU's untried.
std::string train(const Execution& execution) {
  StackTrainer trainer(StackWindow::named(kDefaultStackWindow),
                       {.gate = StackGate{},
                        .symmetry = StackSymmetry::geometric,
                        .solver = StackSolver::iterative,
                        .iterations = 8},
                       execution);
  trainer.add(scene().view(), noisy_scene().view());
  return trainer.train().bytes();
}

std::string build_mesh(const Execution& execution) {
  const std::vector<uint8_t> greys = scene().values;
  TrialImage<float> disparity{{greys.begin(), greys.end()}};
  return bytes_of(MeshBuilder({}, execution).build(disparity.view()).vertices);
}

// Kicks run on the host, and could mend what the GPU got wrong.
std::string solve_tour(const Execution& execution) {
  std::vector<City> cities;
  for (uint32_t i = 0; i < 40; ++i) {
    const auto place = [&](int axis) { return static_cast<uint16_t>(random_bits(0, 0, i, axis)); };
    cities.push_back({1.0 * place(0), 1.0 * place(1)});
  }
  TourOptions options{.effort = TourEffort::of(Preset::fast)};
  options.effort.kicks = 0;
  return bytes_of(TourSolver(options, execution).solve(cities));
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

}  // namespace cellular
