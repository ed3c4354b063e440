#include "stereo/drift_corrector.h"

#include <utility>

namespace cellular {
namespace {

// In the smaller ones the drift is under a third of a row.
constexpr int kCorrectedLevels = 3;

}  // namespace

void DriftCorrector::begin(bool follows, bool is_temporal) {
  follows_ = std::exchange(drift_, nullptr) != nullptr && follows;
  persists_ = is_temporal;
}

void DriftCorrector::correct(std::span<const StereoFeatures> levels, const Probe* probes,
                             Plane<uint8_t> scratch) {
  Executor& executor = workspace_.executor();
  workspace_.rewind();
  drift_ = workspace_.array<DriftPlane>(1);
  is_aligned_ = workspace_.array<int32_t>(1);
  auto* const samples = workspace_.array<DriftSample>(FitDrift::kSamples);
  TrackProbes tracking{{}, static_cast<int>(levels.size()) - 1, probes, samples};
  for (int level = 0; level <= tracking.probed; ++level) {
    tracking.greys[level] = levels[level].grey_of(0);
    tracking.greys[level].layer_pitch *= StereoFeatures::kColourLayers;
  }
  executor.launch(tracking, {FitDrift::kSamples});
  executor.launch(FitDrift{samples, drift_, follows_, persists_, is_aligned_}, {});
  for (int level = 0; level < min<int>(levels.size(), kCorrectedLevels); ++level) {
    const Plane<uint8_t> right = levels[level].colour_of(1);
    const Plane<uint8_t> copy = scratch.corner(right.width, right.height);
    executor.launch(CopyDriftedView{drift_, right, copy}, grid_of(right));
    executor.launch(UndoDrift{drift_, level, copy, right}, grid_of(right));
  }
}

RowDrift DriftCorrector::corrected() const {
  if (drift_ == nullptr) return {};
  const DriftPlane drift = workspace_.executor().download(drift_);
  return {drift.offset, drift.roll, drift.zoom};
}

bool DriftCorrector::is_aligned() const {
  return drift_ != nullptr && workspace_.executor().download(is_aligned_) != 0;
}

}  // namespace cellular
