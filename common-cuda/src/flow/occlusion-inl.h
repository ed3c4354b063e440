#pragma once

#include "flow/floats-inl.h"
#include "flow/occlusion.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const CheckBothWays& k, Strip<float> at) {
  const Plane<const float> own = k.field.layer(2 * at.layer);
  const Plane<const float> other = k.field.layer(2 - 2 * at.layer);
  const Floats u = at.load_exact(own);
  const Floats v = at.load_exact(own.layer(1));
  const Floats x = convert<float>(at.columns()) + u + 0.5F;
  const Floats y = v + (static_cast<float>(at.y) + 0.5F);
  const Floats seen_x = clamp(x, 0, static_cast<float>(own.width) - 0.25F);
  const Floats seen_y = clamp(y, 0, static_cast<float>(own.height) - 0.25F);
  const Ints index =
      convert<int32_t>(seen_y) * static_cast<int32_t>(own.pitch) + convert<int32_t>(seen_x);

  const Floats miss =
      abs(u + gather(other.data, index)) + abs(v + gather(other.layer(1).data, index));
  const auto failed = (miss > k.tolerance + k.relative_tolerance * (abs(u) + abs(v))) |
                      (seen_x != x) | (seen_y != y);
  at.store(k.failed.layer(at.layer), keep(failed, Ints(1)), 1);
}
CELLULAR_KERNEL(CheckBothWays);

/// The kernel of the mean shift starts this share of the frame's width plus height wide, and
/// narrows.
inline constexpr float kFirstBandwidth = 0.0125F;
inline constexpr float kNarrowing = 0.67F;
inline constexpr int kShiftSteps = 3;

LANE_FN void run(const FindBackgroundMotion& k, Team team, FindBackgroundMotion::Scratch& scratch) {
  const Plane<const float> field = k.field.layer(2 * team.layer);
  const int step = ceil_div(max(field.width, field.height), FindBackgroundMotion::kSamples);
  const int rows = ceil_div(field.height, step);
  float bandwidth = kFirstBandwidth * static_cast<float>(field.width + field.height);
  Array<float, 2> mode{0, 0};
  for (int i = 0; i < kShiftSteps; ++i, bandwidth *= kNarrowing) {
    team.items(rows, [&](int row) {
      Array<float, 3> sums{0, 0, 0};
      for (int x = 0; x < field.width; x += step) {
        if (get(k.failed.layer(team.layer).row(row * step) + x) != 0) continue;
        const float u = get(field.row(row * step) + x);
        const float v = get(field.layer(1).row(row * step) + x);
        const float off = abs(u - mode[0]) + abs(v - mode[1]);
        const float weight = 1 / (bandwidth * bandwidth + off * off);
        sums = {sums[0] + weight, sums[1] + weight * u, sums[2] + weight * v};
      }
      for (int j = 0; j < 3; ++j) put(&scratch.sums[row][j], sums[j]);
    });
    Array<float, 3> total{0, 0, 0};
    for (int j = 0; j < 3 * rows; ++j) total[j % 3] += get(&scratch.sums[j / 3][j % 3]);
    if (total[0] > 0) mode = {total[1] / total[0], total[2] / total[0]};
  }
  team.items(2, [&](int c) { put(k.motion + 2 * team.layer + c, mode[c]); });
}
CELLULAR_KERNEL(FindBackgroundMotion);

}  // namespace cellular::LANE_LAYER
