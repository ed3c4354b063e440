// What video saves: preparing each frame once, and `temporal`.
#include <iostream>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "flow_scenes.h"
#include "scores.h"
#include "table.h"
#include "views.hpp"

namespace benchmark {
namespace {

using cv::cellmat::imageOf;
using cv::cellmat::viewOf;

struct Shot {
  cv::Mat frame;
  cv::Mat2f truth;  ///< From the frame before; empty if it is not known.
};
using Clip = std::vector<Shot>;

constexpr int kShotFrames = 8;
constexpr double kNoise = 2;  // The deviation, in grey levels.

// The camera pans over a still ever faster, while squares cut from another cross it. The smaller
// ones move farther than their own size.
void add_shot(Clip& clip, const cv::Mat& still, const cv::Mat& other, cv::RNG& random) {
  const cv::Rect view({}, cv::Size(640, 360));
  struct Square {
    cv::Mat picture;
    cv::Rect place;
    cv::Point speed;
  };
  std::vector<Square> squares;
  for (const int side : {96, 64, 40, 28}) {
    cv::Mat picture;
    cv::resize(other, picture, {3 * side, 3 * side}, 0, 0, cv::INTER_AREA);
    const cv::Point speed(random.uniform(-36, 37), random.uniform(-18, 19));
    const cv::Point middle(random.uniform(160, 420), random.uniform(80, 200));
    squares.push_back({picture({side, side, side, side}),
                       {middle - speed * kShotFrames / 2, cv::Size(side, side)},
                       speed});
  }

  cv::Point2f pan;
  cv::Point2f speed(random.uniform(-6.F, 6.F), random.uniform(-3.F, 3.F));
  cv::Mat2f truth;
  for (int i = 0; i < kShotFrames; ++i, pan += speed, speed *= 1.1F) {
    cv::Mat frame;
    cv::warpAffine(still, frame, cv::Matx23f(1, 0, pan.x, 0, 1, pan.y), view.size(),
                   cv::INTER_CUBIC, cv::BORDER_REFLECT);
    cv::Mat2f motion(view.size(), speed);
    for (Square& square : squares) {
      const cv::Rect seen = square.place & view;
      square.picture(seen - square.place.tl()).copyTo(frame(seen));
      motion(seen) = cv::Point2f(square.speed);
      square.place += square.speed;
    }
    cv::Mat noise(view.size(), CV_32FC3);
    random.fill(noise, cv::RNG::NORMAL, 0, kNoise);
    cv::add(frame, noise, frame, cv::noArray(), CV_8U);
    clip.push_back({frame, std::exchange(truth, motion)});
  }
}

enum Way { kPairs, kVideo, kTemporal, kWays };

// For each frame, a lap for each way.
std::vector<std::vector<Lap>> shown(const Clip& clip, cellular::Preset preset, Settings settings) {
  const int repeats = std::exchange(settings.repeats, 1);
  std::vector<std::vector<Lap>> best(clip.size());
  std::vector<cellular::FlowEstimator> estimators;
  for (const Way way : {kPairs, kVideo, kTemporal}) {
    estimators.emplace_back(cellular::FlowOptions{.effort = cellular::FlowEffort::of(preset),
                                                  .temporal = way == kTemporal},
                            settings.execution());
  }
  for (int repeat = 0; repeat < repeats; ++repeat) {
    for (cellular::FlowEstimator& estimator : estimators) estimator.reset();
    for (size_t i = 0; i < clip.size(); ++i) {
      const auto method = [&](Way way) {
        return Method{
            "", [&, way, flow = cv::Mat2f(clip[i].frame.size(), cv::Vec2f())] {
              const cellular::Image frame = imageOf("frame", clip[i].frame);
              const cellular::FlowOutputs outputs{.flow = viewOf<cellular::FlowVector>(flow)};
              if (way != kPairs) estimators[way].next(frame, outputs);
              if (way == kPairs && i > 0)
                estimators[way].compute(imageOf("frame", clip[i - 1].frame), frame, outputs);
              return flow;
            }};
      };
      const std::vector<Lap> laps =
          race({method(kPairs), method(kVideo), method(kTemporal)}, settings);
      if (repeat == 0) best[i] = laps;
      for (int way = 0; way < kWays; ++way)
        best[i][way].milliseconds = std::min(best[i][way].milliseconds, laps[way].milliseconds);
    }
  }
  return best;
}

// The mean difference between a frame and the next, moved back along the flow.
double residual(const cv::Mat& first, const cv::Mat& second, const cv::Mat2f& flow) {
  cv::Mat2f source = flow.clone();
  source.forEach([](cv::Vec2f& place, const int* at) {
    place += cv::Vec2f(static_cast<float>(at[1]), static_cast<float>(at[0]));
  });
  cv::Mat moved;
  cv::remap(second, moved, source, cv::noArray(), cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  return cv::norm(first, moved, cv::NORM_L1) / static_cast<double>(3 * first.total());
}

}  // namespace

void run_flow_video(const Settings& settings) {
  Clip drive;
  for (const Path& file : entries_of(settings.data / "video" / "kitti_stereo" / "left"))
    drive.push_back({read_image(file, cv::IMREAD_COLOR), {}});
  Clip film;
  cv::RNG random(1);
  const std::vector<Path> stills = entries_of(settings.data / "flow");
  for (size_t i = 0; i < stills.size(); ++i) {
    const auto still = [&](size_t j) {
      return read_image(stills[j % stills.size()] / "frame0.png", cv::IMREAD_COLOR);
    };
    add_shot(film, still(i), still(i + 3), random);
  }
  Settings once = settings;
  once.repeats = 1;

  Table table("Optical flow on video", {"Method", "Calls", "Drive: ms a frame", "Drive: residual",
                                        "Film: error, px", "After a cut: pair 1", "Pair 2"});
  for (const cellular::Preset preset : settings.presets) {
    const auto driven = shown(drive, preset, settings);
    const auto filmed = shown(film, preset, once);
    for (const auto& [way, name] :
         {std::pair{kPairs, "compute"}, {kVideo, "next"}, {kTemporal, "next, temporal"}}) {
      std::vector<double> times;
      std::vector<double> residuals;
      for (size_t i = 1; i < drive.size(); ++i) {
        times.push_back(driven[i][way].milliseconds);
        residuals.push_back(residual(drive[i - 1].frame, drive[i].frame, driven[i][way].result));
      }
      // All pairs, and the first two of each shot.
      std::array<std::vector<double>, 3> errors;
      for (size_t i = 0; i < film.size(); ++i) {
        if (film[i].truth.empty()) continue;
        errors[0].push_back(endpoint_error(filmed[i][way].result, film[i].truth));
        if (i % kShotFrames < errors.size()) errors[i % kShotFrames].push_back(errors[0].back());
      }
      table.add({method_name(preset), name, fixed(mean(times), 1), fixed(mean(residuals)),
                 fixed(mean(errors[0])), fixed(mean(errors[1])), fixed(mean(errors[2]))});
    }
  }
  std::cout << table;
}

}  // namespace benchmark
