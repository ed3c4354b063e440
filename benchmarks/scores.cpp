#include "scores.h"

#include <cmath>
#include <numeric>

#include "report/disparity_scores.h"
#include "report/flow_scores.h"

namespace benchmark {

double bad_pixels(const cv::Mat1f& disparity, const cv::Mat1f& truth, float tolerance) {
  return cellmat::bad_pixels(cellmat::known_errors(cellmat::fill_invalid(disparity), truth),
                             tolerance);
}

double endpoint_error(const cv::Mat2f& flow, const cv::Mat2f& truth) {
  return cellmat::score_flow(flow, truth).endpoint_error;
}

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

double geometric_mean(const std::vector<double>& values) {
  double logarithms = 0;
  for (const double value : values) logarithms += std::log(value);
  return std::exp(logarithms / values.size());
}

}  // namespace benchmark
