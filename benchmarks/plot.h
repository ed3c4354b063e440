// Curves of energy against time, as SVG.
#pragma once

#include <opencv2/core.hpp>
#include <string>
#include <vector>

namespace benchmark {

struct Curve {
  std::string name;
  std::vector<cv::Point2d> points;  ///< Seconds, and percent above alpha-expansion.
};

struct Panel {
  std::string title;
  std::vector<Curve> curves;
};

/// Two panels to a row. Both axes are logarithmic, and a point beyond one is drawn at its end.
std::string plot(const std::vector<Panel>& panels);

}  // namespace benchmark
