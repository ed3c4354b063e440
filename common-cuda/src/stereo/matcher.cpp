#include <optional>
#include <utility>

#include "cellular/stereo.h"
#include "imaging/depth.h"
#include "imaging/formats.h"
#include "runtime/fork.h"
#include "runtime/trial.h"
#include "stereo/diagnosis.h"
#include "stereo/finishing.h"

namespace cellular {

struct [[gnu::visibility("hidden")]] StereoMatcher::State {
  State(const StereoOptions& settings, Execution where)
      : options(settings), execution(std::move(where)) {}

  StereoOptions options;
  Execution execution;
  std::shared_ptr<Executor> executor = make_executor(execution, kStereoTrial);
  Workspace workspace{*executor};
  Staging staging{*executor};

  DepthReducer depth{*executor};
  StereoHistory history{*executor};
  Buffer summary{*executor};
  /// Finds the range for a search that cannot do that itself.
  std::optional<StereoMatcher> scout;
  Diagnostician diagnostician{executor};

  // Of the last pair.
  StereoHistory::Stream stream;
  std::optional<MatchedPair> matched;
  std::optional<StereoReport> report;
  std::vector<RoundEnergy> energies;

  int scout_range(const Image& left, const Image& right);
  void match(const StereoOptions& settings, const Image& left, const Image& right,
             const StereoOutputs& outputs);
  DeliverDisparities stage(const StereoOptions& settings, const StereoOutputs& outputs, Size size);
  int views_for(const StereoOutputs& outputs) const;
};

int StereoMatcher::State::scout_range(const Image& left, const Image& right) {
  if (!scout) scout.emplace(StereoOptions{}, Execution{.executor = executor});
  scout->set_options(
      {.min_disparity = options.min_disparity, .effort = StereoEffort::of(Preset::fast)});
  if (!options.temporal) scout->reset();
  scout->compute(left, right, {});
  return scout->report().num_disparities;
}

void StereoMatcher::State::match(const StereoOptions& settings, const Image& left,
                                 const Image& right, const StereoOutputs& outputs) {
  const Size size = size_of(left);
  Staging::Call call = staging.begin();
  const Frame left_frame = stage_frame(staging, "the left view", left);
  const Frame right_frame = stage_frame(staging, "the right view", right);
  require_same_size("the left view", size, "the right view", size_of(right));
  DeliverDisparities delivery = stage(settings, outputs, size);
  matched.reset();
  report.reset();

  const int views = views_for(outputs);
  const StereoHistory::Stream now{
      size.width,           size.height, views, settings.min_disparity, settings.num_disparities,
      settings.effort.model};
  const bool follows = std::exchange(stream, {}) == now;
  StereoHistory* const past = settings.temporal ? &history : nullptr;
  past != nullptr ? history.begin(now) : history.forget();
  if (!follows || !settings.temporal) depth.forget();
  auto* const totals = summary.reserve<DisparitySummary>(1);
  executor->fill(&totals->tally, 0, sizeof totals->tally);
  workspace.rewind();

  const std::array frames = depth.reduce(left_frame, right_frame, DepthReducer::Curve::held);
  DisparitySearch search(workspace, settings, frames[0], frames[1], views, past);
  const LabelPlanes labels = search.solve();
  finish(workspace, settings, search.features(), labels, views, past, delivery.found);
  executor->launch(TallyDisparities{delivery.found, &totals->tally},
                   {ceil_div(size.height, TallyDisparities::kRows)});
  executor->launch(FindRange{&totals->tally, &totals->range, follows}, {});
  if (settings.num_disparities == 0) delivery.picture_range = &totals->range.picture;
  executor->launch(delivery, {size.width, size.height});
  call.finish();

  if (past != nullptr) history.finish();
  stream = now;
  matched = {search.features(), delivery.found, settings.num_disparities, totals};
  energies = search.energies();
}

DeliverDisparities StereoMatcher::State::stage(const StereoOptions& settings,
                                               const StereoOutputs& outputs, Size size) {
  FoundDisparities found{.range = {settings.min_disparity, settings.max_disparity()}};
  if (outputs.encoded) {
    validate(outputs.encoding, options);
    found.most_encoded =
        min(16 * outputs.encoding.offset + 16 * UINT16_MAX / outputs.encoding.scale, INT16_MAX);
  }
  return {.found = found,
          .keep_inconsistent = settings.fill_occlusions,
          .picture_range = nullptr,
          .pixels = staging.output("the disparity", outputs.disparity, size),
          .sixteenths = staging.output("the disparity in sixteenths", outputs.sixteenths, size),
          .encoded = staging.output("the encoded disparity", outputs.encoded, size),
          .offset = outputs.encoding.offset,
          .scale = outputs.encoding.scale,
          .swap_bytes = is_foreign(outputs.encoding.byte_order),
          .consistent = staging.output("the consistency mask", outputs.consistent, size),
          .picture = stage_picture(staging, outputs.picture, size)};
}

// The published model needs the right view's disparities only to say which of its own pass.
int StereoMatcher::State::views_for(const StereoOutputs& outputs) const {
  const bool is_wanted =
      options.effort.model == StereoModel::robust || outputs.consistent || !options.fill_occlusions;
  return is_wanted && options.cross_check_tolerance >= 0 ? 2 : 1;
}

StereoMatcher::StereoMatcher(const StereoOptions& options, const Execution& execution) {
  validate(options);
  state_ = std::make_unique<State>(options, execution);
}

StereoMatcher::StereoMatcher(StereoMatcher&& other) noexcept = default;
StereoMatcher& StereoMatcher::operator=(StereoMatcher&& other) noexcept = default;
StereoMatcher::~StereoMatcher() = default;

const StereoOptions& StereoMatcher::options() const { return state_->options; }

void StereoMatcher::set_options(const StereoOptions& options) {
  validate(options);
  state_->options = options;
}

Backend StereoMatcher::backend() const { return backend_of(*state_->executor); }

void StereoMatcher::compute(const Image& left, const Image& right, const StereoOutputs& outputs) {
  State& state = outlive_fork(state_, state_->options);
  if (state.options.num_disparities > 0 || searches_widely(state.options)) {
    return state.match(state.options, left, right, outputs);
  }
  StereoOptions with_range = state.options;
  with_range.num_disparities = state.scout_range(left, right);
  state.match(with_range, left, right, outputs);
}

const StereoReport& StereoMatcher::report() {
  State& state = outlive_fork(state_, state_->options);
  if (!state.matched) reject("there is no report yet: compute a disparity first");
  if (!state.report) {
    state.report = state.diagnostician.report_on(*state.matched);
    state.report->levels = state.depth.curve().levels();
  }
  return *state.report;
}

void StereoMatcher::reset() {
  state_->history.forget();
  state_->stream = {};
  if (state_->scout) state_->scout->reset();
}

const std::vector<RoundEnergy>& StereoMatcher::energies() const { return state_->energies; }

}  // namespace cellular
