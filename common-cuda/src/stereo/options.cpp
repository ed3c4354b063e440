#include "cellular/stereo.h"
#include "runtime/arguments.h"

namespace cellular {

namespace {

Move message(int sweeps) { return {.kind = Operator::message, .sweeps = sweeps}; }

// The thesis's choice for its comparisons, in its section 7.4.
LocalSearch reference_search() {
  return {.moves = {{.kind = Operator::propagation},
                    {.kind = Operator::pixels_expansion, .pixels = 75},
                    {.kind = Operator::pixels_swap, .pixels = 75}},
          .start = Start::winner_takes_all,
          .rounds = 100,
          .patience = 10};
}

// With one view to search and nothing to follow, the same time buys more rounds.
StereoEffort published_effort(Preset preset) {
  const auto with = [](LocalSearch search) {
    return StereoEffort{StereoModel::published, std::move(search)};
  };
  switch (preset) {
    case Preset::fast: return with({.moves = {message(4), {Operator::line}}, .rounds = 3});
    case Preset::balanced: return with({.moves = {message(4), {Operator::line}}, .rounds = 5});
    case Preset::quality:
      return with({.moves = {message(5), {Operator::line}}, .rounds = 6, .coarse_rounds = 4});
    case Preset::reference: return with(reference_search());
  }
  reject_preset(preset);
}

}  // namespace

std::string_view name_of(StereoModel model) { return model_name(model); }

StereoEffort StereoEffort::of(Preset preset, StereoModel model) {
  name_of(model);
  if (model == StereoModel::published) return published_effort(preset);
  switch (preset) {
    case Preset::fast:
      return {.search = {.moves = {message(2)}, .rounds = 1, .coarse_rounds = 1},
              .medians = 1,
              .smoothings = 2};
    case Preset::balanced:
      return {.search = {.moves = {message(2)}, .rounds = 2, .coarse_rounds = 1},
              .medians = 2,
              .smoothings = 3};
    case Preset::quality:
      return {.search = {.moves = {message(2)}, .rounds = 3, .coarse_rounds = 3},
              .votes = true,
              .medians = 2,
              .smoothings = 3};
    case Preset::reference: return published_effort(preset);
  }
  reject_preset(preset);
}

void validate(const StereoOptions& options) {
  require_range("num_disparities", options.num_disparities, 1, kMaxDisparities);
  require_range("min_disparity", options.min_disparity, -kMaxDisparity,
                kMaxDisparity + 1 - options.num_disparities);
  require_range("window", options.window, kMinStereoWindow, kMaxStereoWindow);
  if (options.window % 2 == 0) reject("window is ", options.window, "; it must be odd");
  name_of(options.effort.model);
  validate(options.effort.search);
  validate(options.energy);
  require_range("smoothings", options.effort.smoothings, 0, kMaxStereoSmoothings);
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
  const int highest = options.max_disparity();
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
