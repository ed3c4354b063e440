#include <array>
#include <limits>
#include <utility>

#include "flow/stages.h"
#include "imaging/confidence.h"
#include "imaging/depth.h"
#include "imaging/formats.h"
#include "runtime/capability.h"

namespace cellular {
namespace {

constexpr int kLeastArrowSide = 16;
constexpr int kArrowsAcrossAndDown = 72;

/// Vectors as pairs of floats, which need no stricter alignment than a float's.
template <class Float, class Vector>
View<Float> as_floats(View<Vector> view) {
  return {reinterpret_cast<Float*>(view.data), view.width, view.height, view.pitch, view.memory};
}

// For a flow that was solved at full size, and for one that was enlarged.
constexpr Regression kRegressions[] = {
#include "flow/confidence_weights.inc"
};

Plane<const uint8_t> confidence_in(Workspace& workspace, const FlowJob& job, FoundFlow found) {
  const Plane<const uint8_t> grey = job.from.grey();
  const Regression& regression = kRegressions[found.at_half_size ? 1 : 0];
  if (std::exchange(found.at_half_size, false)) {
    const Plane<float> half = std::exchange(found.field, workspace.plane<float>(grid_of(grey, 2)));
    workspace.executor().launch(EnlargeField{half, found.field}, grid_of(grey, 2));
  }
  const auto planes = workspace.plane<uint8_t>(grid_of(grey, 1 + Regression::kCues));
  workspace.executor().launch(FindFlowCues{found, {grey, job.to.grey()}, planes}, grid_of(grey));
  weigh_cues(workspace, regression, planes);
  return planes;
}

/// The caller's outputs, as kernels see them.
class StagedFlowOutputs {
 public:
  /// Throws InvalidArgument.
  StagedFlowOutputs(Staging& staging, const FlowOutputs& outputs, Size size)
      : size_(size),
        vectors_(staging.output("the flow", as_floats<float>(outputs.flow), size, 2)),
        consistent_(staging.output("the consistency mask", outputs.consistent, size)),
        confidence_(staging.output("the confidence", outputs.confidence, size)),
        canvas_(stage_picture(staging, outputs.picture, size)),
        range_(outputs.picture_range != 0 ? outputs.picture_range
                                          : static_cast<float>(size.width + size.height) / 100),
        style_(outputs.style) {
    if (range_ != FlowOutputs::kFitRange)
      require_range("picture_range", range_, 0, std::numeric_limits<float>::max());
    name_of(style_);
  }

  bool wants_check() const { return consistent_ || confidence_; }
  bool wants_confidence() const { return static_cast<bool>(confidence_); }

  /// Arrows are drawn on `backdrop`.
  void write(Workspace& workspace, const FoundFlow& found,
             const Plane<const uint8_t>& backdrop) const {
    Executor& executor = workspace.executor();
    const Grid pixels{size_.width, size_.height};
    if (vectors_ || wants_check())
      executor.launch(DeliverFlow{found, vectors_, consistent_, confidence_}, pixels);
    if (!canvas_) return;

    FlowPicture picture{found, canvas_, range_, nullptr};
    if (range_ == FlowOutputs::kFitRange) {
      auto* const longest = workspace.filled<int32_t>(1);
      executor.launch(FindLongestMotion{found, longest},
                      runs_of(found.field, FindLongestMotion::kRun));
      picture.longest = longest;
    }
    if (style_ == FlowStyle::color) return executor.launch(DrawColours{picture}, pixels);
    // Odd, so that an arrow's middle is a pixel's.
    const int side = max((size_.width + size_.height) / kArrowsAcrossAndDown, kLeastArrowSide) | 1;
    executor.launch(DrawArrows{picture, backdrop, side}, pixels);
  }

