// What a calibration becomes for frames of one size, and the launches that use it.
#pragma once

#include <optional>

#include "cellular/camera.h"
#include "runtime/arguments.h"
#include "runtime/workspace.h"
#include "stereo/delivery.h"

namespace cellular {

class Rectifier {
 public:
  explicit Rectifier(Executor& executor) : workspace_(executor) {}

  /// Does its work only if the rig or the size is new, and returns whether one is. Throws as
  /// StereoRig::fitted_to does.
  bool prepare(const std::optional<StereoRig>& rig, Size size);

  /// If there is a rig.
  const StereoGeometry& geometry() const { return geometry_; }

  /// Fills a view's colours from a frame that is not deep. `scratch` has 4 layers of its size.
  void import(const Frame& frame, int view, Plane<uint8_t> colour, Plane<uint8_t> scratch) const;
  /// From the left view's colours. The picture may be null.
  void draw(Plane<const uint8_t> colour, const Canvas& picture) const;
  /// For FoundDisparities::is_covered.
  Plane<const uint8_t> find_covered(const FoundDisparities& found) const;

 private:
  void upload_maps(const StereoRig& fitted);

  Workspace workspace_;
  std::optional<StereoRig> rig_;
  Size size_;
  StereoGeometry geometry_;
  Plane<int32_t> places_;    ///< Two layers for each view. Null if the frames need no resampling.
  Plane<uint8_t> coverage_;  ///< Null if both frames cover everything.
  Plane<uint8_t> is_covered_;
};

}  // namespace cellular
