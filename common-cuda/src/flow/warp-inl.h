#pragma once

#include "flow/floats-inl.h"
#include "flow/relaxation.h"

namespace cellular::LANE_LAYER {

inline constexpr float kMostGain = 4;

LANE_FN void run(const FitContrast& k, Team team, FitContrast::Scratch& scratch) {
  const Plane<const float> field = k.field.layer(2 * team.layer);
  const int step = ceil_div(max(field.width, field.height), FitContrast::kSamples);
  const auto contrast = [&](int frame, int x, int y) {
    const Plane<const uint8_t>& luma = k.frames[frame].channels;
    return abs(get(luma.row(y) + x + 1) - get(luma.row(y) + x - 1)) +
           abs(get(luma.clamped_row(y + 1) + x) - get(luma.clamped_row(y - 1) + x));
  };
  team.items(2, [&](int i) { put(&scratch.contrast[i], 1); });
  team.items(ceil_div(field.height, step), [&](int row) {
    const int y = row * step;
    Array<int32_t, 2> sums{0, 0};
    for (int x = 0; x < field.width; x += step) {
      const float to_x = get(field.row(y) + x) + static_cast<float>(x) + 0.5F;
      const float to_y = get(field.layer(1).row(y) + x) + static_cast<float>(y) + 0.5F;
      if (!(to_x >= 0 && to_x < static_cast<float>(field.width) && to_y >= 0 &&
            to_y < static_cast<float>(field.height)))
        continue;
      sums[0] += contrast(team.layer, x, y);
      sums[1] += contrast(1 - team.layer, static_cast<int>(to_x), static_cast<int>(to_y));
    }
    for (int i = 0; i < 2; ++i) team_add(&scratch.contrast[i], sums[i]);
  });
  team.items(1, [&](int /*only*/) {
    const float gain = static_cast<float>(get(&scratch.contrast[0])) /
                       static_cast<float>(get(&scratch.contrast[1]));
    put(k.gains + team.layer, clamp(gain, 1 / kMostGain, kMostGain));
  });
}
CELLULAR_KERNEL(FitContrast);

/// The depth of the cubic's negative lobes. It is a little sharper than Catmull-Rom's 0.5. The
/// inner taps are chosen so that a ramp still comes out exact.
inline constexpr float kLobe = 0.68F;
/// Horizontal positions and taps are in 1/64, so that one dot product of bytes filters a row.
inline constexpr int kTapUnit = 64;

LANE_FN Ints cubic_taps(Ints fraction) {
  const Floats t = convert<float>(fraction) * (1.F / kTapUnit);
  const Floats lobes = t * (1.F - t) * (kLobe * kTapUnit);
  const Ints first = convert<int32_t>(lobes * (1.F - t) + 0.5F);
  const Ints last = convert<int32_t>(lobes * t + 0.5F);
  const Ints third = fraction - first + last + last;
  const Ints second = kTapUnit + first + last - third;
  return ((0 - first) & 255) | (second << 8) | (third << 16) | ((0 - last) << 24);
}

LANE_FN void run(const WarpFrames& k, Strip<float> at) {
  const Plane<const uint8_t>& other = k.frames[1 - at.layer].channels;
  const Plane<const float> field = k.field.layer(2 * at.layer);
  const auto pitch = static_cast<int32_t>(other.pitch);
  const Floats x = clamp(convert<float>(at.columns()) + at.load_exact(field), 0, other.width - 1);
  const Floats y = clamp(at.load_exact(field.layer(1)) + at.y, 0, other.height - 1);

  const Ints column = convert<int32_t>(x * kTapUnit + 0.5F);
  const Ints taps = cubic_taps(column & (kTapUnit - 1));
  const Ints row = convert<int32_t>(y);
  const Ints start = row * pitch;
  const auto across = [&](Ints row_start) {
    return convert<float>(dot4(gather4(other.data - 1, row_start + (column >> 6)), taps));
  };
  const int32_t last_start = (other.height - 1) * pitch;

  const Floats t = y - convert<float>(row);
  const Floats lobes = t * (1.F - t) * kLobe;
  const Floats last = lobes * t;
  const Floats first = lobes - last;
  const Floats third = t - first + 2.F * last;
  const Floats second = 1.F + lobes - third;
  const Floats moved =
      (across(start) * second + across(min(start + pitch, last_start)) * third -
       across(max(start - pitch, 0)) * first - across(min(start + 2 * pitch, last_start)) * last) *
      (get(k.gains + at.layer) / kTapUnit);

  const Floats own = convert<float>(at.load(k.frames[at.layer].channels));
  at.store(k.warped.layer(2 * at.layer), (moved + own) * 0.5F, 2);
  at.store(k.warped.layer(2 * at.layer + 1), moved - own, 1);
}
CELLULAR_KERNEL(WarpFrames);

}  // namespace cellular::LANE_LAYER
