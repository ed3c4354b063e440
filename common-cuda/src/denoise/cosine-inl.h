// The discrete cosine transform of a block, in Loeffler's factorisation. A lane is a block.
#pragma once

#include "denoise/blocks.h"
#include "flow/floats-inl.h"

namespace cellular::LANE_LAYER {

using Line = Array<Floats, kBlockSide>;
using Block = Array<Line, kBlockSide>;

inline constexpr float kRootOfTwo = 1.41421356F;

/// Turns by an angle. Each is its own inverse, apart from the scale.
LANE_FN Array<Floats, 2> reflected(Floats a, Floats b, float cosine, float sine) {
  return {a * cosine + b * sine, a * sine - b * cosine};
}
LANE_FN Array<Floats, 2> by_sixteenth(Floats a, Floats b) {
  return reflected(a, b, 0.19509032F, 0.98078528F);
}
LANE_FN Array<Floats, 2> by_eighth(Floats a, Floats b) {
  return reflected(a, b, 1.30656296F, 0.54119610F);
}
LANE_FN Array<Floats, 2> by_three_sixteenths(Floats a, Floats b) {
  return reflected(a, b, 0.55557023F, 0.83146961F);
}

/// It is orthogonal, and makes a line sqrt(8) times as long.
LANE_FN Line cosines_of(const Line& x) {
  const Array<Floats, 4> sums{x[0] + x[7], x[1] + x[6], x[2] + x[5], x[3] + x[4]};
  const Floats ends = sums[0] + sums[3];
  const Floats middle = sums[1] + sums[2];
  const auto even = by_eighth(sums[0] - sums[3], sums[1] - sums[2]);
  const auto outer = by_three_sixteenths(x[0] - x[7], x[3] - x[4]);
  const auto inner = by_sixteenth(x[1] - x[6], x[2] - x[5]);
  const Floats p = outer[1] + inner[0];
  const Floats q = outer[0] + inner[1];
  return {ends + middle, p + q,
          even[0],       (outer[1] - inner[0]) * kRootOfTwo,
          ends - middle, (outer[0] - inner[1]) * kRootOfTwo,
          even[1],       p - q};
}

/// The transpose of that.
LANE_FN Line values_of(const Line& c) {
  const Floats ends = c[0] + c[4];
  const Floats middle = c[0] - c[4];
  const auto even = by_eighth(c[2], c[6]);
  const Array<Floats, 4> sums{ends + even[0], middle + even[1], middle - even[1], ends - even[0]};
  const Floats p = c[1] + c[7];
  const Floats q = c[1] - c[7];
  const Floats third = c[3] * kRootOfTwo;
  const Floats fifth = c[5] * kRootOfTwo;
  const auto outer = by_three_sixteenths(q + fifth, p + third);
  const auto inner = by_sixteenth(p - third, q - fifth);
  return {sums[0] + outer[0], sums[1] + inner[0], sums[2] + inner[1], sums[3] + outer[1],
          sums[3] - outer[1], sums[2] - inner[1], sums[1] - inner[0], sums[0] - outer[0]};
}

/// Of the block that `value(x, y)` gives, as [across][down]. They are 8 times the orthonormal ones.
template <class F>
LANE_FN void find_cosines(Block& cosines, const F& value) {
  LANE_UNROLL for (int y = 0; y < kBlockSide; ++y) {
    Line line;
    LANE_UNROLL for (int x = 0; x < kBlockSide; ++x) line[x] = value(x, y);
    line = cosines_of(line);
    LANE_UNROLL for (int u = 0; u < kBlockSide; ++u) cosines[u][y] = line[u];
  }
  LANE_UNROLL for (int u = 0; u < kBlockSide; ++u) cosines[u] = cosines_of(cosines[u]);
}

}  // namespace cellular::LANE_LAYER
