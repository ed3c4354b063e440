// Curves of a score against time, as SVG.
#pragma once

#include <opencv2/core.hpp>
#include <string>
#include <vector>

namespace benchmark {

struct Axis {
  std::string title;
  /// Evenly spaced, from the first end to the other. A point beyond an end is drawn there.
  std::vector<double> ticks;
  bool is_logarithmic;

  /// With a tick at each power of ten.
  static Axis logarithmic(std::string title, double least, double most);
  /// With a few round ticks.
  static Axis linear(std::string title, double least, double most);
};

struct Curve {
  std::string name;
  std::vector<cv::Point2d> points;
  std::vector<std::string> labels{};  ///< Of the points, if they have any.
};

struct Panel {
  std::string title;
  std::vector<Curve> curves;
  Axis x{};
  Axis y{};
};

/// Two panels to a row.
std::string plot(const std::vector<Panel>& panels);

struct Standing {
  std::string method;
  double milliseconds;
  double score;
};

/// Methods whose names start with one word, such as "DIS fast" and "DIS medium", are one curve.
Panel score_against_time(std::string title, std::string score, const std::vector<Standing>& all);

}  // namespace benchmark
