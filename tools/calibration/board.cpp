#include "calibration/board.h"

#include <algorithm>
#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include "calibration/markers.h"

namespace cellmat {
namespace {

// OpenCV's search is slow on larger images, and often fails.
constexpr double kLongestSearchedSide = 1280;
// Fewer corners, or corners in fewer rows or columns, say little of the board's pose.
constexpr size_t kLeastCorners = 8;
constexpr int kLeastLines = 3;

cv::Mat1b in_grey_bytes(const cv::Mat& image) {
  cv::Mat grey = image;
  if (image.channels() == 2) cv::extractChannel(image, grey, 0);
  if (image.channels() > 2) cv::cvtColor(image, grey, cv::COLOR_BGR2GRAY);
  cv::Mat1b bytes;
  cv::normalize(grey, bytes, 0, 255, cv::NORM_MINMAX, CV_8U);
  return bytes;
}

// Nothing but the corner's own edges may lie within `reach` pixels of it.
cv::Point2f refined(const cv::Mat1b& grey, cv::Point2f corner, double reach) {
  const int radius = std::clamp(static_cast<int>(reach), 2, std::max(grey.cols / 64, 2));
  std::vector points{corner};
  cv::cornerSubPix(grey, points, {radius, radius}, {-1, -1},
                   {cv::TermCriteria::COUNT | cv::TermCriteria::EPS, 50, 0.001});
  return points[0];
}

// A chessboard looks the same when it is turned, so the views may number it from different ends.
void number_alike(const std::map<int, cv::Point2f>& left, std::map<int, cv::Point2f>& right,
                  cv::Size inner) {
  const int last = inner.area() - 1;
  const auto likeness = [&](const std::map<int, cv::Point2f>& other) {
    double sum = 0;
    for (const auto& [i, corner] : left)
      sum += (corner - left.at(last - i)).dot(other.at(i) - other.at(last - i));
    return sum;
  };
  const bool is_square = inner.width == inner.height;
  std::map<int, cv::Point2f> turned = right;
  for (int turn = 1; turn < (is_square ? 4 : 2); ++turn) {
    const std::map<int, cv::Point2f> before = turned;
    const int side = inner.width;
    for (auto& [i, corner] : turned)
      corner = before.at(is_square ? i % side * side + side - 1 - i / side : last - i);
    if (likeness(turned) > likeness(right)) right = turned;
  }
}

// Each corner between two markers, from where those lie. Boards start with a black square, but
// OpenCV before 4.6 started those with an even number of rows with a white one.
std::map<int, cv::Point2f> corners_between(const Markers& markers, const Board& board,
                                           bool starts_white, const cv::Mat1b& grey) {
  // In squares. The markers must fit the layout this well.
  constexpr float kMostMisfit = 0.06F;
  const auto half = static_cast<float>(board.marker / board.square / 2);
  std::map<int, cv::Point2f> corners;
  const cv::Size inner = board.size - cv::Size(1, 1);
  for (int i = 0; i < inner.area(); ++i) {
    const cv::Point corner(i % inner.width + 1, i / inner.width + 1);
    std::vector<cv::Point2f> ideal;
    std::vector<cv::Point2f> seen;
    for (const cv::Point& step : {cv::Point(-1, -1), {0, -1}, {-1, 0}, {0, 0}}) {
      const cv::Point square = corner + step;
      const auto marker = markers.find((square.y * board.size.width + square.x) / 2);
      if (((square.x + square.y) % 2 == 0) != starts_white || marker == markers.end()) continue;
      const cv::Point2f middle = cv::Point2f(step) + cv::Point2f(0.5F, 0.5F);
      for (const cv::Point2f& side : {cv::Point2f(-1, -1), {1, -1}, {1, 1}, {-1, 1}})
        ideal.push_back(middle + side * half);
      seen.insert(seen.end(), marker->second.begin(), marker->second.end());
    }
    const cv::Mat mapping = seen.size() == 8 ? cv::findHomography(ideal, seen) : cv::Mat();
    if (mapping.empty()) continue;
    ideal.insert(ideal.end(), {{0, 0}, {1, 0}, {0, 1}});
    std::vector<cv::Point2f> mapped;
    cv::perspectiveTransform(ideal, mapped, mapping);
    const cv::Point2f guess = mapped[8];
    const double side = std::min(cv::norm(mapped[9] - guess), cv::norm(mapped[10] - guess));
    mapped.resize(8);
    if (!(cv::norm(mapped, seen, cv::NORM_INF) <= std::max(kMostMisfit * side, 1.5)) ||
        !cv::Rect2f({}, cv::Size2f(grey.size())).contains(guess))
      continue;
    corners[i] = refined(grey, guess, (0.5 - half) * side);
  }
  return corners;
}

}  // namespace

BoardFinder::Corners BoardFinder::chessboard_in(const cv::Mat1b& grey) const {
  const double scale = std::min(kLongestSearchedSide / std::max(grey.cols, grey.rows), 1.0);
  cv::Mat1b searched;
  cv::resize(grey, searched, {}, scale, scale, cv::INTER_AREA);
  std::vector<cv::Point2f> points;
  constexpr int kFlags =
      cv::CALIB_CB_ADAPTIVE_THRESH | cv::CALIB_CB_NORMALIZE_IMAGE | cv::CALIB_CB_FAST_CHECK;
  if (!cv::findChessboardCorners(searched, inner(), points, kFlags) &&
      !cv::findChessboardCornersSB(searched, inner(), points))
    return {};
  Corners corners;
  for (int i = 0; i < std::ssize(points); ++i) {
    double nearest = HUGE_VAL;
    for (const cv::Point2f& other : points) {
      if (&other != &points[i]) nearest = std::min(nearest, cv::norm(other - points[i]));
    }
    const cv::Point2f half(0.5F, 0.5F);
    corners[i] = refined(grey, (points[i] + half) / scale - half, nearest / scale / 3);
  }
  return corners;
}

BoardFinder::Corners BoardFinder::charuco_in(const cv::Mat1b& grey) {
  Corners best;
  int best_dictionary = -1;
  for (int dictionary = 0; dictionary < kMarkerDictionaries; ++dictionary) {
    if (dictionary_ >= 0 && dictionary != dictionary_) continue;
    const Markers markers = find_markers(grey, dictionary);
    for (const bool starts_white : {false, true}) {
      Corners corners = corners_between(markers, board_, starts_white, grey);
      if (corners.size() <= best.size()) continue;
      best = std::move(corners);
      best_dictionary = dictionary;
    }
  }
  if (best.size() >= kLeastCorners) dictionary_ = best_dictionary;
  return best;
}

std::string BoardFinder::find(const cv::Mat& left, const cv::Mat& right, BoardView& view) {
  constexpr int kLeastSide = 32;
  if (std::min(left.cols, left.rows) < kLeastSide) return "too small to show a board";
  std::array<Corners, 2> corners;
  for (const int side : {0, 1}) {
    const cv::Mat1b grey = in_grey_bytes(side == 0 ? left : right);
    corners[side] = board_.marker > 0 ? charuco_in(grey) : chessboard_in(grey);
    if (corners[side].empty())
      return side == 0 ? "no board in the left view" : "no board in the right view";
  }
  if (board_.marker == 0) number_alike(corners[0], corners[1], inner());

  std::vector<cv::Point> places;
  for (const auto& [i, corner] : corners[0]) {
    if (!corners[1].contains(i)) continue;
    places.emplace_back(i % inner().width, i / inner().width);
    view.on_board.emplace_back(places.back().x * board_.square, places.back().y * board_.square, 0);
    view.seen[0].push_back(corner);
    view.seen[1].push_back(corners[1].at(i));
  }
  const cv::Rect spanned = cv::boundingRect(places);
  if (places.size() < kLeastCorners || std::min(spanned.width, spanned.height) < kLeastLines)
    return "too little of the board in both views";
  return {};
}

}  // namespace cellmat
