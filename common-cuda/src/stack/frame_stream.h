// Takes a video through stages whose windows reach into other frames.
#pragma once

#include <deque>

#include "stack/channels.h"
#include "stack/stage_runner.h"

namespace cellular {

/// Each stage has a ring of its latest input frames, so no frame is filtered twice.
class FrameStream {
 public:
  FrameStream(Executor& executor, std::deque<StageRunner>& stages, int latency)
      : workspace_(executor), stages_(stages), latency_(latency) {}

  const ChannelLayout& layout() const { return layout_; }
  /// The frames that were pushed and not yet popped: `latency` at most, before a push.
  int waiting() const { return static_cast<int>(arrived_[0] - arrived_[stages_.size()]); }

  /// Throws InvalidArgument if the stream has another layout, or has ended. Returns the frame's
  /// channels.
  template <class T>
  ChannelPlanes<T> push(Plane<const T> input, const ChannelLayout& layout) {
    if (has_ended_) reject("the stream is partly drained; drain the rest, or reset it");
    if (arrived_[0] > 0) {
      const char* const advice = "; drain or reset the stream first";
      if (layout.size() != layout_.size()) {
        reject("input is ", layout.size(), " but the frames before it are ", layout_.size(),
               advice);
      }
      if (layout != layout_) reject("input's format is not that of the frames before it", advice);
    }
    layout_ = layout;
    const Rings<T> rings(*this);
    ChannelPlanes<T> planes{};
    for (int c = 0; c < layout.count(); ++c) planes[c] = rings.at(0, c, arrived_[0]);
    layout.split(workspace_.executor(), input, planes);
    ++arrived_[0];
    return planes;
  }

  /// Says that the last frame has been pushed.
  void end() { has_ended_ = true; }

  /// Needs more than `latency` frames waiting, or one if the stream has ended. `levels` are
  /// those that were found, if any.
  template <class T>
  void pop(Plane<T> output, const std::optional<Levels>& levels) {
    const Rings<T> rings(*this);
    const int64_t frame = arrived_[stages_.size()];
    advance(rings, stages_.size() - 1, levels);
    ChannelPlanes<const T> planes{};
    for (int c = 0; c < layout_.count(); ++c) {
      planes[c] = rings.at(layout_.is_filtered(c) ? stages_.size() : 0, c, frame);
    }
    layout_.merge(workspace_.executor(), planes, output);
  }

  void reset() {
    arrived_.fill(0);
    has_ended_ = false;
  }

 private:
  /// The stream's planes, which the workspace gives back with their contents each time.
  template <class T>
  class Rings {
   public:
    explicit Rings(FrameStream& stream) {
      const ChannelLayout& layout = stream.layout_;
      stream.workspace_.rewind();
      for (size_t stage = 0; stage <= stream.stages_.size(); ++stage) {
        depths_[stage] = 1;
        if (stage < stream.stages_.size()) {
          // The first ring also delays the channels that are not filtered.
          const StackWindow& window = stream.stages_[stage].window();
          depths_[stage] +=
              frames_before(window) + (stage == 0 ? stream.latency_ : frames_after(window));
        }
        for (int c = 0; c < layout.count(); ++c) {
          if (stage > 0 && !layout.is_filtered(c)) continue;
          planes_[stage][c] = layout.make_plane<T>(stream.workspace_, c, depths_[stage]);
        }
      }
    }

    /// One channel of a stage's input. The stage after the last has the result.
    Plane<T> at(size_t stage, int channel, int64_t frame) const {
      return planes_[stage][channel].layer(static_cast<int>(frame % depths_[stage]));
    }

   private:
    std::array<std::array<Plane<T>, kMaxStackChannels>, kMaxStackStages + 1> planes_;
    std::array<int, kMaxStackStages + 1> depths_{};
  };

  // Makes a stage's next output frame, after the inputs that it still lacks.
  template <class T>
  void advance(const Rings<T>& rings, size_t stage, const std::optional<Levels>& levels) {
    const StackWindow& window = stages_[stage].window();
    const int64_t frame = arrived_[stage + 1];
    const int64_t last = std::min(frame + frames_after(window), arrived_[0] - 1);
    while (arrived_[stage] <= last) advance(rings, stage - 1, levels);
    for (int c = 0; c < layout_.count(); ++c) {
      if (!layout_.is_filtered(c)) continue;
      const auto plane_at = [&](int i) { return rings.at(stage, c, clamp(frame + i, 0, last)); };
      stages_[stage].run(Frames<T>(window, plane_at), rings.at(stage + 1, c, frame),
                         layout_.range(c, levels));
    }
    ++arrived_[stage + 1];
  }

  Workspace workspace_;
  std::deque<StageRunner>& stages_;
  int latency_;
  ChannelLayout layout_;
  /// How many frames each stage has been given, and then how many the last has made.
  std::array<int64_t, kMaxStackStages + 1> arrived_{};
  bool has_ended_ = false;
};

}  // namespace cellular
