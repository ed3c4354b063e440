#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "cellular/stack_training.h"
#include "runtime/arguments.h"
#include "stack/stage_runner.h"

namespace cellular {

// The images that training works on.

/// Single channels in an executor's memory, in clips of consecutive frames. A still image is a clip
/// of one frame.
class ClipSet {
 public:
  using Clip = std::vector<Plane<const uint16_t>>;

  explicit ClipSet(Executor& executor) : executor_(&executor) {}

  const std::vector<Clip>& clips() const { return clips_; }
  Frames<uint16_t> frames_around(size_t clip, size_t frame, const StackWindow& window) const;

  /// Room for a frame, which is not yet part of any clip.
  Plane<uint16_t> allocate(Size size);
  /// `clip` may be the number of clips, to start one.
  void append(size_t clip, Plane<const uint16_t> frame);

  /// What a stage makes of it.
  ClipSet filtered(const StackStage& stage, const SampleRange& range) const;

 private:
  Executor* executor_;
  std::deque<Buffer> memory_;
  std::vector<Clip> clips_;
};

/// The clean and noisy images that a trainer was given, a channel at a time.
class Pairs {
 public:
  explicit Pairs(Executor& executor) : executor_(executor), clean_(executor), noisy_(executor) {}

  /// Of the copies of such a pair. Floats, and 16 bits whose levels are found, are stretched to all
  /// of 16 bits, so that each pair counts the same whatever the others are.
  static SampleRange range_for(const SampleFormat& format, size_t value_bytes);

  /// `follows` says that they are the next frame after the last pair. If this throws
  /// InvalidArgument, nothing was added.
  template <class T>
  void add(View<const T> clean, View<const T> noisy, const SampleFormat& format, bool follows);

  bool empty() const { return pixels_ == 0; }
  int64_t pixels() const { return pixels_; }
  const SampleRange& range() const { return range_; }
  const ClipSet& clean() const { return clean_; }
  const ClipSet& noisy() const { return noisy_; }

 private:
  Executor& executor_;
  ClipSet clean_;
  ClipSet noisy_;
  SampleRange range_{};
  std::optional<Levels> last_levels_;  ///< If they were found.
  int64_t pixels_ = 0;
  size_t last_channels_ = 0;  ///< The last pair is at the end of this many clips.
};

/// Throws InvalidArgument if a clean clip is much more like its noisy one at another place or time
/// that the filter will see. The filter would learn to copy that sample, and score well by it.
void require_aligned(Executor& executor, const Pairs& pairs, const StackWindow& window,
                     const StackTrainingOptions& options);

}  // namespace cellular
