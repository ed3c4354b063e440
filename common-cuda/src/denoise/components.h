// Between a frame's channels and the components that are filtered.
//
// The colours of a scene rise and fall together, and their noise does not. So RGB and mosaics are
// turned into a brightness and differences of colour, by a rotation. Grey and YUV are such already.
#pragma once

#include "cellular/denoiser.h"
#include "denoise/patches.h"
#include "imaging/channels.h"
#include "runtime/padding.h"

namespace cellular {

class Executor;

inline constexpr int kMostComponents = 4;

/// A weighted sum of channels. One that is a pixel short repeats its border.
struct MixChannels {
  using Shape = Strips<float>;
  Array<ChannelCopy, kMostComponents> channels;
  Array<float, kMostComponents> weights;
  Plane<float> component;
};

/// The reverse, for one channel, which gets values from 0 to `highest` unless that is 0.
struct UnmixComponents {
  using Shape = Strips<float>;
  static constexpr int kCost = 3;
  Array<Plane<const float>, kMostComponents> components;
  Array<float, kMostComponents> weights;
  ChannelCopy channel;
  float highest;
  /// Of the noise at 0 and at `highest`. It was clipped there, which moved the mean inwards.
  Array<float, 2> deviation;
  NoPadding end{};
};

using ChannelCopies = Array<ChannelCopy, kMostComponents>;
using Components = std::vector<Plane<float>>;

Grid grid_of(const ChannelCopy& channel);
ChannelCopy room_like(Workspace& workspace, const ChannelCopy& channel);
ChannelCopy copy_of(Workspace& workspace, const ChannelCopy& channel);

/// How a frame's channels make components. The first is the brightness.
class ComponentLayout {
 public:
  enum class Kind : int32_t { grey, rgb, yuv, mosaic };

  ComponentLayout() = default;
  /// Throws InvalidArgument if the frame cannot be a mosaic.
  ComponentLayout(const Image& image, const Frame& frame, BayerPattern bayer);

  int count() const { return kind == Kind::grey ? 1 : kind == Kind::mosaic ? 4 : 3; }
  /// How often a component is halved from the first, across and down.
  Array<int, 2> halvings(int component) const {
    return component > 0 ? chroma_halvings_ : Array<int, 2>{};
  }
  /// The first component of a grey pixel, over each of its channels.
  float gain() const { return 1 / weights_[0][0]; }
  /// A channel's, for a stack filter. Its `depth` is 0 if the levels must be found.
  SampleFormat format(int channel) const;

  /// Those that are filtered, and after them any that is not.
  std::vector<Channel> channels(const Frame& frame) const;

  Components mix(Workspace& workspace, const ChannelCopies& from) const;
  /// `noise` is the brightness's.
  void unmix(Executor& executor, const Components& from, const NoiseCurve& noise,
             const ChannelCopies& to) const;

  Kind kind = Kind::grey;
  float highest = 0;  ///< Of a channel; 0 for floats.

 private:
  /// A row for each component and a column for each channel. It is orthonormal.
  Array<Array<float, kMostComponents>, kMostComponents> weights_{};
  Array<int, 2> chroma_halvings_{};
  SampleFormat format_;
};

}  // namespace cellular
