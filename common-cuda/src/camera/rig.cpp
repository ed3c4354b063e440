// Checks a rig, fits it to the frames, and chooses its rectified cameras.
#include <algorithm>

#include "camera/space.h"
#include "camera/view_map.h"
#include "runtime/arguments.h"

namespace cellular {
namespace {

constexpr double kLargest = 1e9;  // Of any number in a rig.
// Rotations are often printed with four decimals.
constexpr double kRotationTolerance = 1e-3;
// Rounding a scaled frame's sides leaves its pixels this far from square.
constexpr double kSquareTolerance = 0.005;
// Frames that are closer than this to the rig's size were more likely cropped than scaled.
constexpr double kLeastRescaling = 0.05;
// With no size to go by, the principal point must be within this share of each side of the middle.
constexpr double kMostOffCentre = 0.1;

void require_positive(const std::string& name, double value) {
  if (!(value > 0 && value <= kLargest)) reject(name, " is ", value, "; it must be above 0");
}

void require_finite(const std::string& name, double value) {
  require_range(name, value, -kLargest, kLargest);
}

void validate(const Camera& camera, const std::string& side) {
  require_positive(side + ".fx", camera.fx);
  require_positive(side + ".fy", camera.fy);
  require_finite(side + ".cx", camera.cx);
  require_finite(side + ".cy", camera.cy);
  require_finite(side + ".skew", camera.skew);
  const int count = coefficients_of(camera.lens);
  for (int i = 0; i < std::ssize(camera.distortion); ++i) {
    require_finite(side + ".distortion", camera.distortion[i]);
    if (i >= count && camera.distortion[i] != 0)
      reject(side, ".distortion is too long; a ", name_of(camera.lens), " lens has ", count);
  }
}

void require_rotation(const char* name, const Rotation& r) {
  bool fits = dot(cross(row_of(r, 0), row_of(r, 1)), row_of(r, 2)) > 0;
  for (int i = 0; i < 9; ++i) {
    const double product = dot(row_of(r, i / 3), row_of(r, i % 3));
    fits = fits && std::abs(product - kNoRotation[i]) <= kRotationTolerance;
  }
  if (!fits) reject(name, " is no rotation matrix");
}

// From the left camera to the right one, in the left one's axes.
Vector3 along_baseline(const StereoRig& rig) {
  const auto [x, y, z] = rig.translation;
  return normalised(rotated(inverse(rig.rotation), {-x, -y, -z}));
}

// The left camera, if the two are ideal and side by side already.
std::optional<Rectification> as_it_stands(const StereoRig& rig) {
  const Camera& left = rig.left;
  const auto is_ideal = [&](const Camera& camera) {
    return camera.lens != Lens::fisheye &&
           camera == Camera{camera.lens, left.fx, left.fy, camera.cx, left.cy};
  };
  if (!is_ideal(left) || !is_ideal(rig.right) || rig.rotation != kNoRotation ||
      rig.translation[1] != 0 || rig.translation[2] != 0 ||
      std::abs(left.fy / left.fx - 1) > kSquareTolerance)
    return std::nullopt;
  return Rectification{left.fx, left.cx, left.cy, rig.right.cx - left.cx};
}

// The cameras look between the real ones. They keep the resolution that those have at their
// centres, and what is in the middle of the frames stays there.
Rectification chosen_for(const StereoRig& rig) {
  const Rotation to_left = inverse(rig.rotation);
  const Vector3 right_axis = rotated(to_left, {0, 0, 1});
  const Vector3 x = along_baseline(rig);
  const Vector3 y = normalised(cross({right_axis[0], right_axis[1], right_axis[2] + 1}, x));
  const Vector3 z = cross(x, y);
  Rectification ideal{.focal = (rig.left.fx + rig.left.fy + rig.right.fx + rig.right.fy) / 4,
                      .cx = (rig.width - 1) / 2.0,
                      .cy = (rig.height - 1) / 2.0,
                      .rotation = {x[0], x[1], x[2], y[0], y[1], y[2], z[0], z[1], z[2]}};
  const auto middle_of = [&](const Camera& camera) {
    return Vector3{(ideal.cx - camera.cx) / camera.fx, (ideal.cy - camera.cy) / camera.fy, 1};
  };
  for (const Vector3& ray : {middle_of(rig.left), rotated(to_left, middle_of(rig.right))}) {
    ideal.cx -= ideal.focal * dot(x, ray) / dot(z, ray) / 2;
    ideal.cy -= ideal.focal * dot(y, ray) / dot(z, ray) / 2;
  }
  return ideal;
}

void require_centred(const StereoRig& rig, Size frames) {
  const double cx = (rig.left.cx + rig.right.cx) / 2;
  const double cy = (rig.left.cy + rig.right.cy) / 2;
  if (std::abs(cx / frames.width - 0.5) <= kMostOffCentre &&
      std::abs(cy / frames.height - 0.5) <= kMostOffCentre)
    return;
  reject("the calibration gives no size, and its principal point (", std::lround(cx), ", ",
         std::lround(cy), ") is far from the middle of frames of ", frames,
         "; give the size that it was made for, with cellmat calibrate --from FILE --size WxH");
}

void scale(StereoRig& rig, Size frames) {
  const double across = static_cast<double>(frames.width) / rig.width;
  const double down = static_cast<double>(frames.height) / rig.height;
  const bool has_shape = std::abs(across - down) < 1.0 / rig.width + 1.0 / rig.height;
  if (!has_shape || std::abs(across - 1) < kLeastRescaling) {
    reject("the frames are ", frames, " but the calibration is for ", Size{rig.width, rig.height},
           "; they may have been cropped, so calibrate at their size");
  }
  // The frame's corner, which stays in place, is half a pixel before the first pixel's centre.
  const auto scale_centre = [&](auto& camera) {
    camera.cx = (camera.cx + 0.5) * across - 0.5;
    camera.cy = (camera.cy + 0.5) * down - 0.5;
  };
  for (Camera* camera : {&rig.left, &rig.right}) {
    scale_centre(*camera);
    camera->fx *= across;
    camera->skew *= across;
    camera->fy *= down;
  }
  if (!rig.rectified) return;
  scale_centre(*rig.rectified);
  rig.rectified->focal *= across;
  rig.rectified->offset *= across;
}

}  // namespace

void validate(const StereoRig& rig) {
  if (rig.width != 0 || rig.height != 0) require_size("the calibration", {rig.width, rig.height});
  validate(rig.left, "left");
  validate(rig.right, "right");
  require_rotation("rotation", rig.rotation);
  require_positive("the baseline", length_of(rig.translation));
  const double rightwards = along_baseline(rig)[0];
  if (rightwards < -std::sqrt(0.5))
    reject("the right camera is to the left of the left one; exchange the two");
  if (rightwards < std::sqrt(0.5) || rig.rotation[8] < 0.5)
    reject("the cameras must be side by side, and look within 60 degrees of the same way");
  if (!rig.rectified) return;
  require_positive("rectified.focal", rig.rectified->focal);
  require_finite("rectified.cx", rig.rectified->cx);
  require_finite("rectified.cy", rig.rectified->cy);
  require_finite("rectified.offset", rig.rectified->offset);
  require_rotation("rectified.rotation", rig.rectified->rotation);
  const auto [x, y, z] = rotated(rig.rectified->rotation, along_baseline(rig));
  if (x < 0 || std::max(std::abs(y), std::abs(z)) > kRotationTolerance)
    reject("rectified.rotation does not turn the baseline into a row");
}

StereoRig StereoRig::of(const StereoGeometry& geometry, int width, int height) {
  const Camera left{Lens::pinhole, geometry.focal, geometry.focal,
                    geometry.cx.value_or((width - 1) / 2.0),
                    geometry.cy.value_or((height - 1) / 2.0)};
  StereoRig rig{width, height, left, left, kNoRotation, {-geometry.baseline, 0, 0}};
  rig.right.cx += geometry.offset;
  return rig;
}

StereoRig StereoRig::fitted_to(int frame_width, int frame_height) const {
  const Size frames{frame_width, frame_height};
  validate(*this);
  require_size("the frames", frames);
  StereoRig rig = *this;
  if (is_rectified_already(rig)) rig.rectified.reset();
  if (width == 0) {
    require_centred(rig, frames);
  } else if (frames != Size{width, height}) {
    scale(rig, frames);
  }
  rig.width = frame_width;
  rig.height = frame_height;
  if (!rig.rectified) rig.rectified = as_it_stands(rig).value_or(chosen_for(rig));
  return rig;
}

StereoGeometry StereoRig::geometry(int frame_width, int frame_height) const {
  const Rectification ideal = fitted_to(frame_width, frame_height).rectified.value();
  return {ideal.focal, length_of(translation), ideal.cx, ideal.cy, ideal.offset};
}

bool is_rectified_already(const StereoRig& rig) {
  return rig.rectified && rig.rectified == as_it_stands(rig);
}

}  // namespace cellular
