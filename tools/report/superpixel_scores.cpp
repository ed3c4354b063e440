#include "report/superpixel_scores.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <opencv2/imgproc.hpp>

namespace cellmat {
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

SuperpixelScores score_superpixels(const cv::Mat1i& labels, const cv::Mat3b& image,
                                   const std::vector<cv::Mat1i>& truths) {
  const Regions regions = connected_regions(labels);
  SuperpixelScores scores{.regions = regions.count,
                          .contour_density = contour_density(labels),
                          .color_deviation = color_deviation(regions, image)};
  for (const cv::Mat1i& truth : truths) {
    scores.accuracy += segmentation_accuracy(regions, truth) / truths.size();
    scores.recall += contour_recall(labels, truth) / truths.size();
  }
  return scores;
}

}  // namespace cellmat
