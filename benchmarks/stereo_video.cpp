// What `temporal` does for stereo video: its work, its flicker, and its recovery from a cut.
#include <iostream>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/video/tracking.hpp>

#include "scores.h"
#include "stereo_scenes.h"
#include "table.h"

namespace benchmark {
namespace {

using Clip = std::vector<StereoScene>;
using Results = std::vector<cv::Mat1f>;

constexpr int kDriveRange = 128;
constexpr int kStillFrames = 6;
constexpr double kStillNoise = 2;  // The deviation, in grey levels.
constexpr int kFramesAfterCut = 3;

Clip read_drive(const Path& folder) {
  Clip clip;
  for (const Path& left : entries_of(folder / "left")) {
    clip.push_back({.left = read_image(left, cv::IMREAD_COLOR),
                    .right = read_image(folder / "right" / left.filename(), cv::IMREAD_COLOR),
                    .truth = {},
                    .range = kDriveRange});
  }
  return clip;
}

// A camera that stands still: the scene with fresh noise in each frame.
Clip filmed(const StereoScene& scene, int frames, cv::RNG& random) {
  Clip clip(frames, scene);
  for (StereoScene& frame : clip) {
    frame.range = kDriveRange;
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
  double milliseconds = 0;  ///< Of all frames but the first, at best.
};

// With and without `temporal`, which take turns.
std::array<Showing, 2> shown(const Clip& clip, cellular::Preset preset, const Settings& settings) {
  Settings once = settings;
  once.repeats = 1;
  cellular::StereoOptions options = options_for(clip[0], preset);
  cellular::StereoMatcher alone(options, settings.execution());
  options.temporal = true;
  cellular::StereoMatcher temporal(options, settings.execution());
  std::array<Showing, 2> showings;
  for (int repeat = 0; repeat < settings.repeats; ++repeat) {
    std::array<Showing, 2> now;
    temporal.reset();
    for (const StereoScene& frame : clip) {
      const auto method = [&](cellular::StereoMatcher& matcher) {
        return Method{"", [&, result = cv::Mat1s(frame.left.size(), 0)] {
                        compute(matcher, frame, result);
                        return result;
                      }};
      };
      const std::vector<Lap> laps = race({method(alone), method(temporal)}, once);
      for (size_t i = 0; i < now.size(); ++i) {
        if (!now[i].results.empty()) now[i].milliseconds += laps[i].milliseconds;
        now[i].results.push_back(in_pixels(laps[i].result));
      }
    }
    for (size_t i = 0; i < now.size(); ++i) {
      if (repeat == 0 || now[i].milliseconds < showings[i].milliseconds) showings[i] = now[i];
    }
  }
  return showings;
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

}  // namespace

void run_stereo_video(const Settings& settings) {
  const Clip drive = read_drive(settings.data / "video" / "kitti_stereo");
  std::vector<Clip> stills;
  cv::RNG random(1);
  for (const Path& folder : entries_of(settings.data / "stereo", "kitti")) {
    stills.push_back(filmed(StereoScene::read(folder), kStillFrames, random));
  }
  Settings once = settings;
  once.repeats = 1;

  Table table("Stereo video",
              {"Method", "Temporal", "Drive: ms a frame", "Drive: flicker %", "Still: flicker %",
               "Still: bad-2 %", "After a cut: bad-2 %, frames 1, 2, 3"});
  for (const cellular::Preset preset : settings.presets) {
    const std::array<Showing, 2> driven = shown(drive, preset, settings);
    // Each still clip cuts to the next.
    std::vector<std::pair<Clip, std::array<Showing, 2>>> cuts;
    for (size_t i = 0; i < stills.size(); ++i) {
      Clip clip = stills[i];
      const Clip& next = stills[(i + 1) % stills.size()];
      clip.insert(clip.end(), next.begin(), next.begin() + kFramesAfterCut);
      cuts.emplace_back(clip, shown(clip, preset, once));
    }
    for (const size_t temporal : {0, 1}) {
      std::vector<double> flickers;
      std::vector<std::vector<double>> bad(kStillFrames + kFramesAfterCut);
      for (const auto& [clip, showings] : cuts) {
        const Results& results = showings[temporal].results;
        flickers.push_back(still_flicker(results, kStillFrames));
        for (size_t i = 0; i < clip.size(); ++i)
          bad[i].push_back(bad_pixels(results[i], clip[i].truth, 2));
      }
      std::string after_cut;
      for (size_t i = kStillFrames; i < bad.size(); ++i)
        after_cut += (after_cut.empty() ? "" : ", ") + fixed(mean(bad[i]), 1);
      table.add({method_name(preset), temporal == 1 ? "on" : "off",
                 fixed(driven[temporal].milliseconds / static_cast<double>(drive.size() - 1), 1),
                 fixed(moving_flicker(drive, driven[temporal].results)), fixed(mean(flickers)),
                 fixed(mean(bad[kStillFrames - 1]), 1), after_cut});
    }
  }
  std::cout << table;
}

}  // namespace benchmark