 private:
  Size size_;
  Plane<float> vectors_;
  Plane<uint8_t> consistent_;
  Plane<uint8_t> confidence_;
  Canvas canvas_;
  float range_;
  FlowStyle style_;
};

}  // namespace

void FlowEngine::add_frame(const Frame& frame, const FlowEffort& effort) {
  std::swap(earlier_, later_);
  later_->build(frame, effort);
  if (!has_pair()) history_.flow = {};
}

FoundFlow FlowEngine::find(Workspace& workspace, const FlowJob& job) {
  workspace.rewind();
  published_workspace_.rewind();
  energies.clear();
  const Guess kept = std::exchange(history_.flow, {});
  if (!has_pair()) return {};
  Guess last = job.options.temporal ? kept : Guess{};
  last.direction = &job.from == earlier_.get() ? 1 : 0;

  FoundFlow found = job.options.effort.model == FlowModel::robust
                        ? search_robustly(workspace, job, last, history_)
                        : search_as_published(published_workspace_, job, energies);
  zero_unmatched(workspace, job, found);
  return found;
}

struct [[gnu::visibility("hidden")]] FlowEstimator::State
    : Configured<FlowOptions, kFlowTrial, FlowFeatures::kMargin> {
  using Configured::Configured;

  DepthReducer depth{*executor};
  FlowEngine engine{*executor};
  const Kinship* kinship = nullptr;  ///< Of the last pair.

  /// From the last two frames to the caller's outputs. If there is no pair, the flow is zero.
  void estimate(FlowDirection direction, const Guess& initial, const StagedFlowOutputs& outputs) {
    const int from = direction == FlowDirection::forward ? 0 : 1;
    const FlowJob job{options, engine.frame(from), engine.frame(1 - from), initial,
                      outputs.wants_check()};
    kinship = nullptr;
    FoundFlow found = engine.find(workspace, job);
    if (found.field && outputs.wants_confidence())
      found.confidence = confidence_in(workspace, job, found);
    outputs.write(workspace, found, (found.field ? job.from : engine.frame(1)).grey());
    kinship = found.kinship;
  }
};

CELLULAR_CONFIGURED_CAPABILITY(FlowEstimator, FlowOptions);

void FlowEstimator::compute(const Image& first, const Image& second, const FlowOutputs& outputs,
                            View<const FlowVector> initial) {
  State& state = usable(state_);
  const Size size = size_of(first);
  Staging::Call call = state.staging.begin();
  const std::array staged = stage_frames(state.staging, first, second);
  Guess start;
  if (initial) {
    require_same_size("the initial flow", {initial.width, initial.height}, "the first frame", size);
    start.vectors = state.staging.input("the initial flow", as_floats<const float>(initial), 2);
  }
  const StagedFlowOutputs delivery(state.staging, outputs, size);

  state.depth.forget();
  const std::array frames = state.depth.reduce(staged[0], staged[1], DepthReducer::Curve::held);
  for (const Frame& frame : frames) state.engine.add_frame(frame, state.options.effort);
  state.estimate(FlowDirection::forward, start, delivery);
  call.finish();
}

bool FlowEstimator::next(const Image& frame, const FlowOutputs& outputs, FlowDirection direction) {
  State& state = usable(state_);
  name_of(direction);
  Staging::Call call = state.staging.begin();
  const Frame staged = stage_frame(state.staging, "the frame", frame);
  const StagedFlowOutputs delivery(state.staging, outputs, size_of(frame));
  state.engine.add_frame(state.depth.reduce(staged, DepthReducer::Curve::held),
                         state.options.effort);
  state.estimate(direction, {}, delivery);
  call.finish();
  return state.engine.has_pair();
}

void FlowEstimator::reset() {
  usable(state_).engine.forget();
  state_->depth.forget();
}

bool FlowEstimator::is_cut() {
  const State& state = usable(state_);
  return state.kinship != nullptr && state.executor->download(state.kinship).is_cut();
}

Levels FlowEstimator::levels() { return usable(state_).depth.curve().levels(); }

const std::vector<RoundEnergy>& FlowEstimator::energies() const { return state_->engine.energies; }

}  // namespace cellular
