// The images that training works on.
#pragma once

#include <deque>
#include <vector>

#include "runtime/arguments.h"
#include "runtime/workspace.h"
#include "stack/frames.h"

namespace cellular {

/// Single channels in an executor's memory, in clips of consecutive frames. A still image is a clip
/// of one frame.
class Footage {
 public:
  using Clip = std::vector<Plane<const uint16_t>>;

  explicit Footage(Executor& executor) : executor_(&executor) {}

  const std::vector<Clip>& clips() const { return clips_; }
  Frames<uint16_t> frames_around(size_t clip, size_t frame, const StackWindow& window) const;

  /// Room for a frame, which is not yet part of any clip.
  Plane<uint16_t> allocate(Size size);
  /// `clip` may be the number of clips, to start one.
  void append(size_t clip, Plane<const uint16_t> frame);

  /// What a stage makes of it.
  Footage filtered(const StackStage& stage, const SampleRange& range) const;

 private:
  Executor* executor_;
  std::deque<Buffer> memory_;
  std::vector<Clip> clips_;
};

}  // namespace cellular
