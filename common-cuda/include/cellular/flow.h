// Dense optical flow, by distributed local search and a continuous relaxation.
//
// Flow runs from the first frame to the second, in pixels, on the first frame's grid.
//
//   cellular::FlowEstimator estimator;
//   estimator.compute(first, second, {.flow = view_of_vectors});
#pragma once

#include <cstdint>
#include <memory>

#include "cellular/execution.h"
#include "cellular/image.h"
#include "cellular/preset.h"

namespace cellular {

struct FlowVector {
  float u;  ///< To the right.
  float v;  ///< Down.
};

/// What a preset sets. Level 0 of the pyramid is full size, and each level halves the last.
struct CELLULAR_API FlowEffort {
  bool color;        ///< Whether to use colour, where frames have it, or only luma.
  bool blur;         ///< Whether to smooth the frames a little first.
  int finest_level;  ///< The last level that is solved, 0 to 3; the result is enlarged from it.
  int search_level;  ///< The last level of the discrete search, from finest_level to 8.
  int median_level;  ///< The last level that gets the weighted median, 0 to 16 (none).
  int node_spacing;  ///< Pixels between the nodes of the search, 2 to 8.
  int rounds;        ///< Rounds of the search at each level, 1 to 64.
  int smoothness;    ///< The search's cost of neighbours one pixel apart, 0 to 4096.
  int warps;         ///< Linearisations at each level but the finest, 1 to 16.
  int finest_warps;  ///< The same at the finest level, 1 to 16.
  int relax_sweeps;  ///< Red-black sweeps for each linearisation, 1 to 64.

  static FlowEffort of(Preset preset);
};

struct FlowOptions {
  std::uint32_t seed = 0;  ///< Of the search's random jumps.
  FlowEffort effort = FlowEffort::of(kDefaultPreset);
};

/// The forms of the result. Set those you want; each has the size of the frames.
struct FlowOutputs {
  View<FlowVector> flow{};  ///< Always finite.
  /// 255 where the forward-backward check passed, else 0. It has the resolution of `search_level`.
  View<std::uint8_t> consistent{};
  /// The Middlebury colour wheel: hue is direction, and white is no motion.
  Picture picture{};
  /// The motion, in pixels, that `picture` shows at full saturation. 0 means a hundredth of the
  /// frame's width plus height.
  float picture_range = 0;
};

/// Which way the flow of a video runs.
enum class FlowDirection {
  forward,   ///< From the last frame to this one, on the last frame's grid.
  backward,  ///< From this frame to the last one, on this frame's grid.
};

/// Throws InvalidArgument as the estimator would, so that a caller can refuse settings early.
CELLULAR_API void validate(const FlowOptions& options);

/// Keeps its scratch memory between calls. Use one object on one thread at a time.
class CELLULAR_API FlowEstimator {
 public:
  explicit FlowEstimator(const FlowOptions& options = {}, const Execution& execution = {});
  FlowEstimator(FlowEstimator&& other) noexcept;
  FlowEstimator& operator=(FlowEstimator&& other) noexcept;
  ~FlowEstimator();

  const FlowOptions& options() const;
  void set_options(const FlowOptions& options);

  /// The backend in use: never `automatic`.
  Backend backend() const;

  /// The flow between two frames of one size. The search starts from `initial` if it is given,
  /// which may be the same view as `outputs.flow`. `second` becomes the last frame for `next`.
  void compute(const Image& first, const Image& second, const FlowOutputs& outputs,
               View<const FlowVector> initial = {});

  /// The flow between the last frame and this one, for video: each frame is prepared only once.
  /// It is zero for the first frame, after `reset`, and when the size, `color` or `blur` changes.
  void next(const Image& frame, const FlowOutputs& outputs,
            FlowDirection direction = FlowDirection::forward);

  /// Forgets the last frame.
  void reset();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cellular
