#include "cellular/stereo.h"
#include "runtime/descriptor.h"
#include "stereo/range.h"

namespace cellular {

namespace {

// A wide search reaches matches that leave the views this part of their width in common, or at
// least this many pixels. It also looks this part of the width behind a disparity of 0, up
// to a limit, so that what converging cameras show there is known to be out of range.
constexpr int kWidthsInOverlap = 4;
constexpr int kLeastReach = 63;
constexpr int kWidthsInBehind = 8;
constexpr int kMostBehind = 128;

constexpr float kFarthestLimit = 1e6F;
constexpr float kLeastDepthUnit = 1e-6F;

Move message(int sweeps) { return {.kind = Operator::message, .sweeps = sweeps}; }

// The thesis's choice for its comparisons, in its section 7.4.
LocalSearch thesis_stereo_search() {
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
    case Preset::reference: return with(thesis_stereo_search());
  }
  reject_preset(preset);
}

// Setting it reads the file.
Descriptor<StereoOptions> calibration_descriptor() {
  return {{"calibration",
           "A rig file from cellmat calibrate. With it the views are rectified, and give depth."},
          [](const StereoOptions& o) { return o.calibration ? o.calibration->path : ""; },
          [](StereoOptions& o, const OptionValue& value) {
            const auto& path = std::get<std::string>(value);
            o.calibration = path.empty() ? std::nullopt : std::optional(StereoRig::load(path));
          },
          [](const StereoOptions& o) {
            if (o.calibration) validate(*o.calibration);
          }};
}

}  // namespace

std::string_view name_of(StereoModel model) { return model_name(model); }

std::string_view name_of(StereoFault fault) {
  return name_among({"none", "swapped", "not-rectified", "out-of-range", "unrelated"}, "fault",
                    fault);
}

StereoEffort StereoEffort::of(Preset preset, StereoModel model) {
  name_of(model);
  if (model == StereoModel::published) return published_effort(preset);
  switch (preset) {
    case Preset::fast:
      return {.search = {.moves = {message(1)}, .rounds = 1, .coarse_rounds = 1},
              .medians = 1,
              .smoothings = 2};
    case Preset::balanced:
      return {.search = {.moves = {message(2)}, .rounds = 2, .coarse_rounds = 1},
              .votes = true,
              .medians = 2,
              .smoothings = 3};
    case Preset::quality:
      return {.search = {.moves = {message(4)}, .rounds = 3, .coarse_rounds = 3},
              .votes = true,
              .medians = 2,
              .smoothings = 3};
    case Preset::reference: return published_effort(preset);
  }
  reject_preset(preset);
}

bool searches_widely(const StereoOptions& options) {
  return options.effort.model == StereoModel::robust &&
         options.effort.search.start == Start::pyramid;
}

bool is_mirrored(const StereoOptions& options) {
  return options.num_disparities > 0 && options.min_disparity < 0 && options.max_disparity() <= 0;
}

DisparityRange searched_range(const StereoOptions& options, int width) {
  // No pixel has a match that is a whole width away.
  const auto seen = [&](int low, int high) {
    return DisparityRange{clamp(1 - width, low, high), clamp(width - 1, low, high)};
  };
  if (!searches_widely(options)) return seen(options.min_disparity, options.max_disparity());

  const bool is_set = options.num_disparities > 0;
  const bool mirrored = is_mirrored(options);
  const int far = mirrored ? -options.max_disparity() : options.min_disparity;
  const int near = mirrored ? -options.min_disparity : is_set ? options.max_disparity() : far;
  const int behind = min(width / kWidthsInBehind, kMostBehind);
  const int reach = min(width - width / kWidthsInOverlap, far + kMaxDisparities - 1 - behind);
  const int nearest = min(max(max(near, far + kLeastReach), reach), kMaxDisparity);
  const int farthest =
      max(min(far, 0) - behind, max(nearest + 1 - kMaxDisparities, -kMaxDisparity));
  return mirrored ? seen(-nearest, -farthest) : seen(farthest, nearest);
}

