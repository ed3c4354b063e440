#include "calibration/fitting.h"

#include <algorithm>
#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include "cellular/error.h"
#include "files/calibration_files.h"

namespace cellmat {
namespace {

using cellular::Lens;

constexpr size_t kLeastPairs = 3;
// More take minutes to fit, and add little.
constexpr size_t kMostPairs = 40;
// Poses are alike if their corners lie within this share of the frame's width of each other.
constexpr double kLikePoses = 0.01;
// A pair is dropped if its error is this many times the median, and more than so many pixels.
constexpr double kOutlierRatio = 3;
constexpr double kLeastOutlier = 0.5;
// And if it is at least this share of the largest.
constexpr double kNearlyWorst = 0.9;
// A fisheye must have less than this share of a pinhole's error.
constexpr double kFisheyeGain = 0.8;
// No calibration is better than one with a larger error, in thousandths of the width but at least
// in pixels; with a focal length that is less certain; or with poses that differ by fewer degrees.
constexpr double kMostError = 2;
constexpr double kMostFocalDoubt = 0.03;
constexpr double kLeastTilt = 10;

const cv::TermCriteria kUntilSettled(cv::TermCriteria::COUNT | cv::TermCriteria::EPS, 60, 1e-7);

using BoardPoints = std::vector<std::vector<cv::Point3f>>;
using SeenPoints = std::vector<std::vector<cv::Point2f>>;

struct OneCamera {
  cv::Mat matrix;
  cv::Mat distortion;
  std::vector<cv::Mat> rotations{};  ///< Of the board, in each view.
  std::vector<cv::Mat> translations{};
  double focal_doubt = 0;
};

int flags_for(Lens lens) {
  return cv::CALIB_USE_LU | (lens == Lens::rational ? cv::CALIB_RATIONAL_MODEL : 0);
}

OneCamera fit_perspective(const BoardPoints& board, const SeenPoints& seen, cv::Size size,
                          Lens lens) {
  OneCamera camera;
  cv::Mat deviations;
  cv::calibrateCamera(board, seen, size, camera.matrix, camera.distortion, camera.rotations,
                      cv::noArray(), deviations, cv::noArray(), cv::noArray(), flags_for(lens),
                      kUntilSettled);
  camera.focal_doubt = deviations.at<double>(0) / camera.matrix.at<double>(0);
  return camera;
}

// OpenCV's fit goes astray unless it starts near the focal length, so it gets several starts.
OneCamera fit_fisheye(const BoardPoints& board, const SeenPoints& seen, cv::Size size) {
  constexpr int kFlags = cv::fisheye::CALIB_USE_INTRINSIC_GUESS | cv::fisheye::CALIB_FIX_SKEW |
                         cv::fisheye::CALIB_RECOMPUTE_EXTRINSIC;
  OneCamera best;
  double least = HUGE_VAL;
  for (const double widths : {0.25, 0.35, 0.5, 0.8}) {
    const double focal = widths * std::max(size.width, size.height);
    OneCamera camera{
        cv::Mat(cv::Matx33d(focal, 0, size.width / 2., 0, focal, size.height / 2., 0, 0, 1)),
        cv::Mat::zeros(4, 1, CV_64F)};
    try {
      const double error =
          cv::fisheye::calibrate(board, seen, size, camera.matrix, camera.distortion,
                                 camera.rotations, camera.translations, kFlags, kUntilSettled);
      if (error < least) std::tie(least, best) = std::pair(error, camera);
    } catch (const cv::Exception&) {
      continue;  // From this start, some corner is behind the camera.
    }
  }
  return best;
}

// In the frames' own pixels. The board is where the left camera puts it.
double fisheye_error(const std::array<OneCamera, 2>& cameras, const cv::Affine3d& to_right,
                     const BoardView& view, int index) {
  const cv::Affine3d pose(cameras[0].rotations[index], cameras[0].translations[index]);
  double squares = 0;
  for (const int side : {0, 1}) {
    std::vector<cv::Point2f> expected;
    cv::fisheye::projectPoints(view.on_board, expected, side == 0 ? pose : to_right * pose,
                               cameras[side].matrix, cameras[side].distortion);
    squares += cv::norm(expected, view.seen[side], cv::NORM_L2SQR);
  }
  return std::sqrt(squares / 2 / static_cast<double>(view.on_board.size()));
}

double widest_tilt(const std::vector<cv::Mat>& rotations) {
  std::vector<cv::Vec3d> normals;
  double least_cosine = 1;
  for (const cv::Mat& rotation : rotations) {
    cv::Matx33d matrix;
    cv::Rodrigues(rotation, matrix);
    normals.push_back(matrix * cv::Vec3d(0, 0, 1));
    for (const cv::Vec3d& other : normals)
      least_cosine = std::min(least_cosine, std::abs(other.dot(normals.back())));
  }
  return std::acos(least_cosine) * 180 / CV_PI;
}

// Each camera alone, and then both. Nothing if OpenCV finds no solution.
std::optional<FittedRig> fit_lens(const std::vector<BoardView>& views, cv::Size size,
                                  Lens lens) try {
  BoardPoints board;
  std::array<SeenPoints, 2> seen;
  for (const BoardView& view : views) {
    board.push_back(view.on_board);
    for (const int side : {0, 1}) seen[side].push_back(view.seen[side]);
  }
  std::array<OneCamera, 2> cameras;
  std::array<cv::Mat, 2> distortions;
  for (const int side : {0, 1}) {
    OneCamera& camera = cameras[side];
    camera = lens == Lens::fisheye ? fit_fisheye(board, seen[side], size)
                                   : fit_perspective(board, seen[side], size, lens);
    if (camera.matrix.empty()) return std::nullopt;
    distortions[side] = lens == Lens::fisheye ? cv::Mat::zeros(1, 5, CV_64F) : camera.distortion;
    if (lens != Lens::fisheye) continue;
    // OpenCV's fit of two fisheyes needs the whole board in every view. That of two pinholes does
    // not, so it gets the corners as pinholes would see them.
    for (std::vector<cv::Point2f>& corners : seen[side]) {
      cv::fisheye::undistortPoints(std::vector(corners), corners, camera.matrix, camera.distortion,
                                   cv::noArray(), camera.matrix);
    }
  }
  cv::Mat rotation;
  cv::Mat translation;
  cv::Mat errors;
  cv::stereoCalibrate(
      board, seen[0], seen[1], cameras[0].matrix, distortions[0], cameras[1].matrix, distortions[1],
      size, rotation, translation, cv::noArray(), cv::noArray(), errors,
      flags_for(lens) |
          (lens == Lens::fisheye ? cv::CALIB_FIX_INTRINSIC : cv::CALIB_USE_INTRINSIC_GUESS),
      kUntilSettled);
  if (!cv::checkRange(errors)) return std::nullopt;

  const auto camera = [&](int side) {
    return camera_of(lens, cameras[side].matrix,
                     lens == Lens::fisheye ? cameras[side].distortion : distortions[side]);
  };
  FittedRig fit{{size.width, size.height, camera(0), camera(1)},
                views,
                {},
                std::max(cameras[0].focal_doubt, cameras[1].focal_doubt),
                widest_tilt(cameras[0].rotations)};
  set_pose(fit.rig, rotation, translation);
  for (int i = 0; i < errors.rows; ++i) {
    fit.errors.push_back(
        lens == Lens::fisheye
            ? fisheye_error(cameras, cv::Affine3d(rotation, translation), views[i], i)
            : cv::norm(errors.row(i)) / std::sqrt(2));
  }
  return fit;
} catch (const cv::Exception&) {
  return std::nullopt;
}

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// A pair that is far off pulls the others off too, so only the worst go before each new fit.
std::optional<FittedRig> fit_without_outliers(std::vector<BoardView> views, cv::Size size,
                                              Lens lens, std::vector<LeftOut>& left_out) {
  for (;;) {
    std::optional<FittedRig> fit = fit_lens(views, size, lens);
    if (!fit) return fit;
    const double limit = std::max({kOutlierRatio * median_of(fit->errors), kLeastOutlier,
                                   kNearlyWorst * *std::ranges::max_element(fit->errors)});
    views.clear();
    for (size_t i = 0; i < fit->views.size(); ++i) {
      if (fit->errors[i] <= limit) {
        views.push_back(fit->views[i]);
      } else {
        left_out.push_back({fit->views[i].name, "it does not fit the others"});
      }
    }
    if (views.size() == fit->views.size()) return fit;
    if (views.size() < kLeastPairs) return std::nullopt;
  }
}

// How far apart two views' outlines are, in pixels.
double pose_distance(const BoardView& a, const BoardView& b) {
  const auto ends = [](const std::vector<cv::Point2f>& corners) {
    const cv::Rect box = cv::boundingRect(corners);
    return std::vector<cv::Point2f>{corners.front(), corners.back(), box.tl(), box.br()};
  };
  return cv::norm(ends(a.seen[0]), ends(b.seen[0]), cv::NORM_INF);
}

// Takes the view that is least like those it has, again and again.
std::vector<BoardView> most_varied(const std::vector<BoardView>& views, cv::Size size,
                                   std::vector<LeftOut>& left_out) {
  std::vector<double> distances(views.size(), HUGE_VAL);
  std::vector<bool> is_taken(views.size());
  for (size_t taken = 0; taken < std::min(kMostPairs, views.size()); ++taken) {
    const size_t next = std::ranges::max_element(distances) - distances.begin();
    if (distances[next] < kLikePoses * size.width) break;
    is_taken[next] = true;
    for (size_t i = 0; i < views.size(); ++i)
      distances[i] = std::min(distances[i], pose_distance(views[i], views[next]));
  }
  std::vector<BoardView> varied;
  for (size_t i = 0; i < views.size(); ++i) {
    if (is_taken[i]) {
      varied.push_back(views[i]);
    } else {
      left_out.push_back({views[i].name, "much like another pair"});
    }
  }
  return varied;
}

void require_sound(const FittedRig& fit) {
  if (fit.error() > kMostError * std::max(fit.rig.width / 1000., 1.)) {
    throw cellular::InvalidArgument(cv::format(
        "the corners are %.1f pixels from the best fit; check --board and --lens, that the board "
        "is flat, and that both views of each pair were taken at once",
        fit.error()));
  }
  if (fit.tilt < kLeastTilt || !(fit.focal_doubt <= kMostFocalDoubt)) {
    throw cellular::InvalidArgument(
        "the pairs do not settle the focal length; add some with the board nearer, and tilted by "
        "about 30 degrees in different directions");
  }
  validate(fit.rig);
}

}  // namespace

double FittedRig::error() const { return cv::norm(errors) / std::sqrt(errors.size()); }

double FittedRig::coverage() const {
  double least = HUGE_VAL;
  for (const int side : {0, 1}) {
    std::vector<cv::Point2f> all;
    for (const BoardView& view : views)
      all.insert(all.end(), view.seen[side].begin(), view.seen[side].end());
    std::vector<cv::Point2f> outline;
    cv::convexHull(all, outline);
    least = std::min(least, cv::contourArea(outline) / rig.width / rig.height);
  }
  return least;
}

FittedRig fit_rig(std::vector<BoardView> views, cv::Size size, std::optional<Lens> lens,
                  std::vector<LeftOut>& left_out) {
  views = most_varied(views, size, left_out);
  if (views.size() < kLeastPairs) {
    throw cellular::InvalidArgument(
        cv::format("the board is in only %zu different pose(s); it takes %zu, and 15 are better",
                   views.size(), kLeastPairs));
  }
  std::vector<LeftOut> outliers;
  std::optional<FittedRig> fit =
      fit_without_outliers(views, size, lens.value_or(Lens::pinhole), outliers);
  if (!lens) {
    std::vector<LeftOut> others;
    std::optional<FittedRig> fisheye = fit_without_outliers(views, size, Lens::fisheye, others);
    if (fisheye && (!fit || fisheye->error() < kFisheyeGain * fit->error())) {
      fit = std::move(fisheye);
      outliers = others;
    }
  }
  if (!fit) throw cellular::InvalidArgument("no rig fits the corners; check --board and --lens");
  require_sound(*fit);
  left_out.insert(left_out.end(), outliers.begin(), outliers.end());
  return *fit;
}

}  // namespace cellmat
