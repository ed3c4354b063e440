// Stereo against StereoSGBM. Only the peer is told the range.
#include <algorithm>
#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include "report/disparity_scores.h"
#include "scenes.h"
#include "scores.h"

namespace benchmark {
namespace {

// SGBM gives nothing for the first `range` columns, so its views are padded by that much.
Method sgbm(const StereoScene& scene) {
  const int block = scene.kitti ? 5 : 3;
  const auto matcher = cv::StereoSGBM::create(0, scene.range, block);
  matcher->setMode(cv::StereoSGBM::MODE_SGBM_3WAY);
  matcher->setP1(8 * block * block);
  matcher->setP2(32 * block * block);
  matcher->setDisp12MaxDiff(1);
  matcher->setUniquenessRatio(10);
  matcher->setSpeckleWindowSize(100);
  matcher->setSpeckleRange(2);
  return {"SGBM", [&scene, matcher, gray = cv::Mat(), left = cv::Mat(), right = cv::Mat(),
                   disparity = cv::Mat()]() mutable {
            const auto prepare = [&](const cv::Mat& view, cv::Mat& padded) {
              cv::cvtColor(view, gray, cv::COLOR_BGR2GRAY);
              cv::copyMakeBorder(gray, padded, 0, 0, scene.range, 0, cv::BORDER_REPLICATE);
            };
            prepare(scene.left, left);
            prepare(scene.right, right);
            matcher->compute(left, right, disparity);
            return disparity.colRange(scene.range, disparity.cols);
          }};
}

std::vector<Method> contenders(const StereoScene& scene, const Settings& settings) {
  std::vector<Method> methods{sgbm(scene)};
  for (const auto preset : settings.presets) {
    methods.push_back(matching(method_name(preset), scene,
                               {.effort = cellular::StereoEffort::of(preset)},
                               settings.execution()));
  }
  return methods;
}

float tolerance_of(const StereoScene& scene) { return scene.kitti ? 3 : 2; }

// Pastes strips of a photograph before a scene, and leaves only their truth. A fence repeats one.
StereoScene with_strips(const StereoScene& scene, const cv::Mat& photograph, int width,
                        bool is_fence, cv::RNG& random) {
  constexpr int kHeight = 120;
  constexpr int kNear = 90;
  StereoScene pasted{scene.kitti, scene.left.clone(), scene.right.clone(),
                     cv::Mat1f(scene.truth.size(), 0), std::max(scene.range, kNear + 6)};
  const auto somewhere = [&](const cv::Mat& image) {
    return cv::Rect(random.uniform(0, image.cols - width), random.uniform(0, image.rows - kHeight),
                    width, kHeight);
  };
  cv::Rect from;
  cv::Rect to;
  const int end = scene.left.cols / (is_fence ? 2 : 1) - width;
  for (int x = 2 * kNear; x < end; x += is_fence ? width : random.uniform(kNear, 2 * kNear)) {
    if (!is_fence || from.empty()) {
      from = somewhere(photograph);
      to = somewhere(scene.left);
    }
    to.x = x;
    photograph(from).copyTo(pasted.left(to));
    photograph(from).copyTo(pasted.right(to - cv::Point(kNear, 0)));
    pasted.truth(to) = kNear;
  }
  for (cv::Mat* view : {&pasted.left, &pasted.right}) {
    cv::Mat noise(view->size(), CV_32FC3);
    random.fill(noise, cv::RNG::NORMAL, 0, 1.5);
    cv::add(*view, noise, *view, cv::noArray(), CV_8U);
  }
  return pasted;
}

Standings::Scores trust_scores(const StereoScene& scene, const cv::Mat1f& disparity,
                               const cv::Mat1b& confidence) {
  const cv::Mat1f errors = cv::abs(cellmat::fill_invalid(disparity) - scene.truth);
  std::vector<cv::Point> known;
  cv::findNonZero(scene.truth > 0, known);
  std::ranges::stable_sort(known, std::greater{}, [&](cv::Point at) { return confidence(at); });
  known.resize(known.size() * 4 / 5);
  const auto bad =
      std::ranges::count_if(known, [&](cv::Point at) { return errors(at) > tolerance_of(scene); });
  const cv::Mat at_nine_tenths =
      (scene.truth > 0) & (confidence >= 0.88 * 255) & (confidence <= 0.92 * 255);
  return {{"surest", 100. * bad / known.size()},
          {"right", cv::mean(errors <= 2, at_nine_tenths)[0] / 2.55}};
}

Table::Row cells(const Tally& own, const std::vector<Tally>& all) {
  const Tally& peer = all.front();
  return {fixed(own.mean("bad-1")),   fixed(own.mean("bad-2")),
          fixed(own.mean("bad-3")),   fixed(own.mean("bad") / peer.mean("bad")),
          fixed(own.milliseconds, 1), fixed(own.milliseconds / peer.milliseconds)};
}

}  // namespace

void run_stereo(const Settings& settings) {
  Standings standings(settings);
  for (const Path& folder : entries_of(settings.data / "stereo")) {
    const auto scene = StereoScene::read(folder);
    standings.run(contenders(scene, settings), folder.filename(),
                  scene.kitti ? "KITTI" : "Middlebury", [&](const cv::Mat& result) {
                    const cv::Mat1f disparity = in_pixels(result);
                    return Standings::Scores{
                        {"bad-1", bad_pixels(disparity, scene.truth, 1)},
                        {"bad-2", bad_pixels(disparity, scene.truth, 2)},
                        {"bad-3", bad_pixels(disparity, scene.truth, 3)},
                        {"bad", bad_pixels(disparity, scene.truth, tolerance_of(scene))}};
                  });
  }
  standings.print(
      "Stereo", {"bad-1 %", "bad-2 %", "bad-3 %", "Bad / SGBM", "Time, ms", "Time / SGBM"}, cells);
}

void run_stereo_obstacles(const Settings& settings) {
  const std::vector<Path> photographs = entries_of(settings.data / "denoise/kodak");
  Standings standings(settings.once());
  cv::RNG random(1);
  for (const Path& folder : entries_of(settings.data / "stereo", "kitti")) {
    const auto scene = StereoScene::read(folder);
    for (const auto& [name, width] :
         {std::pair{"Posts", 6}, {"Posts", 10}, {"Fences", 16}, {"Fences", 28}}) {
      const cv::Mat photograph =
          read_image(photographs[random.uniform(0, static_cast<int>(photographs.size()))]);
      const StereoScene pasted =
          with_strips(scene, photograph, width, name == std::string_view("Fences"), random);
      const std::string set = name + (", " + std::to_string(width));
      standings.run(contenders(pasted, settings), folder.filename().string() + " " + set, set,
                    [&](const cv::Mat& result) {
                      return Standings::Scores{
                          {"found", cv::mean(cv::abs(in_pixels(result) - pasted.truth) <= 2,
                                             pasted.truth > 0)[0] /
                                        2.55}};
                    });
    }
  }
  standings.print("Obstacles", {"Found %"}, [](const Tally& own, const auto& /*all*/) {
    return Table::Row{fixed(own.mean("found"), 0)};
  });
}

void run_stereo_confidence(const Settings& settings) {
  Standings standings(settings);
  for (const Path& folder : entries_of(settings.data / "stereo")) {
    const auto scene = StereoScene::read(folder);
    std::vector<Method> methods;
    std::map<const void*, cv::Mat1b> confidences;  // By the disparity's memory.
    for (const auto preset : settings.presets) {
      const auto matcher = std::make_shared<cellular::StereoMatcher>(
          cellular::StereoOptions{.effort = cellular::StereoEffort::of(preset)},
          settings.execution());
      cv::Mat1f disparity(scene.truth.size());
      cv::Mat1b confidence = confidences[disparity.data] = cv::Mat1b(disparity.size());
      const cellular::StereoOutputs outputs{.disparity = viewOf<float>(disparity),
                                            .confidence = viewOf<uint8_t>(confidence)};
      methods.push_back({method_name(preset), [=, &scene] {
                           matcher->compute(imageOf("left", scene.left),
                                            imageOf("right", scene.right), outputs);
                           return disparity;
                         }});
    }
    standings.run(methods, folder.filename(), scene.kitti ? "KITTI" : "Middlebury",
                  [&](const cv::Mat& result) {
                    return trust_scores(scene, result, confidences.at(result.data));
                  });
  }
  standings.print("Confidence", {"Bad among the surest 80%, %", "Right at 0.9, %", "Time, ms"},
                  [](const Tally& own, const auto& /*all*/) {
                    return Table::Row{fixed(own.mean("surest")), fixed(own.mean("right"), 0),
                                      fixed(own.milliseconds, 1)};
                  });
}

}  // namespace benchmark
