#pragma once

#include "flow/fill.h"
#include "flow/floats-inl.h"
#include "flow/patch-inl.h"
#include "runtime/lanes/latency.h"

namespace cellular::LANE_LAYER {

// Distances are in units of differences of the guide.
inline constexpr int kUnreached = 1 << 28;
inline constexpr int kHandicap = 700;
inline constexpr int kStepLength = 1;  ///< Between pixels of one colour.
/// Flow that differs from the background's by the frame's width plus height would make a step this
/// many times longer.
inline constexpr float kReluctance = 88;
inline constexpr float kMostStretch = 256;

LANE_FN void run(const StartFill& k, Strip<float> at) {
  const Plane<const int32_t> failed = k.failed.layer(at.layer);
  Ints around = 0;
  LANE_UNROLL for (int i = 0; i < 9; ++i) around += at.load(failed, i % 3 - 1, i / 3 - 1);
  at.store(k.distance.layer(at.layer),
           select(at.load(failed) == 0, around * kHandicap, kUnreached));
  LANE_UNROLL for (int c = 0; c < 2; ++c) {
    at.store(k.filled.layer(2 * at.layer + c), at.load(k.field.layer(2 * at.layer + c)));
  }
}
CELLULAR_KERNEL(StartFill);

/// How much longer a step is for the flow (u, v) than for the background's.
class Stretch {
 public:
  LANE_FN Stretch(const Fill& fill, int direction)
      : u_(get(fill.background + 2 * direction)),
        v_(get(fill.background + 2 * direction + 1)),
        gain_(kReluctance / static_cast<float>(fill.field.width + fill.field.height)) {}

  template <class Float>
  LANE_FN Float operator()(Float u, Float v) const {
    return min((abs(u - u_) + abs(v - v_)) * gain_ + 1.F, kMostStretch);
  }

 private:
  float u_;
  float v_;
  float gain_;
};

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
  float* const u = k.filled.layer(2 * item.layer).row(item.x);
  float* const v = k.filled.layer(2 * item.layer + 1).row(item.x);
  using Pixel = Stop<int32_t, float>;
  const auto fetch = [&](int x) {
    return Pixel{get(guide + x), get(distance + x), get(u + x), get(v + x)};
  };
  const Stretch stretch(k, item.layer);
  Pixel last = fetch(0);
  there_and_back(k.filled.width, fetch, [&](int x, Pixel own) {
    if (own.distance > last.distance + kStepLength) {
      const int contrast = extract(differ4(Vec<int32_t, 4>(own.guide), last.guide), 0);
      const int length =
          last.distance +
          static_cast<int>(static_cast<float>(kStepLength + contrast) * stretch(last.u, last.v));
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
  using Pixels = Stop<Ints, Floats>;
  const auto strip = [&](int y) { return Strip<float>{top.x, y, top.layer, top.count}; };
  const auto fetch = [&](int y) {
    const Strip<float> at = strip(y);
    return Pixels{at.load(guide), at.load_exact(distance), at.load_exact(field),
                  at.load_exact(field.layer(1))};
  };
  const Stretch stretch(k, top.layer);
  Pixels last = fetch(0);
  there_and_back(field.height, fetch, [&](int y, const Pixels& own) {
    const Floats step = convert<float>(differ4(own.guide, last.guide) + kStepLength);
    const Ints length = last.distance + convert<int32_t>(step * stretch(last.u, last.v));
    const auto shorter = length < own.distance;
    last = {own.guide, min(length, own.distance), select(shorter, last.u, own.u),
            select(shorter, last.v, own.v)};
    strip(y).store(distance, last.distance);
    strip(y).store(field, last.u);
    strip(y).store(field.layer(1), last.v);
  });
}
CELLULAR_KERNEL(FillAlongColumns);

/// In labels. The relaxation mends a smaller error better than the fill.
inline constexpr int kLeastFill = 2 * kLabelsPerPixel;
/// A pixel keeps its own flow if that costs less than this many sixteenths of the filled one...
inline constexpr int kFarBetter = 9;
/// ...and than this many of a near miss. A hidden pixel's right flow is sure to match badly.
inline constexpr int kGoodMatch = 14;

LANE_FN void run(const AcceptFill& k, Item item) {
  const Plane<float> field = k.field.layer(2 * item.layer);
  const Plane<const float> filled = k.filled.layer(2 * item.layer);
  const int y = item.y;
  for (int x = item.x * AcceptFill::kRun; x < min((item.x + 1) * AcceptFill::kRun, field.width);
       ++x) {
    if (get(k.distance.layer(item.layer).row(y) + x) == 0) continue;
    const Label own = label_at(field, x, y);
    const Label offer = label_at(filled, x, y);
    if (distance(own, offer) < kLeastFill) continue;
    const Patch<true> patch(k.frames, item.layer, x, y);
    if (patch.observes(own) && patch.observes(offer)) {
      const int cost = 16 * patch(own);
      if (cost < kGoodMatch * patch.near_miss() && cost < kFarBetter * patch(offer)) continue;
    }
    put(field.row(y) + x, get(filled.row(y) + x));
    put(field.layer(1).row(y) + x, get(filled.layer(1).row(y) + x));
  }
}
CELLULAR_KERNEL(AcceptFill);

}  // namespace cellular::LANE_LAYER
