#include "cellular/stereo.h"
#include "runtime/arguments.h"

namespace cellular {

StereoEffort StereoEffort::of(Preset preset) {
  switch (preset) {
    case Preset::fast: return {.rounds = 1, .coarse_rounds = 2, .sweeps = 2, .medians = 1};
    case Preset::balanced: return {.rounds = 2, .coarse_rounds = 2, .sweeps = 2, .medians = 2};
    case Preset::quality: return {.rounds = 3, .coarse_rounds = 4, .sweeps = 4, .medians = 2};
  }
  reject_preset(preset);
}

void validate(const StereoOptions& options) {
  require_range("the number of disparities", options.num_disparities, 1, kMaxDisparities);
  require_range("the minimum disparity", options.min_disparity, -kMaxDisparity,
                kMaxDisparity + 1 - options.num_disparities);
  require_range("the matching window", options.window, kMinStereoWindow, kMaxStereoWindow);
  if (options.window % 2 == 0)
    reject("the matching window is ", options.window, "; it must be odd");
  require_range("rounds", options.effort.rounds, 1, 64);
  require_range("coarse_rounds", options.effort.coarse_rounds, 1, 64);
  require_range("sweeps", options.effort.sweeps, 1, 16);
  require_range("medians", options.effort.medians, 0, 4);
}

void validate(const DisparityEncoding& encoding, const StereoOptions& options) {
  constexpr int kWhite = 65535;
  validate(options);
  require_range("the disparity scale", encoding.scale, 1, kWhite);
  require_range("the disparity offset", encoding.offset, -kWhite, kWhite);
  if (encoding.offset > options.min_disparity) {
    reject("16-bit grey cannot hold the minimum disparity ", options.min_disparity,
           " with a disparity offset of ", encoding.offset, "; set the offset to ",
           options.min_disparity, " or less");
  }
  const int highest = options.min_disparity + options.num_disparities - 1;
  const int span = highest - encoding.offset;
  if (span > kWhite) {
    reject("16-bit grey cannot hold disparities up to ", highest, " with a disparity offset of ",
           encoding.offset, "; set the offset to ", options.min_disparity);
  }
  if (span > kWhite / encoding.scale) {
    reject("16-bit grey cannot hold disparities up to ", highest, " with a disparity scale of ",
           encoding.scale, "; set the scale to ", kWhite / span, " or less");
  }
}

}  // namespace cellular
