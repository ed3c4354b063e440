// A gate for values of a particular depth, as both the kernels and the trainer use it.
#pragma once

namespace cellular {

struct SampleFormat;
struct StackGate;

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

/// A pixel keeps its value if it would move by `within` or less, or if it is one of the `kept`
/// values from `first_kept` on.
struct GateLimits {
  int within = 0;
  int first_kept = 0;
  int kept = 0;

  static GateLimits of(const StackGate& gate, const SampleRange& range);
};

}  // namespace cellular
