#include "report/flow_scores.h"

#include <cmath>

namespace cellmat {

FlowScores score_flow(const cv::Mat2f& flow, const cv::Mat2f& truth) {
  constexpr float kUnknown = 1e9;
  FlowScores scores;
  for (int y = 0; y < truth.rows; ++y) {
    for (int x = 0; x < truth.cols; ++x) {
      if (!(std::abs(truth(y, x)[0]) <= kUnknown && std::abs(truth(y, x)[1]) <= kUnknown)) continue;
      const cv::Vec3d found(flow(y, x)[0], flow(y, x)[1], 1);
      const cv::Vec3d right(truth(y, x)[0], truth(y, x)[1], 1);
      const double error = cv::norm(found - right);
      ++scores.known;
      scores.endpoint_error += error;
      scores.angular_error +=
          std::atan2(cv::norm(found.cross(right)), found.dot(right)) * 180 / CV_PI;
      scores.bad_1 += error > 1 ? 100 : 0;
      scores.bad_3 += error > 3 ? 100 : 0;
      scores.outliers += error > 3 && error > 0.05 * cv::norm(truth(y, x)) ? 100 : 0;
    }
  }
  for (double* sum : {&scores.endpoint_error, &scores.angular_error, &scores.bad_1, &scores.bad_3,
                      &scores.outliers}) {
    *sum /= static_cast<double>(scores.known);
  }
  return scores;
}

}  // namespace cellmat
