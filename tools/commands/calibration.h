// From a pixel and its disparity to a point in space.
#pragma once

#include <opencv2/core.hpp>
#include <optional>

namespace CLI {
class App;
}

namespace cellmat {

struct Calibration {
  double focal = 0;     ///< In pixels.
  double baseline = 0;  ///< Its unit is the points'.
  /// The left view's principal point; by default, its middle.
  std::optional<double> cx{};
  std::optional<double> cy{};
  double offset = 0;  ///< The right view's cx less the left's: Middlebury's doffs.

  bool is_given() const { return focal != 0 || baseline != 0 || cx || cy || offset != 0; }
  bool is_complete() const { return focal != 0 && baseline != 0; }

  /// x runs rightwards, y downwards and z away from the left camera. There is none for a point at
  /// or beyond infinity.
  std::optional<cv::Vec3f> point_at(cv::Point2d pixel, double disparity, cv::Size image) const;
};

void add_calibration(CLI::App& command, Calibration& calibration);

}  // namespace cellmat
