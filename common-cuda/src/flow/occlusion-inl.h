#pragma once

#include "flow/field.h"
#include "flow/floats-inl.h"
#include "flow/occlusion.h"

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

LANE_FN void run(const FillAlongRows& k, Item item) {
  const int32_t* const guide = k.frames[item.layer].guide.row(item.x);
  int32_t* const distance = k.distance.layer(item.layer).row(item.x);
  float* const u = k.field.layer(2 * item.layer).row(item.x);
  float* const v = k.field.layer(2 * item.layer + 1).row(item.x);
  const auto pull = [&](int x, int from) {
    const int own = get(distance + x);
    if (own == 0) return;
    const int contrast = extract(differ4(Vec<int32_t, 4>(get(guide + x)), get(guide + from)), 0);
    const int length = get(distance + from) + kStepLength + contrast;
    if (length >= own) return;
    put(distance + x, length);
    put(u + x, get(u + from));
    put(v + x, get(v + from));
  };
  for (int x = 1; x < k.field.width; ++x) pull(x, x - 1);
  for (int x = k.field.width - 2; x >= 0; --x) pull(x, x + 1);
}
CELLULAR_KERNEL(FillAlongRows);

LANE_FN void run(const FillAlongColumns& k, Strip<float> at) {
  const Plane<const int32_t> guide = k.frames[at.layer].guide;
  const Plane<int32_t> distance = k.distance.layer(at.layer);
  const Plane<float> field = k.field.layer(2 * at.layer);
  Ints last_guide = at.load(guide);
  Ints last_distance = at.load(distance);
  Array<Floats, 2> last_flow{at.load(field), at.load(field.layer(1))};
  const auto pull = [&] {
    const Ints own_guide = at.load(guide);
    const Ints length = last_distance + kStepLength + differ4(own_guide, last_guide);
    const auto shorter = length < at.load(distance);
    last_guide = own_guide;
    last_distance = select(shorter, length, at.load(distance));
    LANE_UNROLL for (int c = 0; c < 2; ++c) last_flow[c] =
        select(shorter, last_flow[c], at.load(field.layer(c)));
    at.store(distance, last_distance);
    LANE_UNROLL for (int c = 0; c < 2; ++c) at.store(field.layer(c), last_flow[c]);
  };
  for (at.y = 1; at.y < field.height; ++at.y) pull();
  for (at.y = field.height - 2; at.y >= 0; --at.y) pull();
}
CELLULAR_KERNEL(FillAlongColumns);

}  // namespace cellular::LANE_LAYER
