// Superpixels against SLIC, with SEEDS, LSC and ScanSegment beside it.
#include <cmath>
#include <opencv2/imgproc.hpp>
#include <opencv2/ximgproc/lsc.hpp>
#include <opencv2/ximgproc/scansegment.hpp>
#include <opencv2/ximgproc/seeds.hpp>
#include <opencv2/ximgproc/slic.hpp>

#include "report/superpixel_scores.h"
#include "scores.h"
#include "standings.h"
#include "superpixel_scenes.h"
#include "table.h"

namespace benchmark {
namespace {

using cellmat::connected_regions;

// SLIC's settings. LSC shares the last two.
constexpr int kRegionSize = 22;
constexpr float kRuler = 20;
constexpr int kIterations = 10;
constexpr int kSmallestPiece = 10;  // In percent of a region's area.

// More accurate than the settings of OpenCV's sample, and nearer to the count that is asked for.
constexpr int kSeedsLevels = 3;
constexpr int kSeedsPrior = 2;
constexpr int kSeedsBins = 10;

// Each attempt is a whole run, and LSC is slow.
constexpr int kCountAttempts = 5;
constexpr double kCountTolerance = 0.02;

cv::Mat smooth_lab(const cv::Mat& image) {
  cv::Mat lab;
  cv::GaussianBlur(image, lab, {3, 3}, 0);
  cv::cvtColor(lab, lab, cv::COLOR_BGR2Lab);
  return lab;
}

template <class Segmenter>
cv::Mat labels_of(const cv::Ptr<Segmenter>& segmenter) {
  cv::Mat labels;
  segmenter->getLabels(labels);
  return labels;
}

// SLIC and LSC take the image when they are made, so their objects cannot be reused.
template <class Segmenter>
cv::Mat iterate_and_connect(const cv::Ptr<Segmenter>& segmenter) {
  segmenter->iterate(kIterations);
  segmenter->enforceLabelConnectivity(kSmallestPiece);
  return labels_of(segmenter);
}

Method slic(const cv::Mat& image) {
  return {"SLIC", [image] {
            return iterate_and_connect(cv::ximgproc::createSuperpixelSLIC(
                smooth_lab(image), cv::ximgproc::SLIC, kRegionSize, kRuler));
          }};
}

Method lsc(const cv::Mat& image, int count) {
  const int size = cvRound(std::sqrt(static_cast<double>(image.total()) / count));
  return {"LSC", [image, size] {
            return iterate_and_connect(cv::ximgproc::createSuperpixelLSC(smooth_lab(image), size));
          }};
}

Method seeds(const cv::Mat& image, int count) {
  const auto segmenter = cv::ximgproc::createSuperpixelSEEDS(
      image.cols, image.rows, image.channels(), count, kSeedsLevels, kSeedsPrior, kSeedsBins);
  return {"SEEDS", [image, segmenter, hsv = cv::Mat()]() mutable {
            cv::cvtColor(image, hsv, cv::COLOR_BGR2HSV);
            segmenter->iterate(hsv);
            return labels_of(segmenter);
          }};
}

Method scan_segment(const cv::Mat& image, int count) {
  const auto segmenter = cv::ximgproc::createScanSegment(image.cols, image.rows, count);
  return {"ScanSegment", [image, segmenter] {
            segmenter->iterate(smooth_lab(image));
            return labels_of(segmenter);
          }};
}

// More regions score better, and few methods give the number that they are asked for. So ask until
// the number of connected regions is as near to `target` as it gets.
Method with_regions(int target, const std::function<Method(int)>& make) {
  int request = target;
  int best_request = target;
  int best_miss = std::numeric_limits<int>::max();
  for (int attempt = 0; attempt < kCountAttempts && best_miss > kCountTolerance * target;
       ++attempt) {
    const int count = connected_regions(make(request).run()).count;
    if (std::abs(count - target) < best_miss) {
      best_miss = std::abs(count - target);
      best_request = request;
    }
    request = std::clamp(request * target / count, (request + 1) / 2, 2 * request);
  }
  return make(best_request);
}

std::vector<Method> methods_for(const cv::Mat& image, const Settings& settings) {
  std::vector<Method> methods{slic(image)};
  const int target = connected_regions(methods.front().run()).count;
  if (!settings.main_peer_only) {
    for (const auto peer : {seeds, lsc, scan_segment}) {
      methods.push_back(with_regions(target, [&](int count) { return peer(image, count); }));
    }
  }
  for (const auto preset : settings.presets_and_reference()) {
    methods.push_back(
        spasm(method_name(preset), image,
              {.num_superpixels = target, .effort = cellular::SuperpixelEffort::of(preset)},
              settings.execution()));
  }
  return methods;
}

// One method on one scene or on all of them.
struct Tally {
  std::string method;
  std::vector<double> regions;
  std::vector<double> accuracy;
  std::vector<double> recall;
  std::vector<double> density;
  std::vector<double> deviation;
  double milliseconds = 0;

  void add(const Method& entrant, const Lap& lap, const SegmentedScene& scene) {
    const cellmat::SuperpixelScores scores =
        cellmat::score_superpixels(lap.result, scene.image, scene.truths);
    method = entrant.name;
    regions.push_back(scores.regions);
    accuracy.push_back(scores.accuracy);
    recall.push_back(scores.recall);
    density.push_back(scores.contour_density);
    deviation.push_back(scores.color_deviation);
    milliseconds += lap.milliseconds;
  }
};

Table tabulate(const std::string& title, const Groups<Tally>& groups) {
  Table table(title, {"Scenes", "Method", "Regions", "Accuracy %", "Recall %", "Contour density %",
                      "Colour deviation", "Time, ms", "Speed / SLIC"});
  for (const auto& [group, tallies] : groups) {
    for (const Tally& tally : tallies) {
      table.add({group, tally.method, fixed(mean(tally.regions), 0), fixed(mean(tally.accuracy)),
                 fixed(mean(tally.recall)), fixed(mean(tally.density)),
                 fixed(mean(tally.deviation)), fixed(tally.milliseconds, 1),
                 fixed(tallies.front().milliseconds / tally.milliseconds, 1)});
    }
  }
  return table;
}

}  // namespace

void run_superpixels(const Settings& settings) {
  Standings<Tally> standings(settings);
  for (const Path& folder : entries_of(settings.data / "superpixels")) {
    const auto scene = SegmentedScene::read(folder);
    const std::vector<Method> methods = methods_for(scene.image, settings);
    standings.run(methods, scene, folder, "BSDS500");
  }
  standings.print("Superpixels", tabulate);
  standings.draw("Superpixels", "accuracy, % (more is better)",
                 [](const Tally& tally) { return mean(tally.accuracy); });
}

}  // namespace benchmark
