#include "cellular/interpolation.h"

#include <optional>
#include <utility>

#include "flow/interpolation.h"
#include "flow/stages.h"
#include "imaging/depth.h"
#include "imaging/formats.h"
#include "imaging/pyramid.h"
#include "runtime/capability.h"

namespace cellular {
namespace {

/// A copy of a frame.
struct KeptFrame {
  explicit KeptFrame(Executor& executor) : memory(executor, ChannelCopy::kMargin) {}

  Workspace memory;
  std::vector<ChannelCopy> channels;
};

}  // namespace

struct [[gnu::visibility("hidden")]] FrameInterpolator::State
    : Configured<InterpolationOptions, kInterpolationTrial, FlowFeatures::kMargin> {
  using Configured::Configured;

  DepthReducer depth{*executor};
  FlowEngine engine{*executor};
  std::array<KeptFrame, 2> kept{KeptFrame(*executor), KeptFrame(*executor)};
  int later = 0;
  std::optional<Image> shape;  ///< The last frame's format and size.
  std::optional<FoundFlow> found;
  /// The last pair's flow from its later frame, if that was found.
  Plane<float> backward;
  Workspace backward_memory{*executor, kFieldMargin};
  Plane<const float> acceleration;
  Workspace scratch{*executor, FlowFeatures::kMargin};

  void add(const Image& image, const Frame& frame, const Frame& reduced) {
    const std::optional<Image> last = std::exchange(shape, {});
    if (!last || last->format != image.format) engine.forget();
    keep_backward_flow();
    later = 1 - later;
    kept[later].memory.rewind();
    kept[later].channels.clear();
    for (const Channel& channel : channels_of(frame))
      kept[later].channels.push_back(unpacked(kept[later].memory, channel));
    engine.add_frame(reduced, options.effort);
    shape = image;
  }

  void keep_backward_flow() {
    backward = {};
    if (const std::optional<FoundFlow> last = std::exchange(found, {})) {
      backward_memory.rewind();
      backward = backward_memory.plane<float>(grid_of(last->field, 2));
      executor->launch(MedianOfField{last->field.layer(2), backward}, grid_of(backward, 2));
    }
  }

  Plane<float> halved(const Plane<float>& field, int layers) {
    const Grid grid{side_at(field.width, 1), side_at(field.height, 1), layers};
    const auto half = workspace.plane<float>(grid);
    executor->launch(HalveField{field, half}, grid);
    return half;
  }

  // Blurred, since it is the difference of two flows with noise.
  Plane<const float> find_acceleration(const Plane<float>& forward) {
    const Grid grid = grid_of(forward, 2);
    const auto sharp = workspace.plane<float>(grid);
    executor->launch(FindAcceleration{forward, backward, sharp}, grid);
    const Plane<float> half = halved(sharp, 2);
    executor->launch(EnlargeField{halved(half, 2), half}, grid_of(half, 2));
    executor->launch(EnlargeField{half, sharp}, grid);
    return sharp;
  }

  /// At half size.
  const FoundFlow& flow() {
    if (found) return *found;
    const FlowOptions settings{.effort = options.effort};
    FoundFlow flow =
        engine.find(workspace, {settings, engine.frame(0), engine.frame(1), {}, false, true});
    if (!flow.at_half_size) flow.field = halved(flow.field, 2 * kBothWays);
    acceleration = backward ? find_acceleration(flow.field) : Plane<float>{};
    return found.emplace(flow);
  }

  Guesses guess(float time) {
    const FlowingPair pair{{engine.frame(0).grey(1), engine.frame(1).grey(1)}, flow().field, time};
    const auto layers = [&](int count) { return grid_of(pair.field, count); };
    const auto claims = scratch.plane<int64_t>(layers(kBothWays));
    const auto trials = scratch.plane<uint8_t>(layers(3 * Guesses::kCount));
    const Guesses guesses{scratch.plane<float>(layers(2 * Guesses::kNoMotion)),
                          scratch.plane<float>(layers(2 * Guesses::kCount))};
    executor->fill(claims.data, CarryFlow::kUnclaimed & 0xFF,
                   kBothWays * claims.layer_pitch * sizeof(int64_t));
    executor->launch(CarryFlow{pair, claims}, layers(kBothWays));
    const auto raw = scratch.plane<float>(layers(2 * Guesses::kNoMotion));
    executor->launch(GuessMotions{pair, claims, raw}, layers(kBothWays));
    executor->launch(MedianOfField{raw, guesses.motions}, layers(2 * Guesses::kNoMotion));
    executor->launch(TryGuesses{pair, guesses.motions, trials}, layers(Guesses::kCount));
    executor->launch(WeighGuesses{trials, time, flow().kinship, guesses.weights},
                     layers(Guesses::kCount));
    return guesses;
  }

  void draw(double time, const Frame& result) {
    scratch.rewind();
    const auto when = static_cast<float>(engine.has_pair() ? time : 1);
    const bool is_between = when > 0 && when < 1;
    const Guesses guesses = is_between ? guess(when) : Guesses{};
    const std::vector<Channel> channels = channels_of(result);
    for (size_t i = 0; i < channels.size(); ++i) {
      const Channel& channel = channels[i];
      ChannelCopy values = kept[when > 0 ? later : 1 - later].channels[i];
      if (is_between) {
        const auto scale = [&](int shift) { return 2 >> (i > 0 ? shift : 0); };
        values = room_for(scratch, channel);
        executor->launch(BlendGuesses{{kept[1 - later].channels[i], kept[later].channels[i]},
                                      guesses,
                                      acceleration,
                                      when,
                                      {scale(result.chroma_shift_x), scale(result.chroma_shift_y)},
                                      values},
                         grid_of(channel.first));
      }
      executor->launch(PackChannel{values, channel}, runs_of(channel.first, UnpackChannel::kRun));
    }
  }
};

CELLULAR_CONFIGURED_CAPABILITY(FrameInterpolator, InterpolationOptions);

void FrameInterpolator::compute(const Image& first, const Image& second, double time,
                                const FrameBuffer& result) {
  require_range("time", time, 0, 1);
  State& state = usable(state_);
  Staging::Call call = state.staging.begin();
  const std::array frames = stage_frames(state.staging, first, second);
  const Frame target = stage_result(state.staging, first, result);
  state.depth.forget();
  const std::array reduced = state.depth.reduce(frames[0], frames[1], DepthReducer::Curve::held);
  state.found.reset();
  state.add(first, frames[0], reduced[0]);
  state.add(second, frames[1], reduced[1]);
  state.draw(time, target);
  call.finish();
}

bool FrameInterpolator::next(const Image& frame) {
  State& state = usable(state_);
  Staging::Call call = state.staging.begin();
  const Frame staged = stage_frame(state.staging, "the frame", frame);
  state.add(frame, staged, state.depth.reduce(staged, DepthReducer::Curve::held));
  call.finish();
  return state.engine.has_pair();
}

void FrameInterpolator::draw(double time, const FrameBuffer& result) {
  require_range("time", time, 0, 1);
  State& state = usable(state_);
  if (!state.shape) reject("there is no frame to draw from yet");
  Staging::Call call = state.staging.begin();
  state.draw(time, stage_result(state.staging, *state.shape, result));
  call.finish();
}

bool FrameInterpolator::is_cut() {
  State& state = usable(state_);
  if (!state.shape || !state.engine.has_pair()) return false;
  Staging::Call call = state.staging.begin();
  const bool is_cut = state.executor->download(state.flow().kinship).is_cut();
  call.finish();
  return is_cut;
}

void FrameInterpolator::reset() {
  usable(state_).shape.reset();
  state_->depth.forget();
}

}  // namespace cellular
