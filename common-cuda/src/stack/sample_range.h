// What an image's values mean: their order, their range, and a gate in their terms.
#pragma once

#include <bit>
#include <cfloat>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "cellular/image.h"
#include "runtime/portable.h"

namespace cellular {

// Filters only compare values. A float is compared by its key: an integer that rises with it, and
// that puts each NaN beyond the infinity of its sign. Any other value is its own key.

template <class T>
using KeyOf = std::conditional_t<std::is_same_v<T, float>, uint32_t, T>;

inline constexpr uint32_t kFloatSign = 0x80000000;
inline constexpr uint32_t kLowestFiniteKey = 0x00800000;
inline constexpr uint32_t kHighestFiniteKey = ~kLowestFiniteKey;

CELLULAR_INLINE uint32_t key_of_float_bits(uint32_t bits) {
  return bits >= kFloatSign ? ~bits : bits | kFloatSign;
}

/// Of the nearest finite value of T. For the host.
template <class T>
uint32_t key_of_level(double level) {
  if constexpr (std::is_same_v<T, float>) {
    const auto finite = static_cast<float>(clamp<double>(level, -FLT_MAX, FLT_MAX));
    return key_of_float_bits(std::bit_cast<uint32_t>(finite));
  } else {
    return static_cast<uint32_t>(clamp<double>(level, 0, static_cast<T>(~0U)));
  }
}

/// The reverse.
template <class T>
double level_of_key(uint32_t key) {
  if constexpr (std::is_same_v<T, float>) {
    key = clamp(key, kLowestFiniteKey, kHighestFiniteKey);
    return std::bit_cast<float>(key >= kFloatSign ? key - kFloatSign : ~key);
  } else {
    return key;
  }
}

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

// A gate for values of a particular depth, as both the kernels and the trainer use it.

struct StackGate;

/// A pixel keeps its value if it would move by `within` or less, or if its key is one of the `kept`
/// from `first_kept` on.
struct GateLimits {
  std::uint32_t within = 0;
  std::uint32_t first_kept = 0;
  std::uint32_t kept = 0;
  float float_within = 0;  ///< Stands for `within` where the values are floats.

  static GateLimits of(const StackGate& gate, const SampleRange& range);
};

}  // namespace cellular
