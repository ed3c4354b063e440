#include <utility>

#include "cellular/stereo.h"
#include "imaging/formats.h"
#include "runtime/fork.h"
#include "runtime/trial.h"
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

  StereoHistory history{*executor};
  std::vector<RoundEnergy> energies;

  DeliverDisparities stage(const StereoOutputs& outputs, Size size);
  int views_for(const StereoOutputs& outputs) const;
};

DeliverDisparities StereoMatcher::State::stage(const StereoOutputs& outputs, Size size) {
  if (outputs.encoded) validate(outputs.encoding, options);
  return {.disparity = {},
          .to_sixteenths = 0,
          .agreement = {},
          .keep_inconsistent = options.fill_occlusions,
          .lowest = options.min_disparity,
          .highest = options.max_disparity(),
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
  const Size size = size_of(left);
  Staging::Call call = state.staging.begin();
  const Frame left_frame = stage_frame(state.staging, "the left view", left);
  const Frame right_frame = stage_frame(state.staging, "the right view", right);
  require_same_size("the left view", size, "the right view", size_of(right));
  DeliverDisparities delivery = state.stage(outputs, size);

  const StereoOptions& options = state.options;
  const int views = state.views_for(outputs);
  StereoHistory* const history = options.temporal ? &state.history : nullptr;
  if (history != nullptr) {
    history->begin({size.width, size.height, views, options.min_disparity, options.num_disparities,
                    options.effort.model});
  } else {
    reset();
  }
  state.workspace.rewind();
  DisparitySearch search(state.workspace, options, left_frame, right_frame, views, history);
  const LabelPlanes labels = search.solve();
  finish(state.workspace, options, search.features(), labels, views, history, delivery);
  state.executor->launch(delivery, {size.width, size.height});
  call.finish();
  if (history != nullptr) history->finish();
  state.energies = search.energies();
}

void StereoMatcher::reset() { state_->history.forget(); }

const std::vector<RoundEnergy>& StereoMatcher::energies() const { return state_->energies; }

}  // namespace cellular
