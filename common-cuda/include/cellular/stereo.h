// Dense disparity and depth from a stereo camera, by distributed local search.
//
// Disparity belongs to the left view: left (x, y) matches right (x - d, y). The views must be
// rectified, unless there is a calibration. Then every result is on the rectified left view's grid.
//
//   cellular::StereoMatcher matcher;
//   matcher.compute(left, right, {.disparity = view_of_floats});
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "cellular/camera.h"
#include "cellular/execution.h"
#include "cellular/image.h"
#include "cellular/local_search.h"
#include "cellular/preset.h"

namespace cellular {

inline constexpr int kMaxDisparities = 1024;  ///< The widest range.
inline constexpr int kMaxDisparity = 2047;    ///< The largest magnitude in a range.
inline constexpr int kMinStereoWindow = 3;
inline constexpr int kMaxStereoWindow = 15;

inline constexpr int kMaxStereoSmoothings = 5;

/// A pixel with less confidence has no depth, unless `min_confidence` is set.
inline constexpr float kSafeConfidence = 0.6F;

enum class StereoModel {
  robust,     ///< For real cameras: this project's energy, a cross-check, and fractions of a pixel.
  published,  ///< The thesis's energy, and its whole labels as the search leaves them.
};

/// "robust" or "published".
CELLULAR_API std::string_view name_of(StereoModel model);

/// What a preset sets.
struct CELLULAR_API StereoEffort {
  StereoModel model = StereoModel::robust;
  LocalSearch search{};

  // The robust model's steps after the search.
  bool votes =
      false;  ///< Looks for an occluded pixel's background all around, and not only in its row.
  int medians = 0;  ///< Passes of the colour-weighted median, 0 to 4.
  /// Passes that smooth surfaces, each twice as wide as the last; 0 to kMaxStereoSmoothings.
  int smoothings = 0;

  /// The `reference` preset has the published model, whatever `model` is.
  static StereoEffort of(Preset preset, StereoModel model = StereoModel::robust);
};

struct StereoOptions {
  int min_disparity = 0;  ///< May be negative.
  /// Up to kMaxDisparities; 0 finds the range from the pair. What lies beyond it is invalid.
  int num_disparities = 0;
  /// The side of the robust model's census window; odd, 3 to kMaxStereoWindow.
  int window = 5;
  /// A pixel passes the cross-check if the right view's disparity at its match is within this many
  /// pixels of its own. A negative value skips the check, and with it half the search.
  int cross_check_tolerance = 0;
  /// The robust model gives pixels that fail the cross-check their background's disparity. If this
  /// is off they are invalid, in either model.
  bool fill_occlusions = true;
  StereoEffort effort = StereoEffort::of(kDefaultPreset);
  /// Starts from the last pair's result, which takes fewer rounds and flickers less.
  bool temporal = false;
  PublishedEnergy energy{};  ///< Of the published model.
  std::uint32_t seed = 0;    ///< Of random starts and operators.
  bool record_energies =
      false;  ///< For StereoMatcher::energies. A GPU is waited for at each round.

  /// Measures how far the right view's rows are off, and moves them back. The robust model only.
  bool correct_drift = true;
  /// Rectifies the views, and allows depth. Pixels that either lens does not cover are invalid.
  std::optional<StereoRig> calibration{};
  float max_depth = 0;        ///< In metres: farther pixels have no depth. 0 sets no limit.
  float depth_unit = 0.001F;  ///< The metres in one level of `encoded_depth`.
  /// From 0 to 1: a pixel whose chance of being right is less has no disparity and no depth. If it
  /// is negative, the disparity stays dense and depth needs kSafeConfidence.
  float min_confidence = -1;

