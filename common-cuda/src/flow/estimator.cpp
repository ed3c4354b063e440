#include <array>
#include <limits>
#include <utility>

#include "flow/stages.h"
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

/// The caller's outputs, as kernels see them.
class StagedFlowOutputs {
 public:
  /// Throws InvalidArgument.
  StagedFlowOutputs(Staging& staging, const FlowOutputs& outputs, Size size)
      : size_(size),
        vectors_(staging.output("the flow", as_floats<float>(outputs.flow), size, 2)),
        consistent_(staging.output("the consistency mask", outputs.consistent, size)),
        canvas_(stage_picture(staging, outputs.picture, size)),
        range_(outputs.picture_range != 0 ? outputs.picture_range
                                          : static_cast<float>(size.width + size.height) / 100),
        style_(outputs.style) {
    if (range_ != FlowOutputs::kFitRange)
      require_range("picture_range", range_, 0, std::numeric_limits<float>::max());
    name_of(style_);
  }

  bool wants_check() const { return static_cast<bool>(consistent_); }

  /// Arrows are drawn on `backdrop`.
  void write(Workspace& workspace, const FoundFlow& found,
             const Plane<const uint8_t>& backdrop) const {
    Executor& executor = workspace.executor();
    const Grid pixels{size_.width, size_.height};
    if (vectors_ || consistent_) executor.launch(DeliverFlow{found, vectors_, consistent_}, pixels);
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
  Canvas canvas_;
  float range_;
  FlowStyle style_;
};

}  // namespace

struct [[gnu::visibility("hidden")]] FlowEstimator::State
    : Configured<FlowOptions, kFlowTrial, FlowFeatures::kMargin> {
  using Configured::Configured;

  Workspace published_workspace{*executor};
  DepthReducer depth{*executor};
  std::unique_ptr<FramePyramid> earlier = std::make_unique<FramePyramid>(*executor);
  std::unique_ptr<FramePyramid> later = std::make_unique<FramePyramid>(*executor);
  std::vector<RoundEnergy> energies;

  FlowHistory history{*executor};

  void add_frame(const Frame& frame) {
    std::swap(earlier, later);
    later->build(frame, options.effort);
  }

  /// From the two pyramids to the caller's outputs. If there is no pair, the flow is zero.
  void estimate(FlowDirection direction, const Guess& initial, const StagedFlowOutputs& outputs) {
    workspace.rewind();
    published_workspace.rewind();
    energies.clear();
    const Guess kept = std::exchange(history.flow, {});
    if (!earlier->matches(*later)) return outputs.write(workspace, {}, later->grey());

    const bool forward = direction == FlowDirection::forward;
    const FlowJob job{options, forward ? *earlier : *later, forward ? *later : *earlier, initial,
                      outputs.wants_check()};
    Guess last = options.temporal ? kept : Guess{};
    last.direction = forward ? 1 : 0;

    FoundFlow found = options.effort.model == FlowModel::robust
                          ? search_robustly(workspace, job, last, history)
                          : search_as_published(published_workspace, job, energies);
    zero_unmatched(workspace, job, found);
    outputs.write(workspace, found, job.from.grey());
  }
};

CELLULAR_CONFIGURED_CAPABILITY(FlowEstimator, FlowOptions);

void FlowEstimator::compute(const Image& first, const Image& second, const FlowOutputs& outputs,
                            View<const FlowVector> initial) {
  State& state = usable(state_);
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
  state.add_frame(frames[0]);
  if (!state.earlier->matches(*state.later)) state.history.flow = {};
  state.add_frame(frames[1]);
  state.estimate(FlowDirection::forward, start, delivery);
  call.finish();
}

bool FlowEstimator::next(const Image& frame, const FlowOutputs& outputs, FlowDirection direction) {
  State& state = usable(state_);
  name_of(direction);
  Staging::Call call = state.staging.begin();
  const Frame staged = stage_frame(state.staging, "the frame", frame);
  const StagedFlowOutputs delivery(state.staging, outputs, size_of(frame));
  state.add_frame(state.depth.reduce(staged, DepthReducer::Curve::held));
  state.estimate(direction, {}, delivery);
  call.finish();
  return state.earlier->matches(*state.later);
}

void FlowEstimator::reset() {
  usable(state_).later->forget();
  state_->depth.forget();
}

Levels FlowEstimator::levels() { return usable(state_).depth.curve().levels(); }

const std::vector<RoundEnergy>& FlowEstimator::energies() const { return state_->energies; }

}  // namespace cellular
