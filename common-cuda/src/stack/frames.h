#pragma once

#include <array>

#include "stack/definition.h"
#include "stack/windows.h"

namespace cellular {

/// One channel of the frames around the one that is being filtered. All have one size and pitch.
template <class T>
class Frames {
 public:
  /// A still image, which is every frame.
  explicit Frames(Plane<const T> still) { planes_.fill(still); }

  /// `plane_at(i)` gives the frame that is i after the current one, for those that `window` needs.
  template <class PlaneAt>
  Frames(const StackWindow& window, const PlaneAt& plane_at) {
    for (int i = -frames_before(window); i <= frames_after(window); ++i) {
      planes_[i + kMaxStackReach] = plane_at(i);
    }
  }

  const Plane<const T>& operator[](int frame) const { return planes_[frame + kMaxStackReach]; }

 private:
  std::array<Plane<const T>, 2 * kMaxStackReach + 1> planes_;
};

template <class T>
Windows<T> windows_of(const Frames<T>& frames, const StackWindow& window, const GateLimits& gate) {
  static_assert(Windows<T>::kMaxSamples == kMaxStackSamples);
  const StackSample reach = reach_of(window);
  Windows<T> windows{frames[0], gate, reach.dx, reach.dy, 0, {}};
  for (const StackSample s : window.samples) {
    windows.samples[windows.sample_count++] = {frames[s.frame].data, s.dx, s.dy,
                                               s.dy * frames[0].pitch + s.dx};
  }
  return windows;
}

}  // namespace cellular
