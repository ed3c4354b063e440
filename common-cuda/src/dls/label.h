// Labels lie on a line, as an int16_t, or in the plane, as a Label.
#pragma once

#include "runtime/portable.h"

namespace cellular {

struct alignas(4) Label {
  int16_t u;
  int16_t v;

  static CELLULAR_INLINE Label saturated(int u, int v) {
    return {static_cast<int16_t>(clamp(u, INT16_MIN, INT16_MAX)),
            static_cast<int16_t>(clamp(v, INT16_MIN, INT16_MAX))};
  }

  CELLULAR_INLINE bool operator==(const Label& other) const { return u == other.u && v == other.v; }
};

CELLULAR_INLINE int distance(Label a, Label b) { return abs(a.u - b.u) + abs(a.v - b.v); }

template <class L>
inline constexpr bool kInPlane = std::is_same_v<L, Label>;

}  // namespace cellular
