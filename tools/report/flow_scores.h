// The standard scores of a flow.
#pragma once

#include <opencv2/core.hpp>

namespace cellmat {

/// Over the known pixels: those where neither component of the truth is NaN or above 1e9.
struct FlowScores {
  size_t known = 0;           ///< If none, the rest is NaN.
  double endpoint_error = 0;  ///< The mean length of the error, in pixels.
  double angular_error = 0;   ///< The mean angle between the vectors (u, v, 1), in degrees.
  double bad_1 = 0;           ///< The percentage that is off by more than 1 pixel.
  double bad_3 = 0;
  double outliers = 0;  ///< KITTI's Fl: off by more than 3 pixels, and by more than 5%.
};

FlowScores score_flow(const cv::Mat2f& flow, const cv::Mat2f& truth);

}  // namespace cellmat
