#include <cfloat>
#include <cmath>
#include <optional>
#include <utility>

#include "imaging/depth.h"
#include "imaging/formats.h"
#include "runtime/capability.h"
#include "stereo/stages.h"

namespace cellular {

struct [[gnu::visibility("hidden")]] StereoMatcher::State
    : Configured<StereoOptions, kStereoTrial> {
  using Configured::Configured;

  DepthReducer depth{*executor};
  Rectifier rectifier{*executor};
  DriftCorrector drift{*executor};
  StereoHistory history{*executor};
  Buffer summary{*executor};
  /// Finds the range for a search that cannot do that itself.
  std::optional<StereoMatcher> range_finder;
  FaultFinder fault_finder{executor};

  // Of the last pair.
  StereoHistory::Stream stream;
  std::optional<MatchedPair> matched;
  std::optional<StereoReport> report;
  std::vector<RoundEnergy> energies;

  int find_range(const Image& left, const Image& right) {
    if (!range_finder) range_finder.emplace(StereoOptions{}, sharing(executor));
    range_finder->set_options({.min_disparity = options.min_disparity,
                               .effort = StereoEffort::of(Preset::fast),
                               .correct_drift = options.correct_drift,
                               .calibration = options.calibration});
    if (!options.temporal) range_finder->reset();
    range_finder->compute(left, right, {});
    return range_finder->report().num_disparities;
  }

  void match(const StereoOptions& settings, const Image& left, const Image& right,
             const StereoOutputs& outputs) {
    const Size size = size_of(left);
    Staging::Call call = staging.begin();
    const Frame left_frame = stage_frame(staging, "the left view", left);
    const Frame right_frame = stage_frame(staging, "the right view", right);
    require_same_size("the left view", size, "the right view", size_of(right));
    if (rectifier.prepare(settings.calibration, size)) forget();
    DeliverDisparities delivery = stage(settings, outputs, size);
    DeliverDepth depths = stage_depth(outputs, size);
    const RowAlignment alignment{rectifier, stage_picture(staging, outputs.rectified, size),
                                 settings.correct_drift ? &drift : nullptr};
    matched.reset();
    report.reset();

    const bool wants_depth = depths.metres || depths.encoded;
    const bool wants_confidence = delivery.confidence || delivery.acceptance.least_confidence > 0 ||
                                  (wants_depth && depths.acceptance.least_confidence > 0);
    const int views = views_for(outputs.consistent || wants_confidence);
    const StereoHistory::Stream now{
        size.width,           size.height, views, settings.min_disparity, settings.num_disparities,
        settings.effort.model};
    const bool follows = std::exchange(stream, {}) == now;
    const StereoJob job{settings, size, views, settings.temporal ? &history : nullptr,
                        wants_confidence};
    settings.temporal ? history.begin(now) : history.forget();
    if (!follows || !settings.temporal) depth.forget();
    drift.begin(follows, settings.temporal);
    workspace.rewind();
    // Cleared now, since a fill between the launches would cut a GPU's graph of them in two.
    auto* const totals = summary.reserve<DisparitySummary>(1);
    executor->fill(&totals->tally, 0, sizeof totals->tally);

    const std::array frames = depth.reduce(left_frame, right_frame, DepthReducer::Curve::held);
    const StereoViews pyramids(workspace, frames[0], frames[1], settings.effort.model,
                               coarsest_level(job), alignment);
    const LabelPlanes labels = search_disparities(workspace, job, pyramids, energies);
    finish(workspace, job, pyramids, labels, delivery.found);
    delivery.found.is_covered = rectifier.find_covered(delivery.found);
    summarise(delivery.found, follows, totals);
    if (settings.num_disparities == 0) delivery.picture_range = &totals->range.picture;
    executor->launch(delivery, {size.width, size.height});
    depths.found = delivery.found;
    if (wants_depth) executor->launch(depths, {size.width, size.height});
    call.finish();

    if (settings.temporal) history.finish();
    stream = now;
    matched = {pyramids.level(0), delivery.found, settings.num_disparities, totals, &drift};
  }

  DeliverDisparities stage(const StereoOptions& settings, const StereoOutputs& outputs, Size size) {
    FoundDisparities found{.range = {settings.min_disparity, settings.max_disparity()}};
    if (outputs.encoded) {
      validate(outputs.encoding, options);
      found.most_encoded =
          min(16 * outputs.encoding.offset + 16 * UINT16_MAX / outputs.encoding.scale, INT16_MAX);
    }
    return {.found = found,
            .acceptance = acceptance(0),
            .picture_range = nullptr,
            .pixels = staging.output("the disparity", outputs.disparity, size),
            .sixteenths = staging.output("the disparity in sixteenths", outputs.sixteenths, size),
            .encoded = staging.output("the encoded disparity", outputs.encoded, size),
            .offset = outputs.encoding.offset,
            .scale = outputs.encoding.scale,
            .swap_bytes = is_foreign(outputs.encoding.byte_order),
            .consistent = staging.output("the consistency mask", outputs.consistent, size),
            .picture = stage_picture(staging, outputs.picture, size),
            .confidence = staging.output("the confidence", outputs.confidence, size)};
  }

  DeliverDepth stage_depth(const StereoOutputs& outputs, Size size) {
    if (!options.calibration && (outputs.depth || outputs.encoded_depth || outputs.rectified))
      reject(outputs.rectified ? "the rectified view" : "depth", " needs a calibration");
    const StereoGeometry& geometry = rectifier.geometry();
    const double nearest = geometry.focal * geometry.baseline / (size.width + abs(geometry.offset));
    if (outputs.encoded_depth && nearest > UINT16_MAX * options.depth_unit) {
      reject("16-bit grey holds depths up to ", UINT16_MAX * options.depth_unit,
             " m, but these cameras see nothing nearer than ", std::lround(nearest),
             " m; give the baseline in metres, or raise the depth unit");
    }
    return {.found = {},
            .acceptance = acceptance(kSafeConfidence),
            .focal_times_baseline = static_cast<float>(16 * geometry.focal * geometry.baseline),
            .offset = static_cast<float>(16 * geometry.offset),
            .farthest = options.max_depth > 0 ? options.max_depth : FLT_MAX,
            .metres = staging.output("the depth", outputs.depth, size),
            .encoded = staging.output("the encoded depth", outputs.encoded_depth, size),
            .levels_per_metre = 1 / options.depth_unit,
            .swap_bytes = is_foreign(outputs.encoding.byte_order)};
  }

  Acceptance acceptance(float usual_confidence) const {
    constexpr float kRounding = 1e-3F;  // So that 0.8 is level 204, and not 205.
    const float least = options.min_confidence < 0 ? usual_confidence : options.min_confidence;
    return {options.fill_occlusions, static_cast<int>(std::ceil(255 * least - kRounding))};
  }

  void forget() {
    history.forget();
    stream = {};
  }

  // The published model needs the right view's disparities only to say which of its own pass.
  int views_for(bool wants_check) const {
    const bool is_wanted =
        options.effort.model == StereoModel::robust || wants_check || !options.fill_occlusions;
    return is_wanted && options.cross_check_tolerance >= 0 ? 2 : 1;
  }

  // `follows` says that the summary still has the last pair's range.
  void summarise(const FoundDisparities& found, bool follows, DisparitySummary* totals) {
    executor->launch(TallyDisparities{found, &totals->tally},
                     {ceil_div(found.disparity.height, TallyDisparities::kRows)});
    executor->launch(FindRange{&totals->tally, &totals->range, follows}, {});
  }
};

CELLULAR_CONFIGURED_CAPABILITY(StereoMatcher, StereoOptions);

void StereoMatcher::compute(const Image& left, const Image& right, const StereoOutputs& outputs) {
  State& state = usable(state_);
  if (state.options.num_disparities > 0 || searches_widely(state.options)) {
    return state.match(state.options, left, right, outputs);
  }
  StereoOptions with_range = state.options;
  with_range.num_disparities = state.find_range(left, right);
  state.match(with_range, left, right, outputs);
}

const StereoReport& StereoMatcher::report() {
  State& state = usable(state_);
  if (!state.matched) reject("there is no report yet: compute a disparity first");
  if (!state.report) {
    state.report = state.fault_finder.report_on(*state.matched);
    state.report->levels = state.depth.curve().levels();
  }
  return *state.report;
}

void StereoMatcher::reset() {
  state_->forget();
  if (state_->range_finder) state_->range_finder->reset();
}

const std::vector<RoundEnergy>& StereoMatcher::energies() const { return state_->energies; }

}  // namespace cellular
