#pragma once

#include "stack/training/footage.h"

namespace cellular {

/// The clean and noisy images that a trainer was given, a channel at a time.
class Pairs {
 public:
  explicit Pairs(Executor& executor) : executor_(executor), clean_(executor), noisy_(executor) {}

  /// `follows` says that they are the next frame after the last pair. If this throws
  /// InvalidArgument, nothing was added.
  template <class T>
  void add(View<const T> clean, View<const T> noisy, const SampleFormat& format, bool follows);

  bool empty() const { return pixels_ == 0; }
  int64_t pixels() const { return pixels_; }
  const SampleRange& range() const { return range_; }
  const Footage& clean() const { return clean_; }
  const Footage& noisy() const { return noisy_; }

 private:
  Executor& executor_;
  Footage clean_;
  Footage noisy_;
  SampleRange range_{};
  int64_t pixels_ = 0;
  size_t last_channels_ = 0;  ///< The last pair is at the end of this many clips.
};

}  // namespace cellular
