// Superpixels beyond their accuracy: threads and memory, density maps, and video.
#include <algorithm>
#include <iostream>
#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>

#include "report/superpixel_scores.h"
#include "scaling.h"
#include "scores.h"
#include "superpixel_scenes.h"
#include "table.h"
#include "views.hpp"

namespace benchmark {
namespace {

using cellular::Preset;
using cellular::SuperpixelOptions;

SuperpixelOptions options_of(Preset preset) {
  return {.effort = cellular::SuperpixelEffort::of(preset)};
}

std::vector<cv::Mat> read_images(const Settings& settings) {
  std::vector<cv::Mat> images;
  for (const Path& folder : entries_of(settings.data / "superpixels"))
    images.push_back(SegmentedScene::read(folder).image);
  return images;
}

// 4 on a half, a disc, a quarter and three quarters, and 1 elsewhere.
std::vector<cv::Mat1f> four_to_one_maps() {
  std::vector<cv::Mat1f> maps(4);
  for (cv::Mat1f& map : maps) map = cv::Mat1f::ones(60, 90);
  maps[0].colRange(0, 45) = 4;
  cv::circle(maps[1], {45, 30}, 18, 4, cv::FILLED);
  maps[2](cv::Rect(0, 0, 45, 30)) = 4;
  maps[3] = 5 - maps[2];
  return maps;
}

// Centres for each pixel where the map is high, over the same where it is low.
double crowding(cellular::SuperpixelSegmenter& segmenter, const cv::Mat& image,
                const cv::Mat1f& map) {
  const cellular::Image input = cv::cellmat::imageOf("image", image);
  segmenter.compute(input, {}, cv::cellmat::viewOf<float>(map));
  double high = 0;
  double low = 0;
  for (const cellular::Superpixel& each : segmenter.superpixels(input)) {
    const float there = map(static_cast<int>((each.y + 0.5) * map.rows / image.rows),
                            static_cast<int>((each.x + 0.5) * map.cols / image.cols));
    ++(there > 1 ? high : low);
  }
  return high / cv::countNonZero(map > 1) / (low / cv::countNonZero(map == 1));
}

}  // namespace

void run_superpixels_scaling(const Settings& settings) {
  const std::vector<cv::Mat> images = read_images(settings);
  const std::pair<const char*, std::vector<cv::Mat>> sets[] = {
      {"BSDS500", images},
      {"1920x1080", {tiled(images.front(), {1920, 1080})}},
      {"3840x2160", {tiled(images.front(), {3840, 2160})}}};
  Table table("Superpixels, size and threads",
              {"Method", "Images", "ms an image", "Speed on two threads", "Of two objects",
               "Bytes a pixel"});
  for (const Preset preset : settings.presets) {
    for (const auto& [name, set] : sets) {
      Scaling total;
      double pixels = 0;
      for (const cv::Mat& image : set) {
        total += measure_scaling(settings, [&](const cellular::Execution& execution) {
          return spasm("", image, options_of(preset), execution);
        });
        pixels += static_cast<double>(image.total());
      }
      table.add({method_name(preset), name, fixed(total.one_thread / set.size(), 1),
                 fixed(total.one_thread / total.two_threads),
                 fixed(2 * total.one_thread / total.two_objects), fixed(total.bytes / pixels, 1)});
    }
  }
  std::cout << table;
}

void run_superpixels_density(const Settings& settings) {
  const std::vector<cv::Mat> images = read_images(settings);
  Table table("Superpixels under a density of 4:1",
              {"Method", "Least ratio", "Mean", "Greatest", "From 3 to 5, %"});
  for (const Preset preset : settings.presets_and_reference()) {
    cellular::SuperpixelSegmenter segmenter(options_of(preset), settings.execution());
    std::vector<double> ratios;
    for (const cv::Mat1f& map : four_to_one_maps()) {
      for (const cv::Mat& image : images) ratios.push_back(crowding(segmenter, image, map));
    }
    const auto within =
        std::ranges::count_if(ratios, [](double ratio) { return ratio >= 3 && ratio <= 5; });
    table.add({method_name(preset), fixed(std::ranges::min(ratios)), fixed(mean(ratios)),
               fixed(std::ranges::max(ratios)), fixed(100.0 * within / ratios.size(), 0)});
  }
  std::cout << table;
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
      SuperpixelOptions options = options_of(preset);
      options.temporal = temporal;
      const Method method = spasm("", frame, options, settings.execution());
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
