#pragma once

#include "flow/floats-inl.h"
#include "imaging/confidence.h"
#include "imaging/frame-inl.h"

namespace cellular::LANE_LAYER {

/// 255 where both checks passed.
LANE_FN Ints passes(const FoundFlow& found, Strip<float> at) {
  if (!found.field) return 0;
  const auto flags = [&](const Plane<const int32_t>& plane, int level) {
    return gather(plane.row(at.y >> level), at.columns() >> level);
  };
  return keep((flags(found.failed, found.failed_level) |
               flags(found.unmatched, found.unmatched_level)) == 0,
              Ints(255));
}

LANE_FN void run(const DeliverFlow& k, Strip<float> at) {
  if (k.vectors) store_interleaved(k.vectors.row(at.y) + 2 * at.x, flow_of(k.found, at), at.count);
  if (k.consistent) at.store(k.consistent, convert<uint8_t>(passes(k.found, at)));
  if (k.confidence) at.store(k.confidence, k.found.confidence ? at.load(k.found.confidence) : 0);
}
CELLULAR_KERNEL(DeliverFlow);

LANE_FN void run(const FindFlowCues& k, Strip<float> at) {
  const auto store_cue = [&](int cue, Floats value) {
    at.store(k.planes.layer(1 + cue), convert<uint8_t>(min(value, 255)), Regression::kMargin);
  };
  at.store(k.planes, read(k.found.kinship).is_cut() ? 0 : 255);
  store_cue(FindFlowCues::kUnconfirmed, convert<float>(255 - passes(k.found, at)));

  const Array<Floats, 2> flow = flow_of(k.found, at);
  Floats bend = 0;
  LANE_UNROLL for (int i = 0; i < 4; ++i) {
    const Plane<const float> field = k.found.field.layer(i / 2);
    bend += abs(at.load(field, i % 2, 1 - i % 2) + at.load(field, -(i % 2), i % 2 - 1) -
                2.F * flow[i / 2]);
  }
  store_cue(FindFlowCues::kBend,
            keep(at.columns() < k.planes.width, bend) * FindFlowCues::kBendGain);
  store_cue(FindFlowCues::kSpeed, (abs(flow[0]) + abs(flow[1])) * FindFlowCues::kSpeedGain);

  const Floats x = convert<float>(at.columns()) + flow[0];
  const Floats y = flow[1] + at.y;
  const Floats seen_x = clamp(x, 0, k.planes.width - 1);
  const Floats seen_y = clamp(y, 0, k.planes.height - 1);
  store_cue(FindFlowCues::kOutside, keep((seen_x != x) | (seen_y != y), Floats(255)));

  const Array<Ints, 2> own = gradient_at(k.grey[0], min(at.columns(), k.planes.width - 1), at.y);
  const Array<Ints, 2> other =
      gradient_at(k.grey[1], convert<int32_t>(seen_x + 0.5F), convert<int32_t>(seen_y + 0.5F));
  const auto length = [](Ints across, Ints down) {
    return convert<float>(abs(across) + abs(down));
  };
  const Floats steepness = length(own[0], own[1]) + FindFlowCues::kNoise;
  store_cue(FindFlowCues::kMismatch, 255.F * length(own[0] - other[0], own[1] - other[1]) /
                                         (steepness + length(other[0], other[1])));
  store_cue(FindFlowCues::kPlainness, 255.F * FindFlowCues::kNoise / steepness);
}
CELLULAR_KERNEL(FindFlowCues);

LANE_FN void run(const FindLongestMotion& k, Item item) {
  constexpr int kStep = 8;
  const Plane<const float> field = k.found.field;
  Vec<float, kStep> longest = 0;
  for (int x = item.x * k.kRun; x < min((item.x + 1) * k.kRun, field.width); x += kStep) {
    const auto component = [&](int c) {
      return load<kStep>(field.layer(c).row(item.y) + x, min(kStep, field.width - x));
    };
    longest = max(longest, component(0) * component(0) + component(1) * component(1));
  }
  atomic_min(k.least, lowest(0 - as<int32_t>(longest * (k.found.at_half_size ? 4.F : 1.F))));
}
CELLULAR_KERNEL(FindLongestMotion);

/// Good to 0.3%, for a square that is not negative.
LANE_FN Floats root_of(Floats square) {
  const Floats inverse = rough_rsqrt(square + 1e-20F);
  return square * inverse * (1.5F - 0.5F * square * inverse * inverse);
}

/// The length of the motion as a share of the picture's range, up to 1.
LANE_FN Floats strength_of(const FlowPicture& picture, Floats u, Floats v) {
  // A fitted range stops here, or it would show the noise of a still scene.
  constexpr float kLeastRange = 1;
  const Floats range = picture.longest == nullptr
                           ? Floats(picture.range)
                           : max(root_of(as<float>(Ints(-get(picture.longest)))), kLeastRange);
  return min(root_of(u * u + v * v) / range, 1);
}

/// The angle from the u axis towards the v axis, in turns from 0 to 1. Good to a quarter of a
/// degree.
LANE_FN Floats direction_of(Floats u, Floats v) {
  const Floats ratio = min(abs(u), abs(v)) / max(max(abs(u), abs(v)), 1e-20F);
  Floats turns = ratio * (0.125F + 0.04345F * (1.F - ratio));
  turns = select(abs(v) > abs(u), 0.25F - turns, turns);
  turns = select(u < 0, 0.5F - turns, turns);
  return select(v < 0, 1.F - turns, turns);
}

// Red, green and blue from 0 to 1. Middlebury's wheel has 55 steps. Red is at 0, yellow at 15,
// green at 21, cyan at 25, blue at 36 and magenta at 49.
LANE_FN Array<Floats, 3> hue_of(Floats u, Floats v) {
  const Floats step = direction_of(u, v) * 54.F;
  const auto ramp = [&](float zero, float one) {
    return clamp((step - zero) * (1 / (one - zero)), 0, 1);
  };
  return {max(ramp(21, 15), ramp(36, 49)), min(ramp(0, 15), ramp(36, 25)),
          min(ramp(21, 25), ramp(55, 49))};
}

/// Draws `share` of a hue over a grey, both from 0 to 1.
LANE_FN void blend(const Canvas& canvas, Strip<float> at, Floats grey, const Array<Floats, 3>& hue,
                   Floats share) {
  const auto channel = [&](int c) {
    return convert<uint8_t>((grey + (hue[c] - grey) * share) * 255.F + 0.5F);
  };
  draw(canvas, at, Rgb<at.kWidth>{channel(0), channel(1), channel(2)});
}

LANE_FN void run(const DrawColours& k, Strip<float> at) {
  const Array<Floats, 2> flow = flow_of(k.found, at);
  blend(k.canvas, at, 1, hue_of(flow[0], flow[1]), strength_of(k, flow[0], flow[1]));
}
CELLULAR_KERNEL(DrawColours);

/// How far a point lies from an arrow along the x axis, from -half to half.
LANE_FN Floats distance_from_arrow(Floats x, Floats y, Floats half) {
  constexpr float kCosine = 0.866F;  // Of the angle between the shaft and a barb.
  constexpr float kSine = 0.5F;
  constexpr float kBarb = 0.7F;  // Its length, as a share of `half`.
  const auto squared_from_stroke = [](Floats along, Floats across, Floats length) {
    const Floats beyond = along - clamp(along, 0, length);
    return beyond * beyond + across * across;
  };
  const Floats back = half - x;
  return root_of(min(squared_from_stroke(back, y, half + half),
                     squared_from_stroke(back * kCosine + abs(y) * kSine,
                                         abs(y) * kCosine - back * kSine, half * kBarb)));
}

LANE_FN void run(const DrawArrows& k, Strip<float> at) {
  constexpr float kDimming = 0.45F / 255;
  constexpr float kPaleness = 0.25F;  // Pure blue would not show on the dark.
  const auto side = static_cast<float>(k.side);
  const Floats columns = convert<float>(at.columns());
  const Ints middle_x = convert<int32_t>((columns + 0.5F) / side) * k.side + k.side / 2;
  const int middle_y = at.y / k.side * k.side + k.side / 2;

  Array<Floats, 2> flow{0, 0};
  const int level = k.found.at_half_size ? 1 : 0;
  for (int c = 0; c < 2 && k.found.field; ++c) {
    const Plane<const float> field = k.found.field.layer(c);
    flow[c] =
        gather(field.clamped_row(middle_y >> level), min(middle_x >> level, field.width - 1)) *
        (1 << level);
  }
  // No motion is an arrow to the right, of no length.
  const Floats length = root_of(flow[0] * flow[0] + flow[1] * flow[1]);
  const auto moves = length > 1e-6F;
  const Floats cosine = select(moves, flow[0] / max(length, 1e-6F), 1);
  const Floats sine = keep(moves, flow[1] / max(length, 1e-6F));

  const Floats x = columns - convert<float>(middle_x);
  const auto y = static_cast<float>(at.y - middle_y);
  const float radius = side / 28;
  const Floats strength = strength_of(k, flow[0], flow[1]);
  const Floats distance = distance_from_arrow(x * cosine + sine * y, cosine * y - x * sine,
                                              strength * (side / 2 - radius - 1));
  Array<Floats, 3> hue = hue_of(flow[0], flow[1]);
  const Floats paleness = max(1.F - strength * 8.F, kPaleness);
  LANE_UNROLL for (int c = 0; c < 3; ++c) hue[c] += (1.F - hue[c]) * paleness;
  blend(k.canvas, at, convert<float>(at.load(k.backdrop)) * kDimming, hue,
        clamp(radius + 0.5F - distance, 0, 1));
}
CELLULAR_KERNEL(DrawArrows);

}  // namespace cellular::LANE_LAYER
