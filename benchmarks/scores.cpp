#include "scores.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <opencv2/imgproc.hpp>

#include "disparity_scores.h"
#include "flow_scores.h"

namespace benchmark {
namespace {

constexpr int kRecallWindow = 5;

double percent(double part, double whole) { return 100 * part / whole; }

cv::Mat1b contours(const cv::Mat1i& labels) {
  cv::Mat padded;
  cv::copyMakeBorder(labels, padded, 0, 1, 0, 1, cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
  const cv::Mat right = padded(cv::Rect({1, 0}, labels.size()));
  const cv::Mat below = padded(cv::Rect({0, 1}, labels.size()));
  return (labels != right) | (labels != below);
}

}  // namespace

double bad_pixels(const cv::Mat1f& disparity, const cv::Mat1f& truth, float tolerance) {
  return cellmat::bad_pixels(cellmat::known_errors(cellmat::fill_invalid(disparity), truth),
                             tolerance);
}

double endpoint_error(const cv::Mat2f& flow, const cv::Mat2f& truth) {
  return cellmat::score_flow(flow, truth).endpoint_error;
}

Regions connected_regions(const cv::Mat1i& labels) {
  constexpr int kUnseen = -1;
  const cv::Rect inside({}, labels.size());
  Regions regions{cv::Mat1i(labels.size(), kUnseen)};
  std::vector<cv::Point> open;
  const auto reach = [&](cv::Point pixel, int label) {
    if (!inside.contains(pixel) || labels(pixel) != label || regions.labels(pixel) != kUnseen) {
      return;
    }
    regions.labels(pixel) = regions.count;
    open.push_back(pixel);
  };
  for (int y = 0; y < labels.rows; ++y) {
    for (int x = 0; x < labels.cols; ++x) {
      if (regions.labels(y, x) != kUnseen) continue;
      for (reach({x, y}, labels(y, x)); !open.empty();) {
        const cv::Point pixel = open.back();
        open.pop_back();
        for (const cv::Point& step : {cv::Point(1, 0), {-1, 0}, {0, 1}, {0, -1}}) {
          reach(pixel + step, labels(y, x));
        }
      }
      ++regions.count;
    }
  }
  return regions;
}

double segmentation_accuracy(const Regions& regions, const cv::Mat1i& truth) {
  std::vector<std::map<int, int>> overlaps(regions.count);
  std::vector<int> majority(regions.count);
  for (int y = 0; y < truth.rows; ++y) {
    for (int x = 0; x < truth.cols; ++x) {
      const int region = regions.labels(y, x);
      majority[region] = std::max(majority[region], ++overlaps[region][truth(y, x)]);
    }
  }
  return percent(std::accumulate(majority.begin(), majority.end(), 0), truth.total());
}

double contour_density(const cv::Mat1i& labels) {
  return percent(cv::countNonZero(contours(labels)), labels.total());
}

double contour_recall(const cv::Mat1i& labels, const cv::Mat1i& truth) {
  const cv::Mat1b wanted = contours(truth);
  if (cv::countNonZero(wanted) == 0) return 100;
  cv::Mat near;
  cv::dilate(contours(labels), near, cv::Mat::ones(kRecallWindow, kRecallWindow, CV_8U));
  return percent(cv::countNonZero(wanted & near), cv::countNonZero(wanted));
}

double color_deviation(const Regions& regions, const cv::Mat3b& image) {
  std::vector<cv::Vec3d> sums(regions.count);
  std::vector<int> sizes(regions.count);
  for (int y = 0; y < image.rows; ++y) {
    for (int x = 0; x < image.cols; ++x) {
      sums[regions.labels(y, x)] += cv::Vec3d(image(y, x));
      ++sizes[regions.labels(y, x)];
    }
  }
  double total = 0;
  for (int y = 0; y < image.rows; ++y) {
    for (int x = 0; x < image.cols; ++x) {
      const int region = regions.labels(y, x);
      total += cv::norm(cv::Vec3d(image(y, x)) - sums[region] / sizes[region]);
    }
  }
  return total / image.total();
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
