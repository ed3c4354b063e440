// Fits a rig to views of a board, and leaves out those that add nothing or do not fit.
#pragma once

#include <optional>

#include "calibration/board.h"
#include "cellular/camera.h"

namespace cellmat {

struct LeftOut {
  std::string name;
  std::string reason;
};

struct FittedRig {
  cellular::StereoRig rig;
  std::vector<BoardView> views;  ///< That were used.
  /// For each of those: how far its corners are from where the rig puts them, in pixels, as a root
  /// mean square.
  std::vector<double> errors;
  /// The larger standard deviation of the focal lengths, as a share of them; 0 if it is not known.
  double focal_doubt = 0;
  double tilt = 0;  ///< The widest angle between two poses of the board, in degrees.

  /// Over all the views.
  double error() const;
  /// The share of a frame that the corners span, in the view where that is less.
  double coverage() const;
};

/// With no `lens`, it is a pinhole unless a fisheye fits clearly better. Adds to `left_out`. Throws
/// InvalidArgument if the views do not determine a rig.
FittedRig fit_rig(std::vector<BoardView> views, cv::Size size, std::optional<cellular::Lens> lens,
                  std::vector<LeftOut>& left_out);

}  // namespace cellmat
