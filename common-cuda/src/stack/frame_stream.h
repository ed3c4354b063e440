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
  ChannelPlanes<T> push(Plane<const T> input, const ChannelLayout& layout);
  /// Says that the last frame has been pushed.
  void end() { has_ended_ = true; }
  /// Needs more than `latency` frames waiting, or one if the stream has ended. `levels` are
  /// those that were found, if any.
  template <class T>
  void pop(Plane<T> output, const std::optional<Levels>& levels);

  void reset();

 private:
  template <class T>
  class Rings;

  template <class T>
  void advance(const Rings<T>& rings, size_t stage, const std::optional<Levels>& levels);

  Workspace workspace_;
  std::deque<StageRunner>& stages_;
  int latency_;
  ChannelLayout layout_;
  /// How many frames each stage has been given, and then how many the last has made.
  std::array<int64_t, kMaxStackStages + 1> arrived_{};
  bool has_ended_ = false;
};

}  // namespace cellular
