#pragma once

namespace cellular {

struct SampleFormat;

/// What a format's values mean.
struct SampleRange {
  int black;
  int white;
  int highest;
  int step;  ///< Between neighbouring values.

  /// For a view whose type has `bits` bits. Throws InvalidArgument if any of `format` is wrong.
  static SampleRange of(const SampleFormat& format, int bits);

  /// The size of 1/255 of the range.
  double level() const { return highest / 255.0; }

  bool operator==(const SampleRange&) const = default;
};

/// Throws InvalidArgument unless they are equal.
void require_same_range(const char* name, const SampleRange& range, const SampleRange& first);

/// Throws InvalidArgument for packed pairs, which only a denoiser takes.
void require_whole_pixels(const SampleFormat& format);

}  // namespace cellular
