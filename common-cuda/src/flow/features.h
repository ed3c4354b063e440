// What the flow's kernels know of a frame, at one level of its pyramid.
#pragma once

#include "imaging/frame.h"

namespace cellular {

struct FlowFeatures {
  /// Of `channels`: enough for halving and for bicubic interpolation.
  static constexpr int kChannelMargin = 2;
  /// Of `guide` and `texture`, which have it above and below too.
  static constexpr int kMargin = 6;

  Plane<const uint8_t> channels;  ///< Luma first.
  Plane<int32_t> guide;           ///< Four bytes whose distance tells whether pixels look alike.
  /// Four bytes to match by: two gradients and the Laplacian, amplified until they are mostly
  /// signs, as in a census; and a faint tone. Null at levels that are not searched.
  Plane<int32_t> texture;
};

/// The two frames. Layer d of a launch is the flow from frame d to the other.
using FramePair = Array<FlowFeatures, 2>;

enum class Channels {
  luma,
  luma_and_colour,  ///< Luma, 128 + B - G and 128 + R - G.
  rgb,
};

struct ImportFrame {
  using Shape = Strips<uint8_t>;
  Frame frame;
  Plane<uint8_t> channels;
  Channels kind;
};

/// Fills `guide` and `texture`. A layer of the grid is a frame, and its rows start kMargin above.
struct DescribeFrames {
  using Shape = Strips<int32_t>;
  FramePair frames;
  bool colour;
};

}  // namespace cellular
