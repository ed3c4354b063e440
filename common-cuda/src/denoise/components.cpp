#include "denoise/components.h"

#include <algorithm>
#include <cmath>

#include "imaging/formats.h"

namespace cellular {
namespace {

// The square roots of such parts.
constexpr float kHalf = 0.70710678F;
constexpr float kThird = 0.57735027F;
constexpr float kSixth = 0.40824829F;

/// The deviation that noise had before it was clipped, from what is seen at `distance` from the
/// limit. At the limit itself it is 1.71 times that, and the mean is 0.68 of it away.
float unclipped(float variance, float distance) {
  const float seen = std::sqrt(variance);
  if (seen == 0) return 0;
  const float room = clamp(1.375F - 0.55F * distance / seen, 0, 1);
  return seen * (1 + 0.71F * room * room * room * room);
}

}  // namespace

Grid grid_of(const ChannelCopy& channel) {
  return channel.bytes ? grid_of(channel.bytes) : grid_of(channel.floats);
}

ChannelCopy room_like(Workspace& workspace, const ChannelCopy& channel) {
  if (channel.bytes) return {workspace.plane<uint8_t>(grid_of(channel)), {}};
  return {{}, workspace.plane<float>(grid_of(channel))};
}

ChannelCopy copy_of(Workspace& workspace, const ChannelCopy& channel) {
  const ChannelCopy copy = room_like(workspace, channel);
  const auto transfer = [&]<class T>(const Plane<T>& to, const Plane<T>& from) {
    constexpr ptrdiff_t kBytes = sizeof(T);
    workspace.executor().copy({to.data, to.pitch * kBytes, from.data, from.pitch * kBytes,
                               from.width * sizeof(T), from.height});
  };
  channel.bytes ? transfer(copy.bytes, channel.bytes) : transfer(copy.floats, channel.floats);
  return copy;
}

ComponentLayout::ComponentLayout(const Image& image, const Frame& frame, BayerPattern bayer)
    : chroma_halvings_{frame.chroma_shift_x, frame.chroma_shift_y} {
  using enum Frame::Layout;
  if (frame.layout == packed || frame.is_deep()) {
    kind = frame.packing.values > 1 ? Kind::rgb : Kind::grey;
  } else if (frame.layout != gray8) {
    kind = Kind::yuv;
  }
  if (frame.is_deep()) {
    highest = static_cast<float>(frame.layout == words ? frame.highest : 0);
    format_.depth = frame.layout == words && image.depth < kMaxDepth ? image.depth : 0;
  } else {
    format_.depth = frame.has_ten_bits ? 10 : 8;
    format_.high_bits = frame.has_ten_bits && frame.layout == semi_planar;
    format_.limited_range = kind == Kind::yuv && !image.full_range;
    highest = static_cast<float>(((1 << format_.depth) - 1) << (format_.high_bits ? 6 : 0));
  }

  for (int i = 0; i < count(); ++i) weights_[i][i] = 1;
  if (kind == Kind::rgb) {
    weights_ = {
        {{{kThird, kThird, kThird}}, {{kHalf, 0, -kHalf}}, {{kSixth, -2 * kSixth, kSixth}}}};
  }
  if (bayer == BayerPattern::none) return;
  if (kind != Kind::grey) {
    reject("bayer is ", name_of(bayer), ", but the frame is ", name_of(image.format),
           "; a mosaic must be grey");
  }
  if (min(frame.width, frame.height) < 2)
    reject("the frame is ", size_of(image), "; a mosaic must be at least 2x2");
  kind = Kind::mosaic;
  // The greens lie on one diagonal, and red and blue on the other, so every pattern has these.
  weights_ = {{{{0.5F, 0.5F, 0.5F, 0.5F}},
               {{0.5F, -0.5F, -0.5F, 0.5F}},
               {{kHalf, 0, 0, -kHalf}},
               {{0, kHalf, -kHalf, 0}}}};
}

SampleFormat ComponentLayout::format(int channel) const {
  SampleFormat format = format_;
  format.chroma = format.limited_range && channel > 0;
  return format;
}

std::vector<Channel> ComponentLayout::channels(const Frame& frame) const {
  std::vector<Channel> all = channels_of(frame, kind == Kind::mosaic);
  if (frame.packing.pad_first) std::rotate(all.begin(), all.begin() + 1, all.end());
  return all;
}

Components ComponentLayout::mix(Workspace& workspace, const ChannelCopies& from) const {
  Components components;
  for (int c = 0; c < count(); ++c) {
    const Grid grid = grid_of(from[kind == Kind::yuv ? c : 0]);
    components.push_back(workspace.plane<float>(grid));
    workspace.executor().launch(MixChannels{from, weights_[c], components.back()}, grid);
  }
  return components;
}

void ComponentLayout::unmix(Executor& executor, const Components& from, const NoiseCurve& noise,
                            const ChannelCopies& to) const {
  constexpr int kLast = NoiseCurve::kKnots - 1;
  UnmixComponents job{};
  std::ranges::copy(from, job.components.at);
  job.highest = highest;
  job.deviation = {unclipped(noise.variance[0], noise.knot(0) / gain()),
                   unclipped(noise.variance[kLast], highest - noise.knot(kLast) / gain())};
  for (int c = 0; c < count(); ++c) {
    for (int i = 0; i < count(); ++i) job.weights[i] = weights_[i][c];
    job.channel = to[c];
    executor.launch(job, grid_of(to[c]));
    if (kind == Kind::yuv) job.deviation = {};
  }
}

}  // namespace cellular
