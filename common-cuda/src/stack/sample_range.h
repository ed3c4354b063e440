#pragma once

#include <cstddef>

#include "cellular/image.h"

namespace cellular {

struct SampleFormat;

/// What a format's values mean.
struct SampleRange {
  double black;
  double white;
  double highest;
  double step;  ///< Between neighbouring values; 0 for floats.
  double lowest = 0;

  /// As the format tells it, for a view whose type has `bits` bits. With no depth that is all of
  /// them, or 0 to 1 for floats. Throws InvalidArgument if any of `format` is wrong.
  static SampleRange of(const SampleFormat& format, int bits);
  /// For levels that were found.
  static SampleRange between(Levels levels, int bits);

  double span() const { return highest - lowest; }
  /// The size of 1/255 of the range.
  double level() const { return span() / 255; }

  bool operator==(const SampleRange&) const = default;
};

/// Whether the levels in use are to be found from the image.
bool leaves_levels_open(const SampleFormat& format, std::size_t value_bytes);

/// Throws InvalidArgument unless they are equal.
void require_same_range(const char* name, const SampleRange& range, const SampleRange& first);

/// Throws InvalidArgument for packed pairs, which only a denoiser takes.
void require_whole_pixels(const SampleFormat& format);

}  // namespace cellular