  /// The highest that a result can have.
  int max_disparity() const {
    return num_disparities > 0 ? min_disparity + num_disparities - 1
                               : std::min(min_disparity + kMaxDisparities - 1, kMaxDisparity);
  }
};

/// Disparity as 16-bit grey: max(1, (d - offset) * scale), and 0 where it is invalid or too
/// high to hold. The defaults are KITTI's.
struct DisparityEncoding {
  int offset = 0;
  int scale = 256;
  ByteOrder byte_order = ByteOrder::little;
};

/// The forms of the result. Set those you want; each has the size of the views.
struct StereoOutputs {
  View<float> disparity{};          ///< In pixels; min_disparity - 1 where invalid.
  View<std::int16_t> sixteenths{};  ///< The same times 16, as OpenCV's matchers give it.
  View<std::uint16_t> encoded{};    ///< As `encoding` says.
  DisparityEncoding encoding{};
  View<std::uint8_t> consistent{};  ///< 255 where the cross-check passed, else 0.
  /// Blue (far) to red (near) over the range; black where invalid. If the range is found, the scale
  /// stays that of an earlier pair until the scene changes.
  Picture picture{};
  /// 255 times the chance that the disparity is within 2 pixels or 3% of the truth. It is 0 where
  /// that is invalid for another reason than `min_confidence`.
  View<std::uint8_t> confidence{};

  // These need a calibration.
  View<float> depth{};  ///< In metres along the optical axis; NaN where it is unknown.
  /// In `depth_unit`, and in the byte order of `encoding`; 0 where unknown or too far to hold.
  View<std::uint16_t> encoded_depth{};
  Picture rectified{};  ///< The left view, in 8 bits; black where its lens does not cover it.
};

/// What seems to be wrong with a pair.
enum class StereoFault {
  none,
  swapped,        ///< The left view is the right camera's.
  not_rectified,  ///< Matching points are in different rows.
  out_of_range,   ///< Some of the scene is beyond the range, or beyond what `encoded` can hold.
  unrelated,      ///< The views have little in common.
};

/// "none", "swapped", "not-rectified", "out-of-range" or "unrelated".
CELLULAR_API std::string_view name_of(StereoFault fault);

/// How many rows lower than the left view the right one showed a point.
struct RowDrift {
  double offset = 0;  ///< In the middle of the view.
  double roll = 0;    ///< So many more at its right edge, and fewer at its left.
  double zoom = 0;    ///< So many more at its bottom, and fewer at its top.

  bool operator==(const RowDrift&) const = default;
};

/// What the matcher found out about a pair.
struct StereoReport {
  /// As it was set; or, in multiples of 16, as many as all but stray matches need. On video that
  /// shrinks only when the scene changes.
  int num_disparities = 0;
  /// The share of the pixels that passed the cross-check, from 0 to 1. NaN if there was none.
  double consistent_share = 0;
  Levels levels{};
  StereoFault fault = StereoFault::none;
  std::string warning{};  ///< The fault and its remedy, in a sentence. Empty if there is none.
  /// What was corrected; all 0 if the pair was left alone. On video it holds still.
  RowDrift drift{};
};

/// Each throws InvalidArgument as `compute` would, so that a caller can refuse settings early.
CELLULAR_API void validate(const StereoOptions& options);
CELLULAR_API void validate(const DisparityEncoding& encoding, const StereoOptions& options);

/// Keeps its scratch memory between calls. Use one object on one thread at a time.
class CELLULAR_API StereoMatcher {
 public:
  explicit StereoMatcher(const StereoOptions& options = {}, const Execution& execution = {});
  StereoMatcher(StereoMatcher&& other) noexcept;
  StereoMatcher& operator=(StereoMatcher&& other) noexcept;
  ~StereoMatcher();

  const StereoOptions& options() const;
  void set_options(const StereoOptions& options);

  /// The backend in use: never `automatic`.
  Backend backend() const;

  /// The views have one size, and may differ in format.
  void compute(const Image& left, const Image& right, const StereoOutputs& outputs);

  /// Of the last `compute`. A GPU is waited for, and if few pixels passed the cross-check, the call
  /// takes a moment to find out why. Throws InvalidArgument if there is no result yet.
  const StereoReport& report();

  /// Forgets the last pair, for `temporal`, the drift and the picture's scale. So does another
  /// size, range, model or calibration.
  void reset();

  /// The left view's energy at the start of each level and after each round, in the last `compute`.
  /// Empty unless `record_energies` or the search's `patience` is set.
  const std::vector<RoundEnergy>& energies() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cellular
