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
    for (int row = 0; row < rows; ++row) {
      LANE_UNROLL for (int j = 0; j < 3; ++j) total[j] += get(&scratch.sums[row][j]);
    }
    if (total[0] > 0) mode = {total[1] / total[0], total[2] / total[0]};
  }
  team.items(2, [&](int c) { put(k.motion + 2 * team.layer + c, c == 0 ? mode[0] : mode[1]); });
}
CELLULAR_KERNEL(FindBackgroundMotion);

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
  const Floats column = convert<float>(min(at.columns(), failed.width - 1)) + 0.5F;
  const Ints cost = gather(k.node_costs.layer(at.layer).row(at.y / k.node_spacing),
                           convert<int32_t>(column / k.node_spacing));
  at.store(k.distance.layer(at.layer), select((at.load(failed) == 0) & (cost < k.poor_cost),
                                              around * kFailedNeighbourCost, Fill::kUnreached));
  at.store(k.source.layer(at.layer), at.columns() + place_of(0, at.y));
  Floats unlike = 0;
  LANE_UNROLL for (int c = 0; c < 2; ++c) {
    const Floats flow = at.load(k.field.layer(2 * at.layer + c));
    at.store(k.before.layer(2 * at.layer + c), flow);
    unlike += abs(flow - get(k.background + 2 * at.layer + c));
  }
  const float gain = kForegroundPenalty / static_cast<float>(k.field.width + k.field.height);
  at.store(k.step_weight.layer(at.layer), min(unlike * gain + 1.F, kMostStepWeight));
}
CELLULAR_KERNEL(StartFill);

/// A pixel, or a strip of them, on the way of a fill.
template <class Int, class Float>
struct PathEnd {
  Int guide;
  Int distance;
  Int source;
  Float step_weight;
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
  int32_t* const source = k.source.layer(item.layer).row(item.x);
  float* const step_weight = k.step_weight.layer(item.layer).row(item.x);
  using Pixel = PathEnd<int32_t, float>;
  const auto fetch = [&](int x) {
    return Pixel{get(guide + x), get(distance + x), get(source + x), get(step_weight + x)};
  };
  Pixel last = fetch(0);
  scan_both_ways(k.before.width, fetch, [&](int x, Pixel own) {
    if (own.distance > last.distance + kStepLength) {
      const int contrast = extract(differ4(Vec<int32_t, 4>(own.guide), last.guide), 0);
      const int length =
          last.distance +
          static_cast<int>(static_cast<float>(kStepLength + contrast) * last.step_weight);
      if (length < own.distance) {
        put(distance + x, own.distance = length);
        put(source + x, own.source = last.source);
        put(step_weight + x, own.step_weight = last.step_weight);
      }
    }
    last = own;
  });
}
CELLULAR_KERNEL(FillAlongRows);

LANE_FN void run(const FillAlongColumns& k, Strip<float> top) {
  const Plane<const int32_t> guide = k.frames[top.layer].guide;
  const Plane<int32_t> distance = k.distance.layer(top.layer);
  const Plane<int32_t> source = k.source.layer(top.layer);
  const Plane<float> step_weight = k.step_weight.layer(top.layer);
  using Pixels = PathEnd<Ints, Floats>;
  const auto strip = [&](int y) { return Strip<float>{top.x, y, top.layer, top.count}; };
  const auto fetch = [&](int y) {
    const Strip<float> at = strip(y);
    return Pixels{at.load(guide), at.load_exact(distance), at.load_exact(source),
                  at.load_exact(step_weight)};
  };
  Pixels last = fetch(0);
  scan_both_ways(guide.height, fetch, [&](int y, const Pixels& own) {
    const Floats step = convert<float>(differ4(own.guide, last.guide) + kStepLength);
    const Ints length = last.distance + convert<int32_t>(step * last.step_weight);
    const auto shorter = length < own.distance;
    last = {own.guide, min(length, own.distance), select(shorter, last.source, own.source),
            select(shorter, last.step_weight, own.step_weight)};
    strip(y).store(distance, last.distance);
    strip(y).store(source, last.source);
    strip(y).store(step_weight, last.step_weight);
  });
}
CELLULAR_KERNEL(FillAlongColumns);

}  // namespace cellular::LANE_LAYER
