#pragma once

#include "flow/field.h"
#include "flow/floats-inl.h"
#include "flow/occlusion.h"
#include "runtime/lanes/latency.h"

namespace cellular::LANE_LAYER {

// A round trip may miss by this many pixels, plus this share of the motion.
inline constexpr float kTolerance = 0.38F;
inline constexpr float kRelativeTolerance = 0.06F;
inline constexpr int kUnreached = 1 << 28;
/// The length of a step between pixels of one colour.
inline constexpr int kStepLength = 2;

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
  const auto failed =
      (miss > kTolerance + kRelativeTolerance * (abs(u) + abs(v))) | (seen_x != x) | (seen_y != y);
  at.store(k.failed.layer(at.layer), keep(failed, Ints(1)), 1);
}
CELLULAR_KERNEL(CheckBothWays);

LANE_FN void run(const MarkOccluded& k, Strip<float> at) {
  Ints failed = 0;
  LANE_UNROLL for (int i = 0; i < 9; ++i) failed |=
      at.load(k.failed.layer(at.layer), i % 3 - 1, i / 3 - 1);
  at.store(k.distance.layer(at.layer), keep(failed != 0, Ints(kUnreached)), kFieldMargin);
}
CELLULAR_KERNEL(MarkOccluded);

/// A pixel, or a strip of them, on the way of a fill.
template <class Int, class Float>
struct Stop {
  Int guide;
  Int distance;
  Float u;
  Float v;
};

/// Visits places 1 to `count` - 1 with `arrive(place, stop)`, then those before the last in
/// reverse.
template <class Fetch, class Arrive>
LANE_FN void there_and_back(int count, const Fetch& fetch, const Arrive& arrive) {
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
  float* const u = k.field.layer(2 * item.layer).row(item.x);
  float* const v = k.field.layer(2 * item.layer + 1).row(item.x);
  using Pixel = Stop<int32_t, float>;
  const auto fetch = [&](int x) {
    return Pixel{get(guide + x), get(distance + x), get(u + x), get(v + x)};
  };
  Pixel last = fetch(0);
  there_and_back(k.field.width, fetch, [&](int x, Pixel own) {
    if (own.distance > last.distance + kStepLength) {
      const int contrast = extract(differ4(Vec<int32_t, 4>(own.guide), last.guide), 0);
      const int length = last.distance + kStepLength + contrast;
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
  const Plane<float> field = k.field.layer(2 * top.layer);
  using Pixels = Stop<Ints, Floats>;
  const auto strip = [&](int y) { return Strip<float>{top.x, y, top.layer, top.count}; };
  const auto fetch = [&](int y) {
    const Strip<float> at = strip(y);
    return Pixels{at.load(guide), at.load(distance), at.load(field), at.load(field.layer(1))};
  };
  Pixels last = fetch(0);
  there_and_back(field.height, fetch, [&](int y, const Pixels& own) {
    const Ints length = last.distance + kStepLength + differ4(own.guide, last.guide);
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
