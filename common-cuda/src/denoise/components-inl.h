#pragma once

#include "denoise/components.h"
#include "denoise/values-inl.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const MixChannels& k, Strip<float> at) {
  Floats sum = 0;
  LANE_UNROLL for (int i = 0; i < kMostComponents; ++i) {
    if (k.weights[i] != 0) sum += values_in(k.channels[i], at) * k.weights[i];
  }
  at.store(k.component, sum, 2);
}
CELLULAR_KERNEL(MixChannels);

/// How far clipping has moved a mean that now lies `distance` from the limit. Noise of deviation s
/// at the limit keeps a deviation of 0.584 s and gets a mean of 0.399 s, which this fits.
LANE_FN Floats clipping_bias(Floats distance, float deviation) {
  if (deviation == 0) return 0;
  const Floats room = max(1.F - distance * (0.42F / deviation), 0);
  const Floats square = room * room;
  return square * square * (deviation * 0.95F);
}

LANE_FN void run(const UnmixComponents& k, Strip<float> at) {
  Floats sum = 0;
  LANE_UNROLL for (int i = 0; i < kMostComponents; ++i) {
    if (k.weights[i] != 0) sum += at.load_exact(k.components[i]) * k.weights[i];
  }
  if (k.highest > 0) {
    sum = clamp(
        sum - clipping_bias(sum, k.deviation[0]) + clipping_bias(k.highest - sum, k.deviation[1]),
        0, k.highest);
  }
  if (k.channel.bytes) return at.store(k.channel.bytes, convert<uint8_t>(sum + 0.5F));
  at.store(k.channel.floats, sum);
}
CELLULAR_KERNEL(UnmixComponents);

}  // namespace cellular::LANE_LAYER
