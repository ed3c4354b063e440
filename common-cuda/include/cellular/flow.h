// Dense optical flow, by distributed local search and a continuous relaxation.
//
// Flow runs from the first frame to the second, in pixels, on the first frame's grid.
//
//   cellular::FlowEstimator estimator;
//   estimator.compute(first, second, {.flow = view_of_vectors});
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "cellular/execution.h"
#include "cellular/image.h"
#include "cellular/local_search.h"
#include "cellular/preset.h"

namespace cellular {

struct FlowVector {
  float u;  ///< To the right.
  float v;  ///< Down.
};

enum class FlowModel {
  robust,     ///< This project's: a pyramid of searches, with a continuous relaxation.
  published,  ///< The thesis's: a search for labels of 1/8 pixel, a cross-check and a median.
};

/// "robust" or "published".
CELLULAR_API std::string_view name_of(FlowModel model);

/// What a preset sets. Level 0 of the pyramid is full size, and each level halves the last.
struct CELLULAR_API FlowEffort {
  FlowModel model = FlowModel::robust;

  // Of the robust model.
  bool color = false;    ///< Whether to use colour, where frames have it, or only luma.
  bool blur = true;      ///< Whether to smooth the frames a little first.
  int finest_level = 0;  ///< The last level that is solved, 0 to 3; the result is enlarged from it.
  int search_level = 2;  ///< The last level of the discrete search, from finest_level to 8.
  int keypoint_level = 1;  ///< The last level at which keypoints are matched, 0 to 16 (none).
  int median_level = 1;    ///< The last level that gets the weighted median, 0 to 16 (none).
  int node_spacing = 4;    ///< Pixels between the nodes of the search, 2 to 8.
  int rounds = 3;          ///< At search_level, 1 to 64. Each smaller level takes one more.
  int smoothness = 500;    ///< The cost of nodes a pixel apart at search_level, 0 to 4096.
  int warps = 3;           ///< Linearisations at each level but the finest, 0 to 16.
  int finest_warps = 1;    ///< The same at the finest level, 0 to 16.
  int relax_sweeps = 6;    ///< Red-black sweeps for each linearisation, 1 to 64.

  LocalSearch search{};  ///< Of the published model.

  /// The `reference` preset has the published model.
  static FlowEffort of(Preset preset);
};

/// The published model's energy: the mean of the thesis's Eq. 2.17 over a window around each pixel,
/// plus `lambda` times the L1 distance, in pixels, between the flow of each two 4-neighbours.
struct PublishedFlowEnergy {
  int window = 7;             ///< Its side; odd, from 1 to 15.
  int gradient_percent = 90;  ///< Eq. 2.17's alpha; 0 to 100.
  float lambda = 0.5F;        ///< 0 to 1000.
  /// The longest motion along each axis, in pixels; 1 to 2047, or to 63 with a message or line
  /// move.
  int max_motion = 24;
};

struct FlowOptions {
  std::uint32_t seed = 0;  ///< Of random starts and operators.
  FlowEffort effort = FlowEffort::of(kDefaultPreset);
  /// Starts from the last flow wherever that still fits, and takes fewer rounds. For the robust
  /// model.
  bool temporal = false;
  PublishedFlowEnergy energy{};
  /// For FlowEstimator::energies. A GPU is waited for at each round.
  bool record_energies = false;
};

enum class FlowStyle {
  color,   ///< The Middlebury colour wheel: hue is direction, and white is no motion.
  arrows,  ///< A grid of arrows in the wheel's hues, on the dimmed frame.
};

/// "color" or "arrows".
CELLULAR_API std::string_view name_of(FlowStyle style);

/// The forms of the result. Set those you want; each has the size of the frames.
struct FlowOutputs {
  /// A `picture_range` that is the longest motion in the result.
  static constexpr float kFitRange = -1;

  View<FlowVector> flow{};  ///< Always finite.
  /// 255 where the forward-backward check passed, else 0. With the robust model it has the
  /// resolution of `search_level` or `keypoint_level`, whichever is finer.
  View<std::uint8_t> consistent{};
  Picture picture{};
  /// The motion, in pixels, that `picture` shows by a full colour or a full arrow. 0 means a
  /// hundredth of the frame's width plus height, which holds still on video.
  float picture_range = 0;
  FlowStyle style = FlowStyle::color;
  /// 255 times the chance that the flow is within 2 pixels, or 3%, of the truth. It is 0 at a cut.
  View<std::uint8_t> confidence{};
};

/// Which way the flow of a video runs.
enum class FlowDirection {
  forward,   ///< From the last frame to this one, on the last frame's grid.
  backward,  ///< From this frame to the last one, on this frame's grid.
};

/// "forward" or "backward".
CELLULAR_API std::string_view name_of(FlowDirection direction);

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

  /// The flow between two frames of one size and format. If `initial` is given the search starts
  /// from it, or with the robust model from the parts of it that match. It may be the same view as
  /// `outputs.flow`. `second` becomes the last frame for `next`.
  void compute(const Image& first, const Image& second, const FlowOutputs& outputs,
               View<const FlowVector> initial = {});

  /// The flow between the last frame and this one, for video: each frame is prepared only once.
  /// It is zero for the first frame, after `reset`, and when the size, `model`, `color` or `blur`
  /// changes: then there is no last frame, and the call returns false.
  bool next(const Image& frame, const FlowOutputs& outputs,
            FlowDirection direction = FlowDirection::forward);

  /// Forgets the last frame, and the last flow.
  void reset();

  /// Whether the last two frames show different scenes. A GPU is waited for.
  bool is_cut();

  /// What was found to be black and white in the last frame. A GPU is waited for.
  Levels levels();

  /// The published model's energy for the last flow, at the start of each level and after each
  /// round. It is scaled by 16 times the window's area. Empty unless `record_energies` or
  /// the search's `patience` is set.
  const std::vector<RoundEnergy>& energies() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cellular
