#pragma once

#include "flow/features.h"
#include "imaging/frame-inl.h"

namespace cellular::LANE_LAYER {

// Gains on differences of grey levels. The gradients saturate at 3 levels, the Laplacian at 4.
inline constexpr int kGradientGain = 60;
inline constexpr int kLaplacianGain = 40;
// The tone, in 1/16: enough to tell flat regions apart, too little to mind a change of light.
inline constexpr int kToneOfLuma = 2;
inline constexpr int kToneOfChroma = 24;

LANE_FN void run(const ImportFrame& k, Strip<uint8_t> at) {
  constexpr int kMargin = FlowFeatures::kChannelMargin;
  if (k.kind != Channels::rgb) at.store(k.channels, load_luma(k.frame, at), kMargin);
  if (k.kind == Channels::luma) return;
  const auto rgb = load_rgb(k.frame, at);
  if (k.kind == Channels::rgb) {
    at.store(k.channels, rgb.red, kMargin);
    at.store(k.channels.layer(1), rgb.green, kMargin);
    at.store(k.channels.layer(2), rgb.blue, kMargin);
    return;
  }
  const auto less_green = [&](const auto& channel) {
    return sub_sat(add_sat(sub_sat(channel, rgb.green), 128), sub_sat(rgb.green, channel));
  };
  at.store(k.channels.layer(1), less_green(rgb.blue), kMargin);
  at.store(k.channels.layer(2), less_green(rgb.red), kMargin);
}
CELLULAR_KERNEL(ImportFrame);

LANE_FN void run(const DescribeFrames& k, Strip<int32_t> at) {
  using Words = Strip<int32_t>::Of<int32_t>;
  const FlowFeatures& frame = k.frames[at.layer];
  at.y -= FlowFeatures::kMargin;
  Strip<int32_t> source = at;
  source.y = clamp(at.y, 0, frame.channels.height - 1);
  const auto channel = [&](int c, int dx, int dy) {
    return convert<int32_t>(source.load(frame.channels.layer(c), dx, dy));
  };
  const auto pack = [](Words a, Words b, Words c, Words d) {
    return a | (b << 8) | (c << 16) | (d << 24);
  };

  const Words luma = channel(0, 0, 0);
  const Words blue = k.colour ? channel(1, 0, 0) : luma;
  const Words red = k.colour ? channel(2, 0, 0) : Words(0);
  at.store(frame.guide, pack(luma, luma, blue, red), FlowFeatures::kMargin);
  if (!frame.texture) return;

  const auto amplified = [](Words difference, int gain) {
    return clamp(difference * gain + 128, 0, 255);
  };
  const Words left = channel(0, -1, 0);
  const Words right = channel(0, 1, 0);
  const Words up = channel(0, 0, -1);
  const Words down = channel(0, 0, 1);
  const Words chroma = k.colour ? (red - blue) * kToneOfChroma : Words(0);
  at.store(frame.texture,
           pack(amplified(right - left, kGradientGain), amplified(down - up, kGradientGain),
                amplified((luma << 2) - left - right - up - down, kLaplacianGain),
                clamp(((luma * kToneOfLuma + chroma) >> 4) + 64, 0, 255)),
           FlowFeatures::kMargin);
}
CELLULAR_KERNEL(DescribeFrames);

}  // namespace cellular::LANE_LAYER
