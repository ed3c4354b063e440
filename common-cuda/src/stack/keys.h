// Filters only compare values. A float is compared by its key: an integer that rises with it, and
// that puts each NaN beyond the infinity of its sign. Any other value is its own key.
#pragma once

#include <bit>
#include <cfloat>
#include <cstring>

#include "runtime/portable.h"

namespace cellular {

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

}  // namespace cellular
