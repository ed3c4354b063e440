#include <utility>

#include "cellular/stereo.h"
#include "imaging/formats.h"
#include "stereo/delivery.h"
#include "stereo/disparity_search.h"
#include "stereo/refinement.h"

namespace cellular {
namespace {

// The first median is wide, to move depth edges onto colour edges; later ones remove its ripple.
constexpr int kFirstMedianStep = 3;
static_assert(2 * kFirstMedianStep <= kDisparityMargin);

// Falls from 10 to 1 over 32 grey levels, and is 0 from 60.
int median_weight(int colour_step) {
  return colour_step + 1 < ByteTable::kSize ? max((84 - 10 * colour_step) / 8, 1) : 0;
}

}  // namespace

struct StereoMatcher::State {
  State(const StereoOptions& settings, std::shared_ptr<Executor> runner)
      : options(settings), executor(std::move(runner)) {}

  StereoOptions options;
  std::shared_ptr<Executor> executor;
  Workspace workspace{*executor};
  Staging staging{*executor};

  DeliverDisparities stage(const StereoOutputs& outputs, Size size);
  Plane<const uint8_t> cross_check(Plane<int16_t> disparity);
  Plane<const int16_t> smooth(Plane<int16_t> disparity, const DisparitySearch& search) const;
};

DeliverDisparities StereoMatcher::State::stage(const StereoOutputs& outputs, Size size) {
  if (outputs.encoded) validate(outputs.encoding, options);
  return {.whole = {},
          .checked = {},
          .keep_inconsistent = options.fill_occlusions,
          .lowest = options.min_disparity,
          .highest = options.min_disparity + options.num_disparities - 1,
          .pixels = staging.output("the disparity", outputs.disparity, size),
          .sixteenths = staging.output("the disparity in sixteenths", outputs.sixteenths, size),
          .encoded = staging.output("the encoded disparity", outputs.encoded, size),
          .offset = outputs.encoding.offset,
          .scale = outputs.encoding.scale,
          .swap_bytes = is_foreign(outputs.encoding.byte_order),
          .consistent = staging.output("the consistency mask", outputs.consistent, size),
          .picture = stage_picture(staging, outputs.picture, size)};
}

// Occlusions are filled even if they will be marked invalid, so that the median is not misled.
Plane<const uint8_t> StereoMatcher::State::cross_check(Plane<int16_t> disparity) {
  const int width = disparity.width;
  const int height = disparity.height;
  const Plane<uint8_t> consistent = workspace.plane<uint8_t>(width, height);
  executor->launch(CrossCheck{disparity, consistent, options.cross_check_tolerance},
                   {width, height});
  executor->launch(FillOcclusions{disparity, consistent},
                   {ceil_div(width, FillOcclusions::kSpan), height});
  return consistent;
}

Plane<const int16_t> StereoMatcher::State::smooth(Plane<int16_t> disparity,
                                                  const DisparitySearch& search) const {
  executor->launch(PadDisparities{disparity}, {disparity.height});
  Plane<int16_t> spare = search.spare();
  for (int pass = 0; pass < options.effort.medians; ++pass) {
    executor->launch(WeightedMedian{disparity, spare, search.left_colour(),
                                    pass == 0 ? kFirstMedianStep : 1, ByteTable::of(median_weight)},
                     {disparity.width, disparity.height});
    std::swap(disparity, spare);
  }
  return disparity;
}

StereoMatcher::StereoMatcher(const StereoOptions& options, const Execution& execution) {
  validate(options);
  state_ = std::make_unique<State>(options, make_executor(execution));
}

StereoMatcher::StereoMatcher(StereoMatcher&& other) noexcept = default;
StereoMatcher& StereoMatcher::operator=(StereoMatcher&& other) noexcept = default;
StereoMatcher::~StereoMatcher() = default;

const StereoOptions& StereoMatcher::options() const { return state_->options; }

void StereoMatcher::set_options(const StereoOptions& options) {
  validate(options);
  state_->options = options;
}

Backend StereoMatcher::backend() const { return state_->executor->backend(); }

void StereoMatcher::compute(const Image& left, const Image& right, const StereoOutputs& outputs) {
  State& state = *state_;
  const Size size = size_of(left);
  state.staging.begin();
  const Frame left_frame = stage_frame(state.staging, "the left view", left);
  const Frame right_frame = stage_frame(state.staging, "the right view", right);
  require_same_size("the left view", size, "the right view", size_of(right));
  DeliverDisparities delivery = state.stage(outputs, size);

  const bool checks = state.options.cross_check_tolerance >= 0;
  state.workspace.rewind();
  DisparitySearch search(state.workspace, state.options, left_frame, right_frame, checks);
  const Plane<int16_t> disparity = search.solve();
  if (checks) delivery.checked = state.cross_check(disparity);
  delivery.whole = state.smooth(disparity, search);
  state.executor->launch(delivery, {size.width, size.height});
  state.staging.finish();
}

}  // namespace cellular
