#include <limits>
#include <utility>

#include "cellular/flow.h"
#include "flow/flow_search.h"
#include "imaging/formats.h"

namespace cellular {
namespace {

// Vectors as pairs of floats, which need no stricter alignment than a float's.
template <class Float, class Vector>
View<Float> as_floats(View<Vector> view) {
  return {reinterpret_cast<Float*>(view.data), view.width, view.height, view.pitch, view.memory};
}

}  // namespace

struct FlowEstimator::State {
  State(const FlowOptions& settings, std::shared_ptr<Executor> runner)
      : options(settings), executor(std::move(runner)) {}

  FlowOptions options;
  std::shared_ptr<Executor> executor;
  Workspace workspace{*executor};
  Staging staging{*executor};
  std::unique_ptr<FramePyramid> earlier = std::make_unique<FramePyramid>(*executor);
  std::unique_ptr<FramePyramid> later = std::make_unique<FramePyramid>(*executor);

  DeliverFlow stage(const FlowOutputs& outputs, Size size);
  void advance(const Frame& frame);
  void deliver(DeliverFlow delivery, Size size, FlowDirection direction,
               Plane<const float> initial);
};

DeliverFlow FlowEstimator::State::stage(const FlowOutputs& outputs, Size size) {
  require_range("picture_range", outputs.picture_range, 0, std::numeric_limits<float>::max());
  const float default_range = static_cast<float>(size.width + size.height) / 100;
  DeliverFlow delivery{};
  delivery.vectors = staging.output("the flow", as_floats<float>(outputs.flow), size, 2);
  delivery.consistent = staging.output("the consistency mask", outputs.consistent, size);
  delivery.picture = stage_picture(staging, outputs.picture, size);
  delivery.picture_range = outputs.picture_range > 0 ? outputs.picture_range : default_range;
  return delivery;
}

void FlowEstimator::State::advance(const Frame& frame) {
  std::swap(earlier, later);
  later->build(frame, options.effort);
}

void FlowEstimator::State::deliver(DeliverFlow delivery, Size size, FlowDirection direction,
                                   Plane<const float> initial) {
  if (earlier->matches(*later)) {
    const bool forward = direction == FlowDirection::forward;
    workspace.rewind();
    FlowSearch(workspace, options, forward ? *earlier : *later, forward ? *later : *earlier,
               initial)
        .solve(delivery);
  }
  executor->launch(delivery, {size.width, size.height});
  staging.finish();
}

FlowEstimator::FlowEstimator(const FlowOptions& options, const Execution& execution) {
  validate(options);
  state_ = std::make_unique<State>(options, make_executor(execution));
}

FlowEstimator::FlowEstimator(FlowEstimator&& other) noexcept = default;
FlowEstimator& FlowEstimator::operator=(FlowEstimator&& other) noexcept = default;
FlowEstimator::~FlowEstimator() = default;

const FlowOptions& FlowEstimator::options() const { return state_->options; }

void FlowEstimator::set_options(const FlowOptions& options) {
  validate(options);
  state_->options = options;
}

Backend FlowEstimator::backend() const { return state_->executor->backend(); }

void FlowEstimator::compute(const Image& first, const Image& second, const FlowOutputs& outputs,
                            View<const FlowVector> initial) {
  State& state = *state_;
  const Size size = size_of(first);
  state.staging.begin();
  const Frame first_frame = stage_frame(state.staging, "the first frame", first);
  const Frame second_frame = stage_frame(state.staging, "the second frame", second);
  require_same_size("the first frame", size, "the second frame", size_of(second));
  Plane<const float> start;
  if (initial) {
    require_same_size("the initial flow", {initial.width, initial.height}, "the first frame", size);
    start = state.staging.input("the initial flow", as_floats<const float>(initial), 2);
  }
  const DeliverFlow delivery = state.stage(outputs, size);

  state.advance(first_frame);
  state.advance(second_frame);
  state.deliver(delivery, size, FlowDirection::forward, start);
}

void FlowEstimator::next(const Image& frame, const FlowOutputs& outputs, FlowDirection direction) {
  State& state = *state_;
  state.staging.begin();
  const Frame staged = stage_frame(state.staging, "the frame", frame);
  const DeliverFlow delivery = state.stage(outputs, size_of(frame));
  state.advance(staged);
  state.deliver(delivery, size_of(frame), direction, {});
}

void FlowEstimator::reset() { state_->later->forget(); }

}  // namespace cellular
