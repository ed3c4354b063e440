#pragma once

#include "flow/floats-inl.h"
#include "flow/occlusion.h"
#include "runtime/lanes/latency.h"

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

// Distances are in units of differences of the guide.
inline constexpr int kUnreached = 1 << 28;
inline constexpr int kFailedNeighbourCost = 700;
inline constexpr int kStepLength = 1;  ///< Between pixels of one colour.
/// Flow that differs from the background's by the frame's width plus height would make a step this
/// many times longer.
inline constexpr float kForegroundPenalty = 88;
inline constexpr float kMostStepWeight = 256;

LANE_FN void run(const StartFill& k, Strip<float> at) {
  const Plane<const int32_t> failed = k.failed.layer(at.layer);
  Ints around = 0;
  LANE_UNROLL for (int i = 0; i < 9; ++i) around += at.load(failed, i % 3 - 1, i / 3 - 1);
  at.store(k.distance.layer(at.layer),
           select(at.load(failed) == 0, around * kFailedNeighbourCost, kUnreached));
  LANE_UNROLL for (int c = 0; c < 2; ++c) {
    at.store(k.filled.layer(2 * at.layer + c), at.load(k.field.layer(2 * at.layer + c)));
  }
}
CELLULAR_KERNEL(StartFill);

/// How much longer a step is for the flow (u, v) than for the background's.
class StepWeight {
 public:
  LANE_FN StepWeight(const Fill& fill, int direction)
      : u_(get(fill.background + 2 * direction)),
        v_(get(fill.background + 2 * direction + 1)),
        gain_(kForegroundPenalty / static_cast<float>(fill.field.width + fill.field.height)) {}

  template <class Float>
  LANE_FN Float operator()(Float u, Float v) const {
    return min((abs(u - u_) + abs(v - v_)) * gain_ + 1.F, kMostStepWeight);
  }

 private:
  float u_;
  float v_;
  float gain_;
};

/// A pixel, or a strip of them, on the way of a fill.
template <class Int, class Float>
struct PathEnd {
  Int guide;
  Int distance;
  Float u;
  Float v;
};

/// Visits places 1 to `count` - 1 with `arrive(place, stop)`, then those before the last in
/// reverse.
template <class Fetch, class Arrive>
LANE_FN void scan_both_ways(int count, const Fetch& fetch, const Arrive& arrive) {
  for (int step = 1; step >= -1; step -= 2) {
    const int first = step > 0 ? 1 : count - 2;
    overlapped(
        count - 1, [&](int i) { return fetch(first + i * step); },
        [&](int i, const auto& stop) { arrive(first + i * step, stop); });
  }
}

LANE_FN void run(const FillAlongRows& k, Item item) {
  const int32_t* const guide = k.frames[item.layer].guide.row(item.x);
  int32_t* const distance = k.distance.layer(item.layer).row(item.x);
  float* const u = k.filled.layer(2 * item.layer).row(item.x);
  float* const v = k.filled.layer(2 * item.layer + 1).row(item.x);
  using Pixel = PathEnd<int32_t, float>;
  const auto fetch = [&](int x) {
    return Pixel{get(guide + x), get(distance + x), get(u + x), get(v + x)};
  };
  const StepWeight step_weight(k, item.layer);
  Pixel last = fetch(0);
  scan_both_ways(k.filled.width, fetch, [&](int x, Pixel own) {
    if (own.distance > last.distance + kStepLength) {
      const int contrast = extract(differ4(Vec<int32_t, 4>(own.guide), last.guide), 0);
      const int length =
          last.distance + static_cast<int>(static_cast<float>(kStepLength + contrast) *
                                           step_weight(last.u, last.v));
      if (length < own.distance) {
        put(distance + x, own.distance = length);
        put(u + x, own.u = last.u);
        put(v + x, own.v = last.v);
      }
    }
    last = own;
  });
}
CELLULAR_KERNEL(FillAlongRows);

LANE_FN void run(const FillAlongColumns& k, Strip<float> top) {
  const Plane<const int32_t> guide = k.frames[top.layer].guide;
  const Plane<int32_t> distance = k.distance.layer(top.layer);
  const Plane<float> field = k.filled.layer(2 * top.layer);
  using Pixels = PathEnd<Ints, Floats>;
  const auto strip = [&](int y) { return Strip<float>{top.x, y, top.layer, top.count}; };
  const auto fetch = [&](int y) {
    const Strip<float> at = strip(y);
    return Pixels{at.load(guide), at.load_exact(distance), at.load_exact(field),
                  at.load_exact(field.layer(1))};
  };
  const StepWeight step_weight(k, top.layer);
  Pixels last = fetch(0);
  scan_both_ways(field.height, fetch, [&](int y, const Pixels& own) {
    const Floats step = convert<float>(differ4(own.guide, last.guide) + kStepLength);
    const Ints length = last.distance + convert<int32_t>(step * step_weight(last.u, last.v));
    const auto shorter = length < own.distance;
    last = {own.guide, min(length, own.distance), select(shorter, last.u, own.u),
            select(shorter, last.v, own.v)};
    strip(y).store(distance, last.distance);
    strip(y).store(field, last.u);
    strip(y).store(field.layer(1), last.v);
  });
}
CELLULAR_KERNEL(FillAlongColumns);

}  // namespace cellular::LANE_LAYER
