#pragma once

#include "flow/bicubic-inl.h"
#include "flow/interpolation.h"

namespace cellular::LANE_LAYER {

LANE_FN Array<float, 2> flow_at(const FlowingPair& pair, int direction, int x, int y) {
  const Plane<const float> field = pair.field.layer(2 * direction);
  return {get(field.row(y) + x), get(field.layer(1).row(y) + x)};
}

LANE_FN void run(const CarryFlow& k, Item pixel) {
  const FlowingPair& pair = k.pair;
  const int own = pixel.layer;
  const Array<float, 2> flow = flow_at(pair, own, pixel.x, pixel.y);
  // It is -1 or the side if that is outside.
  const auto moved = [&](int axis, float share) {
    const auto side = static_cast<float>(axis == 0 ? k.claims.width : k.claims.height);
    return static_cast<int>(
               clamp<float>(static_cast<float>(axis == 0 ? pixel.x : pixel.y) + flow[axis] * share,
                            -1, side) +
               1.5F) -
           1;
  };
  const float share = own == 0 ? pair.time : 1 - pair.time;
  const Item reached{moved(0, share), moved(1, share), own};
  if (reached.x < 0 || reached.x == k.claims.width || reached.y < 0 || reached.y == k.claims.height)
    return;

  const int x = clamp(moved(0, 1), 0, k.claims.width - 1);
  const int y = clamp(moved(1, 1), 0, k.claims.height - 1);
  const Array<float, 2> back = flow_at(pair, 1 - own, x, y);
  int cost =
      static_cast<int>(CarryFlow::kMissCost * min(abs(flow[0] + back[0]) + abs(flow[1] + back[1]),
                                                  CarryFlow::kLongestMiss));
  LANE_UNROLL for (int dx = -1; dx <= 1; ++dx) {
    cost += abs(get(pair.grey[own].row(pixel.y) + pixel.x + dx) -
                get(pair.grey[1 - own].row(y) + x + dx));
  }
  cost += static_cast<int>(CarryFlow::kRestCost *
                           max(CarryFlow::kFastMotion - abs(flow[0]) - abs(flow[1]), 0.F));
  atomic_min(reached.in(k.claims), (int64_t{cost} << 32) + place_of(pixel.x, pixel.y));
}
CELLULAR_KERNEL(CarryFlow);

LANE_FN void run(const GuessMotions& k, Item pixel) {
  const auto guess = [&](int kind, int direction, int place) {
    const Array<float, 2> flow = flow_at(k.pair, direction, column_of(place), row_of(place));
    LANE_UNROLL for (int c = 0; c < 2; ++c) {
      float* const to = k.motions.layer(2 * (kind + pixel.layer) + c).row(pixel.y) + pixel.x;
      const float value = direction == 0 ? flow[c] : 0 - flow[c];
      put(to, value);
      if (pixel.x == 0) put(to - 1, value);
      if (pixel.x == k.motions.width - 1) put(to + 1, value);
    }
  };
  const auto claim = [&](int direction) {
    return get(k.claims.layer(direction).row(pixel.y) + pixel.x);
  };
  const int here = place_of(pixel.x, pixel.y);
  const int direction = claim(pixel.layer) != CarryFlow::kUnclaimed ? pixel.layer : 1 - pixel.layer;
  guess(Guesses::kCarried, direction,
        claim(direction) != CarryFlow::kUnclaimed ? static_cast<int32_t>(claim(direction)) : here);
  guess(Guesses::kInPlace, pixel.layer, here);
}
CELLULAR_KERNEL(GuessMotions);

/// How far along a motion a frame lies from the new one.
LANE_FN float time_to(int frame, float time) { return static_cast<float>(frame) - time; }

LANE_FN void run(const TryGuesses& k, Strip<float> at) {
  const FlowingPair& pair = k.pair;
  Array<Floats, 2> motion{0, 0};
  for (int c = 0; c < 2 && at.layer != Guesses::kNoMotion; ++c)
    motion[c] = at.load_exact(k.motions.layer(2 * at.layer + c));
  const Floats tolerance =
      TryGuesses::kTolerance + TryGuesses::kRelativeTolerance * (abs(motion[0]) + abs(motion[1]));
  Array<Floats, 2> grey;
  for (int frame = 0; frame < 2; ++frame) {
    const Floats x = convert<float>(at.columns()) + motion[0] * time_to(frame, pair.time);
    const Floats y = motion[1] * time_to(frame, pair.time) + at.y;
    grey[frame] = bicubic(pair.grey[frame], x, y);
    const Floats seen_x = clamp(x + 0.5F, 0, static_cast<float>(pair.field.width) - 0.25F);
    const Floats seen_y = clamp(y + 0.5F, 0, static_cast<float>(pair.field.height) - 0.25F);
    const Ints index = convert<int32_t>(seen_y) * static_cast<int32_t>(pair.field.pitch) +
                       convert<int32_t>(seen_x);
    Floats miss = 0;
    LANE_UNROLL for (int c = 0; c < 2; ++c) {
      miss +=
          abs(gather(pair.field.layer(2 * frame + c).data, index) * (1 - 2 * frame) - motion[c]);
    }
    miss /= tolerance;
    const auto is_inside = (seen_x == x + 0.5F) & (seen_y == y + 0.5F);
    at.store(
        k.trials.layer(3 * at.layer + 1 + frame),
        convert<uint8_t>(keep(is_inside, (255 - TryGuesses::kLeastAgreement) / (1.F + miss * miss) +
                                             TryGuesses::kLeastAgreement)),
        2);
  }
  at.store(k.trials.layer(3 * at.layer),
           convert<uint8_t>(min(abs(grey[0] - grey[1]) * TryGuesses::kGapGain, 255)), 2);
}
CELLULAR_KERNEL(TryGuesses);

LANE_FN void run(const WeighGuesses& k, Strip<float> at) {
  const auto store_weight = [&](int frame, Floats weight) {
    at.store(k.weights.layer(2 * at.layer + frame), weight);
  };
  if (read(k.kinship).is_cut()) {
    const int nearer = k.time <= 0.5F ? 0 : 1;
    for (int frame = 0; frame < 2; ++frame)
      store_weight(frame, at.layer == Guesses::kNoMotion && frame == nearer ? 1 : 0);
    return;
  }
  const auto mean_of = [&](int layer, int reach) {
    Ints total = 0;
    LANE_UNROLL for (int i = 0; i < 9; ++i) total += convert<int32_t>(
        at.load(k.trials.layer(3 * at.layer + layer), (i % 3 - 1) * reach, (i / 3 - 1) * reach));
    return convert<float>(total) * (1.F / 9);
  };
  const Floats gap = (mean_of(0, 1) + mean_of(0, 2)) * (0.5F / TryGuesses::kGapGain);
  const float prior = at.layer == Guesses::kNoMotion  ? WeighGuesses::kNoMotionWeight
                      : at.layer >= Guesses::kInPlace ? WeighGuesses::kInPlaceWeight
                                                      : 1;
  Array<Floats, 2> shares;
  LANE_UNROLL for (int frame = 0; frame < 2; ++frame) {
    shares[frame] = (mean_of(1 + frame, 1) + 1.F) * abs(time_to(1 - frame, k.time));
  }
  const Floats weight = prior / ((gap + WeighGuesses::kNoise) * (shares[0] + shares[1]));
  LANE_UNROLL for (int frame = 0; frame < 2; ++frame) store_weight(frame, weight * shares[frame]);
}
CELLULAR_KERNEL(WeighGuesses);

LANE_FN void run(const FindAcceleration& k, Strip<float> at) {
  const auto change = [&](int c) {
    return at.load_exact(k.forward.layer(c)) + at.load_exact(k.backward.layer(c));
  };
  const Floats speed = abs(at.load_exact(k.forward)) + abs(at.load_exact(k.forward.layer(1)));
  const Floats size = (abs(change(0)) + abs(change(1))) /
                      (FindAcceleration::kLikely + FindAcceleration::kLikelyShare * speed);
  at.store(k.acceleration.layer(at.layer), change(at.layer) / (1.F + size * size * (size * size)),
           1);
}
CELLULAR_KERNEL(FindAcceleration);

LANE_FN void run(const BlendGuesses& k, Strip<float> at) {
  const auto guessed_at = [&](const Plane<const float>& plane, int layer) {
    const float* const row = plane.layer(layer).row(at.y / k.scale[1]);
    return k.scale[0] == 1 ? load<at.kWidth>(row + at.x, at.count)
                           : load_doubled<at.kWidth>(row + at.x / 2, at.count);
  };
  // What speeds up is behind where an even speed would have it.
  const float lag = BlendGuesses::kTrustInAcceleration * k.time * (1 - k.time) / 2;
  Array<Floats, 2> place{convert<float>(at.columns()), static_cast<float>(at.y)};
  Array<Floats, 2> bent = place;
  for (int c = 0; c < 2 && k.acceleration; ++c)
    bent[c] += guessed_at(k.acceleration, c) * (lag * static_cast<float>(k.scale[c]));
  Floats total = 0;
  Floats weights = 0;
  for (int i = 0; i < 2 * Guesses::kCount; ++i) {
    const int frame = i % 2;
    const Floats weight = guessed_at(k.guesses.weights, i);
    const auto moved = [&](int c) {
      if (i / 2 == Guesses::kNoMotion) return place[c];
      return bent[c] + guessed_at(k.guesses.motions, i - frame + c) *
                           (time_to(frame, k.time) * static_cast<float>(k.scale[c]));
    };
    const Floats x = moved(0);
    const Floats y = moved(1);
    const ChannelCopy& from = k.frames[frame];
    total += weight * (from.bytes ? bicubic(from.bytes, x, y) : bicubic(from.floats, x, y));
    weights += weight;
  }
  const Floats mean = total / select(weights > 0, weights, 1);
  if (k.result.floats) return at.store(k.result.floats, mean);
  at.store(k.result.bytes, convert<uint8_t>(mean + 0.5F));
}
CELLULAR_KERNEL(BlendGuesses);

}  // namespace cellular::LANE_LAYER
