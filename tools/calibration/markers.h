// ArUco markers, whose interface differs between OpenCV's versions.
#pragma once

#include <map>
#include <opencv2/core.hpp>
#include <vector>

namespace cellmat {

/// By their numbers. A marker's corners run clockwise from its top left.
using Markers = std::map<int, std::vector<cv::Point2f>>;

inline constexpr int kMarkerDictionaries = 6;

/// `dictionary` is below kMarkerDictionaries. Throws if OpenCV was built without ArUco.
Markers find_markers(const cv::Mat1b& grey, int dictionary);

}  // namespace cellmat
