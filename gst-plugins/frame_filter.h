// Takes GStreamer's frames through a StackDenoiser, plane by plane and field by field.
#pragma once

#include <cstdint>
#include <vector>

#include "cellular/stack_filter.h"
#include "common/frames.h"

namespace cellmat {

class FrameFilter {
 public:
  static constexpr unsigned kColorComponents = 0b111;  // Alpha would be the fourth.

  struct Options {
    unsigned components = kColorComponents;  ///< Bit c selects the format's component c.
    int gray_depth = cellular::SampleFormat().depth;

    bool operator==(const Options&) const = default;
  };

  /// As StackDenoiser::push. `result` is null while none is due. The findings have the levels of
  /// the first plane, and the rest of the plane and field with the most impulses.
  cellular::StackFindings push(cellular::StackDenoiser& denoiser, const Options& options,
                               const Frame& input, const Frame* result);
  void drain(cellular::StackDenoiser& denoiser, const Frame& result) const;

 private:
  template <class T>
  cellular::View<const T> native_plane(const Frame& frame, int index);

  int fields_ = 1;  ///< Of the last frame that was pushed.
  std::vector<std::uint16_t> swapped_;
};

}  // namespace cellmat
