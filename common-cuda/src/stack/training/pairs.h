#pragma once

#include <optional>

#include "stack/training/footage.h"

namespace cellular {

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
  const Footage& clean() const { return clean_; }
  const Footage& noisy() const { return noisy_; }

 private:
  Executor& executor_;
  Footage clean_;
  Footage noisy_;
  SampleRange range_{};
  std::optional<Levels> last_levels_;  ///< If they were found.
  int64_t pixels_ = 0;
  size_t last_channels_ = 0;  ///< The last pair is at the end of this many clips.
};

}  // namespace cellular