const Descriptors<StereoOptions>& stereo_descriptors() {
  using Option = Descriptor<StereoOptions>;
  using If = Condition<StereoOptions>;
  static const If robust{"the model is robust",
                         [](auto& o) { return o.effort.model == StereoModel::robust; }};
  static const If published{"the model is published", std::not_fn(robust.holds)};
  static const If checked{"cross_check_tolerance is not negative",
                          [](auto& o) { return o.cross_check_tolerance >= 0; }};
  static const If random{"start or some operator is random",
                         [](auto& o) { return is_random(o.effort.search); }};
  static const If calibrated{"there is a calibration",
                             [](auto& o) { return o.calibration.has_value(); }};
  static const std::string confidence_help = text(
      "Pixels with a lower chance of being right are invalid. If it is negative, the disparity "
      "stays dense, and depth and clouds need ",
      kSafeConfidence, ".");
  static const auto all =
      Descriptors<StereoOptions>{
          Option::of("min_disparity", AT(o.min_disparity),
                     "The smallest disparity; it may be negative.", -kMaxDisparity, kMaxDisparity),
          Option::of("num_disparities", AT(o.num_disparities),
                     "How many disparities to search; 0 finds that from the pair.", 0,
                     kMaxDisparities),
          Option::of("window", AT(o.window), "The side of the census window; odd.",
                     kMinStereoWindow, kMaxStereoWindow)
              .expert()
              .only_if(robust),
          Option::of("cross_check_tolerance", AT(o.cross_check_tolerance),
                     "By how many pixels the two views' disparities may differ; a negative value "
                     "skips the check."),
          Option::of("fill_occlusions", AT(o.fill_occlusions),
                     "Whether pixels that fail the cross-check get their background's disparity, "
                     "or are invalid.")
              .only_if(checked),
          Option::of("temporal", AT(o.temporal),
                     "Whether to start from the last pair's result, which flickers less."),
          Option::of("min_confidence", AT(o.min_confidence), confidence_help.c_str(), -1, 1),
          calibration_descriptor(),
          Option::of(
              "max_depth", AT(o.max_depth),
              "Depth and clouds leave out what is farther than this many metres; 0 sets no limit.",
              0, kFarthestLimit)
              .only_if(calibrated),
          Option::of("depth_unit", AT(o.depth_unit), "The metres in one level of 16-bit depth.",
                     kLeastDepthUnit, 1000)
              .only_if(calibrated),
          Option::of(
              "correct_drift", AT(o.correct_drift),
              "Whether to measure how far the right view's rows are off, and move them back.")
              .only_if(robust),
          Option::of("seed", AT(o.seed), kSeedHelp).expert().only_if(random),
          Option::of("rounds", AT(o.effort.search.rounds), "The rounds of the search at full size.",
                     0, kMaxRounds)
              .effort(),
          Option::of("votes", AT(o.effort.votes),
                     "Whether to look all around for an occluded pixel's background.")
              .effort()
              .only_if(checked)
              .only_if(robust),
          Option::of("medians", AT(o.effort.medians), "The passes of the colour-weighted median.",
                     0, 4)
              .effort()
              .only_if(robust),
          Option::of("smoothings", AT(o.effort.smoothings), "The passes that smooth surfaces.", 0,
                     kMaxStereoSmoothings)
              .effort()
              .only_if(robust),
          Option::of("record_energies", AT(o.record_energies), kRecordHelp).expert()}
          .with(search_descriptors(), AT(o.effort.search))
          .with(energy_descriptors(), AT(o.energy), published);
  return all;
}

void validate(const StereoOptions& options) {
  name_of(options.effort.model);
  stereo_descriptors().check(options);
  validate(options.effort.search);
  require_range("min_disparity", options.min_disparity, -kMaxDisparity,
                kMaxDisparity + 1 - max(options.num_disparities, 1));
  if (options.window % 2 == 0) reject("window is ", options.window, "; it must be odd");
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
  const int highest = options.num_disparities > 0 ? options.max_disparity() : options.min_disparity;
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
