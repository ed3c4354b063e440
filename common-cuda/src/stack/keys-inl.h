#pragma once

#include "runtime/lanes/lanes.h"
#include "stack/keys.h"

namespace cellular::LANE_LAYER {

template <class T, int N>
LANE_FN Vec<KeyOf<T>, N> keys_of(Vec<T, N> values) {
  if constexpr (std::is_same_v<T, float>) {
    return as<uint32_t>(values) ^ (as<uint32_t>(as<int32_t>(values) >> 31) | kFloatSign);
  } else {
    return values;
  }
}

template <class T, int N>
LANE_FN Vec<T, N> values_of(Vec<KeyOf<T>, N> keys) {
  if constexpr (std::is_same_v<T, float>) {
    return as<float>(keys ^ (as<uint32_t>(as<int32_t>(~keys) >> 31) | kFloatSign));
  } else {
    return keys;
  }
}

}  // namespace cellular::LANE_LAYER
