// What `temporal` does for stereo video: its work, its flicker, and its recovery from a cut.
#include <iostream>
#include <opencv2/imgproc.hpp>
#include <opencv2/video/tracking.hpp>

#include "scenes.h"
#include "scores.h"

namespace benchmark {
namespace {

using Clip = std::vector<StereoScene>;
using Results = std::vector<cv::Mat1f>;

constexpr int kRange = 128;
constexpr int kStillFrames = 6;
constexpr double kStillNoise = 2;  // The deviation, in grey levels.
constexpr int kFramesAfterCut = 3;

Clip read_drive(const Path& folder) {
  Clip clip;
  for (const Path& left : entries_of(folder / "left")) {
    clip.push_back({.left = read_image(left),
                    .right = read_image(folder / "right" / left.filename()),
                    .truth = {}});
  }
  return clip;
}

// A camera that stands still: the scene with fresh noise in each frame.
Clip filmed(const StereoScene& scene, int frames, cv::RNG& random) {
  Clip clip(frames, scene);
  for (StereoScene& frame : clip) {
    for (cv::Mat* view : {&frame.left, &frame.right}) {
      cv::Mat noisy(view->size(), CV_32FC3);
      random.fill(noisy, cv::RNG::NORMAL, 0, kStillNoise);
      cv::add(noisy, *view, noisy, cv::noArray(), CV_32F);
      view->release();
      noisy.convertTo(*view, CV_8U);
    }
  }
  return clip;
}

struct Showing {
  Results results;
  double milliseconds = 0;  ///< Of all frames but the first.
};

Showing shown(const Clip& clip, const cellular::StereoOptions& options, const Settings& settings) {
  cellular::StereoMatcher matcher(options, settings.execution());
  Showing showing;
  for (const StereoScene& frame : clip) {
    const cv::Mat1s result(frame.left.size(), 0);
    const double milliseconds = time_once(
        [&] {
          matcher.compute(imageOf("left", frame.left), imageOf("right", frame.right),
                          {.sixteenths = viewOf<int16_t>(result)});
        },
        settings);
    if (!showing.results.empty()) showing.milliseconds += milliseconds;
    showing.results.push_back(in_pixels(result));
  }
  return showing;
}

double percent_over_one(const cv::Mat1f& a, const cv::Mat1f& b) {
  return 100 * cv::mean(cv::abs(a - b) > 1)[0] / 255;
}

// The percentage of pixels whose disparity changes by more than 1.
double still_flicker(const Results& results, size_t frames) {
  std::vector<double> shares;
  for (size_t i = 1; i < frames; ++i)
    shares.push_back(percent_over_one(results[i], results[i - 1]));
  return mean(shares);
}

// A frame's disparities, moved to where a neighbouring frame shows the same points.
cv::Mat1f seen_from(const StereoScene& viewer, const StereoScene& frame,
                    const cv::Mat1f& disparity) {
  cv::Mat from;
  cv::Mat to;
  cv::cvtColor(viewer.left, from, cv::COLOR_BGR2GRAY);
  cv::cvtColor(frame.left, to, cv::COLOR_BGR2GRAY);
  cv::Mat2f source;
  cv::DISOpticalFlow::create(cv::DISOpticalFlow::PRESET_MEDIUM)->calc(from, to, source);
  source.forEach([](cv::Vec2f& place, const int* at) {
    place += cv::Vec2f(static_cast<float>(at[1]), static_cast<float>(at[0]));
  });
  cv::Mat1f moved;
  cv::remap(disparity, moved, source, cv::noArray(), cv::INTER_NEAREST, cv::BORDER_REPLICATE);
  return moved;
}

// At a steady speed a point's depth is the mean of its depths before and after, so its disparity is
// their harmonic mean. This is the percentage of pixels that are more than 1 from that.
double moving_flicker(const Clip& clip, const Results& results) {
  std::vector<double> shares;
  for (size_t i = 1; i + 1 < clip.size(); ++i) {
    const cv::Mat1f before = seen_from(clip[i], clip[i - 1], results[i - 1]);
    const cv::Mat1f after = seen_from(clip[i], clip[i + 1], results[i + 1]);
    shares.push_back(percent_over_one(
        results[i], cv::Mat(2 * before.mul(after) / cv::max(before + after, 1e-3))));
  }
  return mean(shares);
}

Table::Row scored(Preset preset, bool temporal, const Clip& drive, const std::vector<Clip>& stills,
                  const Settings& settings) {
  const cellular::StereoOptions options{.num_disparities = kRange,
                                        .effort = cellular::StereoEffort::of(preset),
                                        .temporal = temporal};
  Showing driven = shown(drive, options, settings);
  for (int repeat = 1; repeat < settings.repeats; ++repeat) {
    driven.milliseconds =
        std::min(driven.milliseconds, shown(drive, options, settings).milliseconds);
  }

  std::vector<double> flickers;
  std::vector<std::vector<double>> bad(kStillFrames + kFramesAfterCut);
  for (size_t i = 0; i < stills.size(); ++i) {
    // Each still clip cuts to the next.
    Clip clip = stills[i];
    const Clip& next = stills[(i + 1) % stills.size()];
    clip.insert(clip.end(), next.begin(), next.begin() + kFramesAfterCut);
    const Results results = shown(clip, options, settings).results;
    flickers.push_back(still_flicker(results, kStillFrames));
    for (size_t frame = 0; frame < clip.size(); ++frame)
      bad[frame].push_back(bad_pixels(results[frame], clip[frame].truth, 2));
  }
  std::string after_cut;
  for (size_t i = kStillFrames; i < bad.size(); ++i)
    after_cut += (after_cut.empty() ? "" : ", ") + fixed(mean(bad[i]), 1);
  return {method_name(preset),
          temporal ? "on" : "off",
          fixed(driven.milliseconds / static_cast<double>(drive.size() - 1), 1),
          fixed(moving_flicker(drive, driven.results)),
          fixed(mean(flickers)),
          fixed(mean(bad[kStillFrames - 1]), 1),
          after_cut};
}

}  // namespace

void run_stereo_video(const Settings& settings) {
  const Clip drive = read_drive(settings.data / "video" / "kitti_stereo");
  std::vector<Clip> stills;
  cv::RNG random(1);
  for (const Path& folder : entries_of(settings.data / "stereo", "kitti")) {
    stills.push_back(filmed(StereoScene::read(folder), kStillFrames, random));
  }
  Table table("Stereo video",
              {"Method", "Temporal", "Drive: ms a frame", "Drive: flicker %", "Still: flicker %",
               "Still: bad-2 %", "After a cut: bad-2 %, frames 1, 2, 3"});
  for (const Preset preset : settings.presets) {
    for (const bool temporal : {false, true})
      table.add(scored(preset, temporal, drive, stills, settings));
  }
  std::cout << table;
}

}  // namespace benchmark
