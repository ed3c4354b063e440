#include "report/disparity_scores.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace cellmat {

cv::Mat1f fill_invalid(const cv::Mat1f& disparity, float lowest) {
  constexpr float kNone = std::numeric_limits<float>::infinity();
  cv::Mat1f filled(disparity.size());
  for (int y = 0; y < disparity.rows; ++y) {
    float on_left = kNone;
    for (int x = 0; x < disparity.cols; ++x) {
      if (disparity(y, x) >= lowest) on_left = disparity(y, x);
      filled(y, x) = on_left;
    }
    float on_right = kNone;
    for (int x = disparity.cols - 1; x >= 0; --x) {
      if (disparity(y, x) >= lowest) on_right = disparity(y, x);
      const float smaller = std::min(filled(y, x), on_right);
      filled(y, x) = smaller == kNone ? 0 : smaller;
    }
  }
  return filled;
}

cv::Mat1f known_errors(const cv::Mat1f& disparity, const cv::Mat1f& truth) {
  std::vector<float> errors;
  for (int y = 0; y < truth.rows; ++y) {
    for (int x = 0; x < truth.cols; ++x) {
      if (truth(y, x) != 0 && std::isfinite(truth(y, x)))
        errors.push_back(std::abs(disparity(y, x) - truth(y, x)));
    }
  }
  return cv::Mat1f(errors, true);
}

double bad_pixels(const cv::Mat1f& errors, float tolerance) {
  return 100.0 * cv::countNonZero(errors > tolerance) / static_cast<double>(errors.total());
}

}  // namespace cellmat
