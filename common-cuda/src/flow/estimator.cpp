#include <array>
#include <utility>

#include "cellular/flow.h"
#include "flow/evidence.h"
#include "flow/outputs.h"
#include "flow/published_search.h"
#include "flow/robust_search.h"
#include "imaging/depth.h"
#include "imaging/formats.h"
#include "runtime/fork.h"
#include "runtime/trial.h"

namespace cellular {

struct [[gnu::visibility("hidden")]] FlowEstimator::State {
  State(FlowOptions settings, Execution where)
      : options(std::move(settings)), execution(std::move(where)) {}

  FlowOptions options;
  Execution execution;
  std::shared_ptr<Executor> executor = make_executor(execution, kFlowTrial);
  Workspace workspace{*executor, FlowFeatures::kMargin};
  Workspace published_workspace{*executor};
  Staging staging{*executor};
  DepthReducer depth{*executor};
  std::unique_ptr<FramePyramid> earlier = std::make_unique<FramePyramid>(*executor);
  std::unique_ptr<FramePyramid> later = std::make_unique<FramePyramid>(*executor);
  std::vector<RoundEnergy> energies;

  /// For `temporal`: the last flow from the later frame to the earlier, on the grid of the frame
  /// that is the earlier one next. The two memories take turns to hold it.
  Guess last_flow;
  std::array<Workspace, 2> memories{Workspace(*executor, 0), Workspace(*executor, 0)};
  int free_memory = 0;

  void advance(const Frame& frame);
  FoundFlow solve(FlowDirection direction, const Guess& initial, bool reports_check);
  void deliver(const StagedFlowOutputs& delivery, FlowDirection direction, const Guess& initial);
};

void FlowEstimator::State::advance(const Frame& frame) {
  std::swap(earlier, later);
  later->build(frame, options.effort);
}

FoundFlow FlowEstimator::State::solve(FlowDirection direction, const Guess& initial,
                                      bool reports_check) {
  Guess recalled = std::exchange(last_flow, {});
  energies.clear();
  if (!earlier->matches(*later)) return {};
  const bool forward = direction == FlowDirection::forward;
  const FramePyramid& from = forward ? *earlier : *later;
  const FramePyramid& to = forward ? *later : *earlier;
  if (options.effort.model == FlowModel::published) {
    published_workspace.rewind();
    PublishedSearch search(published_workspace, options, from, to, initial);
    const FoundFlow found = search.solve();
    energies = search.energies();
    return weigh_evidence(workspace, from, to, found, options.effort.model, reports_check);
  }

  recalled.direction = forward ? 1 : 0;
  RobustSearch search(workspace, options, from, to, initial, options.temporal ? recalled : Guess{});
  Guess kept;
  if (options.temporal) {
    memories[free_memory].rewind();
    kept = search.remember(memories[free_memory], recalled.direction);
  }
  const FoundFlow found = search.solve(reports_check);
  last_flow = kept;
  free_memory = 1 - free_memory;
  return weigh_evidence(workspace, from, to, found, options.effort.model, reports_check);
}

void FlowEstimator::State::deliver(const StagedFlowOutputs& delivery, FlowDirection direction,
                                   const Guess& initial) {
  workspace.rewind();
  const FoundFlow found = solve(direction, initial, delivery.wants_check());
  const bool on_earlier = found.field && direction == FlowDirection::forward;
  delivery.write(workspace, found, (on_earlier ? earlier : later)->grey());
}

FlowEstimator::FlowEstimator(const FlowOptions& options, const Execution& execution) {
  validate(options);
  state_ = std::make_unique<State>(options, execution);
}

FlowEstimator::FlowEstimator(FlowEstimator&& other) noexcept = default;
FlowEstimator& FlowEstimator::operator=(FlowEstimator&& other) noexcept = default;
FlowEstimator::~FlowEstimator() = default;

const FlowOptions& FlowEstimator::options() const { return state_->options; }

void FlowEstimator::set_options(const FlowOptions& options) {
  validate(options);
  state_->options = options;
}

Backend FlowEstimator::backend() const { return backend_of(*state_->executor); }

void FlowEstimator::compute(const Image& first, const Image& second, const FlowOutputs& outputs,
                            View<const FlowVector> initial) {
  State& state = outlive_fork(state_, state_->options);
  const Size size = size_of(first);
  Staging::Call call = state.staging.begin();
  const Frame first_frame = stage_frame(state.staging, "the first frame", first);
  const Frame second_frame = stage_frame(state.staging, "the second frame", second);
  require_same_size("the first frame", size, "the second frame", size_of(second));
  if (first.format != second.format) {
    reject("the first frame is ", name_of(first.format), " but the second frame is ",
           name_of(second.format), "; they must have the same format");
  }
  Guess start;
  if (initial) {
    require_same_size("the initial flow", {initial.width, initial.height}, "the first frame", size);
    start.vectors = state.staging.input("the initial flow", as_floats<const float>(initial), 2);
  }
  const StagedFlowOutputs delivery(state.staging, outputs, size);

  state.depth.forget();
  const std::array frames =
      state.depth.reduce(first_frame, second_frame, DepthReducer::Curve::held);
  state.advance(frames[0]);
  if (!state.earlier->matches(*state.later)) state.last_flow = {};
  state.advance(frames[1]);
  state.deliver(delivery, FlowDirection::forward, start);
  call.finish();
}

bool FlowEstimator::next(const Image& frame, const FlowOutputs& outputs, FlowDirection direction) {
  State& state = outlive_fork(state_, state_->options);
  name_of(direction);
  Staging::Call call = state.staging.begin();
  const Frame staged = stage_frame(state.staging, "the frame", frame);
  const StagedFlowOutputs delivery(state.staging, outputs, size_of(frame));
  state.advance(state.depth.reduce(staged, DepthReducer::Curve::held));
  state.deliver(delivery, direction, {});
  call.finish();
  return state.earlier->matches(*state.later);
}

void FlowEstimator::reset() {
  outlive_fork(state_, state_->options).later->forget();
  state_->depth.forget();
}

Levels FlowEstimator::levels() {
  return outlive_fork(state_, state_->options).depth.curve().levels();
}

const std::vector<RoundEnergy>& FlowEstimator::energies() const { return state_->energies; }

}  // namespace cellular
