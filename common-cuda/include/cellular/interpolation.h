// Frames between frames, along the optical flow.
//
//   cellular::FrameInterpolator interpolator;
//   interpolator.compute(first, second, 0.5, {{{{pixels, pitch}}}});
#pragma once

#include <memory>

#include "cellular/flow.h"

namespace cellular {

struct InterpolationOptions {
  FlowEffort effort = FlowEffort::of(kDefaultPreset);  ///< Its model must be the robust one.
};

/// Throws InvalidArgument as the interpolator would, so that a caller can refuse settings early.
CELLULAR_API void validate(const InterpolationOptions& options);

/// Keeps its scratch memory between calls. Use one object on one thread at a time.
///
/// A `time` runs from 0 at the earlier frame to 1 at the later one, and those give exact copies. So
/// does any time across a cut: of the nearer frame, and at 0.5 of the earlier. The fourth value of
/// a pixel, such as alpha, moves with the others.
class CELLULAR_API FrameInterpolator {
 public:
  explicit FrameInterpolator(const InterpolationOptions& options = {},
                             const Execution& execution = {});
  FrameInterpolator(FrameInterpolator&& other) noexcept;
  FrameInterpolator& operator=(FrameInterpolator&& other) noexcept;
  ~FrameInterpolator();

  const InterpolationOptions& options() const;
  void set_options(const InterpolationOptions& options);

  /// The backend in use: never `automatic`.
  Backend backend() const;

  /// The frame at `time` between two of one size and format. They become the last two for `draw`.
  void compute(const Image& first, const Image& second, double time, const FrameBuffer& result);

  /// For video: takes a copy of a frame. Returns false if none before it has its size and format.
  bool next(const Image& frame);

  /// The frame at `time` between the last two. Their flow is found once, when it is first needed.
  /// If the pair before had its own found, paths bend as the change between the two suggests.
  /// With only one frame, this is a copy of it; with none, it throws InvalidArgument.
  void draw(double time, const FrameBuffer& result);

  /// Whether the last two frames show different scenes. It needs their flow, and waits for a GPU.
  bool is_cut();

  /// Forgets the frames.
  void reset();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cellular
