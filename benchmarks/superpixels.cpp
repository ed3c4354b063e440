// Superpixels against SLIC, with SEEDS, LSC and ScanSegment beside it; and on video.
#include <cmath>
#include <iostream>
#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>
#include <opencv2/ximgproc.hpp>

#include "report/superpixel_scores.h"
#include "scenes.h"
#include "scores.h"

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

#if __has_include(<opencv2/ximgproc/scansegment.hpp>)
Method scan_segment(const cv::Mat& image, int count) {
  const auto segmenter = cv::ximgproc::createScanSegment(image.cols, image.rows, count);
  return {"ScanSegment", [image, segmenter] {
            segmenter->iterate(smooth_lab(image));
            return labels_of(segmenter);
          }};
}
constexpr std::array kOtherPeers{seeds, lsc, scan_segment};
#else
constexpr std::array kOtherPeers{seeds, lsc};
#endif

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
    for (const auto peer : kOtherPeers) {
      methods.push_back(with_regions(target, [&](int count) { return peer(image, count); }));
    }
  }
  for (const auto preset : settings.presets_and_reference()) {
    methods.push_back(
        segmenting(method_name(preset), image,
                   {.num_superpixels = target, .effort = cellular::SuperpixelEffort::of(preset)},
                   settings.execution()));
  }
  return methods;
}

Table::Row cells(const Tally& own, const std::vector<Tally>& all) {
  return {fixed(own.mean("regions"), 0),
          fixed(own.mean("accuracy")),
          fixed(own.mean("recall")),
          fixed(own.mean("density")),
          fixed(own.mean("deviation")),
          fixed(own.milliseconds, 1),
          fixed(all.front().milliseconds / own.milliseconds, 1)};
}

}  // namespace

void run_superpixels(const Settings& settings) {
  Standings standings(settings);
  for (const Path& folder : entries_of(settings.data / "superpixels")) {
    const cv::Mat3b image = read_image(folder / "image.jpg");
    std::vector<cv::Mat1i> truths;
    for (const Path& file : entries_of(folder, "gt")) {
      truths.emplace_back(read_image(file, cv::IMREAD_ANYDEPTH));
      require_one_size(folder, {image, truths.back()});
    }
    standings.run(methods_for(image, settings), folder.filename(), "BSDS500",
                  [&](const cv::Mat& labels) {
                    const auto found = cellmat::score_superpixels(labels, image, truths);
                    return Standings::Scores{{"regions", found.regions},
                                             {"accuracy", found.accuracy},
                                             {"recall", found.recall},
                                             {"density", found.contour_density},
                                             {"deviation", found.color_deviation}};
                  });
  }
  standings.print("Superpixels",
                  {"Regions", "Accuracy %", "Recall %", "Contour density %", "Colour deviation",
                   "Time, ms", "Speed / SLIC"},
                  cells);
}

void run_superpixels_video(const Settings& settings) {
  constexpr int kScoredEvery = 10;  // Scoring a frame takes longer than making it.

  Table table("Superpixels on video", {"Method", "temporal", "Labels kept %", "Contour density %",
                                       "Colour deviation", "ms a frame"});
  for (const Preset preset : settings.presets) {
    for (const bool temporal : {false, true}) {
      cv::VideoCapture video(settings.video);
      cv::Mat frame;
      if (!video.read(frame)) throw std::runtime_error("cannot read " + settings.video.string());
      const Method method = segmenting(
          "", frame, {.effort = cellular::SuperpixelEffort::of(preset), .temporal = temporal},
          settings.execution());
      std::vector<double> kept, density, deviation, times;
      for (cv::Mat last = method.run().clone(); video.read(frame);) {
        cv::Mat labels;
        const double milliseconds = time_once([&] { labels = method.run(); }, settings);
        if (times.size() % kScoredEvery == 0) {
          const auto scores = cellmat::score_superpixels(labels, frame, {});
          density.push_back(scores.contour_density);
          deviation.push_back(scores.color_deviation);
        }
        kept.push_back(100.0 * cv::countNonZero(labels == last) / labels.total());
        times.push_back(milliseconds);
        labels.copyTo(last);
      }
      table.add({method_name(preset), temporal ? "on" : "off", fixed(mean(kept)),
                 fixed(mean(density)), fixed(mean(deviation)), fixed(mean(times), 1)});
    }
  }
  std::cout << table;
}

}  // namespace benchmark
