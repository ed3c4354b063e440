// Takes out the outliers that would defeat averaging: impulses, and pixels that are known to be
// stuck.
#pragma once

#include "denoise/components.h"
#include "runtime/workspace.h"

namespace cellular {

struct Place {
  int32_t x;
  int32_t y;

  bool operator==(const Place&) const = default;
  bool operator<(const Place& other) const { return x != other.x ? x < other.x : y < other.y; }
};

/// Gives each of `places` the mean of the middle two of its four neighbours. An item is a place.
struct MendStuckPixels {
  using Shape = Items<20>;
  ChannelCopy from;
  ChannelCopy to;
  const Place* places;
};

/// A stack filter can only choose among the values around an impulse. This is one step towards
/// the smoothest surface through the other pixels.
///
/// Salt and pepper are the pixels that the stack filter changed. A random impulse may have any
/// value, so there a pixel leaves its noisy value by the odds that it is one. They grow with its
/// distance from that surface, over the activity of the pixels around it.
struct MendImpulses {
  /// The surface has these weights for each diagonal neighbour and for each two pixels away,
  /// negated. The four nearest have the rest.
  static constexpr float kDiagonal = 0.14F;
  static constexpr float kFar = 0.045F;
  static constexpr float kStep = 0.6F;  ///< More would not converge where all pixels are impulses.
  /// Beside random impulses there may be grain, so the surface has only this much of those weights.
  static constexpr float kSharpness = 0.7F;
  /// The distance also counts that from the nearest line through the pixel, or from the surface.
  static constexpr float kLineWeight = 0.6F;
  /// Its scale is this many levels, plus a share of the steps around the eight neighbours and
  /// outwards from the nearest four. The odds grow with its sixth power.
  static constexpr float kLeastScale = 19;
  static constexpr float kActivityWeight = 0.155F;
  static constexpr float kChosenOdds = 2.5F;  ///< They are this much higher where the filter acted.

  using Shape = Strips<float>;
  static constexpr int kCost = 5;
  ChannelCopy noisy;
  ChannelCopy chosen;
  Plane<const float> from;  ///< With a margin of 2, as is `to`.
  Plane<float> to;
  float level;  ///< 1/255 of the range.
  float odds;   ///< For any pixel, before it is looked at; 0 for salt and pepper.
};

/// Keeps the stack filters' state for each channel of a video.
class ImpulseRemover {
 public:
  explicit ImpulseRemover(const std::shared_ptr<Executor>& executor);

  void set_filter(const StackFilter& filter) { trained_.set_filter(filter); }
  void reset() { automatic_.reset(); }

  /// `noisy` itself if it has no impulses, and else floats in the workspace.
  ChannelCopy removed(Workspace& workspace, const ChannelCopy& noisy, const SampleFormat& format,
                      int channel);

  /// Of the last channel.
  const StackFindings& findings() const { return automatic_.findings(); }

 private:
  StackDenoiser automatic_;
  StackDenoiser trained_;
};

template <class T>
View<T> view_of(const Executor& executor, const Plane<T>& plane) {
  return {plane.data, plane.width, plane.height, plane.pitch * ptrdiff_t{sizeof(T)},
          executor.memory()};
}

}  // namespace cellular
