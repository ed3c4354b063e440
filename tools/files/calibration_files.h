// Stereo calibrations in the files of OpenCV, ROS, Kalibr, KITTI and Middlebury, and in our own.
#pragma once

#include <opencv2/core.hpp>
#include <optional>
#include <string>
#include <vector>

#include "cellular/camera.h"

namespace cellmat {

/// What some files leave open. What a file has no use for is refused, but for the first two.
struct CalibrationHints {
  cv::Size frames{};     ///< KITTI's files describe both its raw and its rectified frames.
  bool is_grey = false;  ///< And both its grey and its colour cameras.
  std::optional<std::pair<int, int>> cameras{};  ///< KITTI and Kalibr: the left and the right one.
  std::optional<double> unit{};                  ///< OpenCV: the metres in a unit of T.
  std::optional<cellular::Lens> lens{};          ///< OpenCV.
};

struct Calibration {
  cellular::StereoRig rig;
  std::string source;  ///< Its format and which cameras were taken, in words.
};

/// The format is found from the contents. ROS has a file for each camera, and OpenCV may have
/// several. Throws FileError.
Calibration read_calibration(const std::vector<std::string>& paths, const CalibrationHints& hints);

/// From OpenCV's camera matrix and coefficients. Throws InvalidArgument if they do not fit.
cellular::Camera camera_of(cellular::Lens lens, const cv::Matx33d& matrix,
                           std::vector<double> distortion);
void set_pose(cellular::StereoRig& rig, const cv::Matx33d& rotation, const cv::Vec3d& translation);

}  // namespace cellmat
