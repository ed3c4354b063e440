// The calibration of a stereo camera. docs/rig-file.md gives the file and the lenses' equations.
//
//   cellular::StereoMatcher matcher({.calibration = cellular::StereoRig::load("rig.json")});
//   matcher.compute(left, right, {.depth = view_of_floats});
//
// A camera's x runs rightwards, its y downwards and its z forwards. Pixel (0, 0) is the centre of
// the top left pixel. Lengths are in metres.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "cellular/disparity.h"
#include "cellular/export.h"

namespace cellular {

/// OpenCV's models, with its coefficients in its order.
enum class Lens {
  pinhole,   ///< k1, k2, p1, p2, k3.
  rational,  ///< Those, and k4, k5, k6.
  fisheye,   ///< k1, k2, k3, k4.
};

/// "pinhole", "rational" or "fisheye".
CELLULAR_API std::string_view name_of(Lens lens);
/// How many coefficients it has.
CELLULAR_API int coefficients_of(Lens lens);

/// Row by row.
using Rotation = std::array<double, 9>;
inline constexpr Rotation kNoRotation{1, 0, 0, 0, 1, 0, 0, 0, 1};

struct Camera {
  Lens lens = Lens::pinhole;
  double fx = 0;  ///< The focal lengths and the principal point, in pixels.
  double fy = 0;
  double cx = 0;
  double cy = 0;
  double skew = 0;                     ///< The entry of the camera matrix between fx and cx.
  std::array<double, 8> distortion{};  ///< Those that the lens does not have are 0.

  bool operator==(const Camera&) const = default;
};

/// The ideal cameras, side by side, whose views are matched.
struct Rectification {
  double focal = 0;  ///< This and the next three are as in StereoGeometry.
  double cx = 0;
  double cy = 0;
  double offset = 0;
  /// Takes a point from the left camera's axes to the rectified ones.
  Rotation rotation = kNoRotation;

  bool operator==(const Rectification&) const = default;
};

struct CELLULAR_API StereoRig {
  int width = 0;  ///< Of the frames that it was calibrated with; both are 0 if that is not known.
  int height = 0;
  Camera left{};
  Camera right{};
  /// A point p in the left camera's axes is rotation * p + translation in the right one's.
  Rotation rotation = kNoRotation;
  std::array<double, 3> translation{};
  std::optional<Rectification> rectified{};  ///< If there is none, `fitted_to` chooses one.
  std::string path{};                        ///< Of the file that it came from, if any.

  /// Cameras whose views are rectified already.
  static StereoRig of(const StereoGeometry& geometry, int width, int height);

  /// Both throw FileError.
  static StereoRig load(const std::string& path);
  static StereoRig from_json(std::string_view json, const std::string& path);
  /// The contents of its file.
  std::string json() const;

  /// The rig for frames of that size, with `rectified` set. It is scaled if they have the shape of
  /// its own. Throws InvalidArgument if they may have been cropped, or be another camera's.
  StereoRig fitted_to(int frame_width, int frame_height) const;
  /// Of the results for such frames, to turn them into points. Throws as `fitted_to` does.
  StereoGeometry geometry(int frame_width, int frame_height) const;

  bool operator==(const StereoRig&) const = default;
};

/// Throws InvalidArgument unless it describes two cameras side by side, the left one on the left.
CELLULAR_API void validate(const StereoRig& rig);

}  // namespace cellular
