// Finds the corners of a chessboard or a ChArUco board in a pair of views.
#pragma once

#include <array>
#include <map>
#include <opencv2/core.hpp>
#include <string>
#include <vector>

namespace cellmat {

/// The corners that both views of a pair show.
struct BoardView {
  std::string name;
  std::vector<cv::Point3f> on_board;  ///< In metres.
  std::array<std::vector<cv::Point2f>, 2> seen;
};

struct Board {
  /// A chessboard's inner corners, or a ChArUco board's squares, as each is usually named.
  cv::Size size;
  double square = 0;  ///< In metres.
  double marker = 0;  ///< The same, or 0 for a chessboard.
};

class BoardFinder {
 public:
  explicit BoardFinder(const Board& board) : board_(board) {}

  /// The views are images of any depth. Returns why there is no board, or else nothing.
  std::string find(const cv::Mat& left, const cv::Mat& right, BoardView& view);

 private:
  /// By their number, which counts the inner corners row by row.
  using Corners = std::map<int, cv::Point2f>;

  cv::Size inner() const { return board_.marker > 0 ? board_.size - cv::Size(1, 1) : board_.size; }
  Corners chessboard_in(const cv::Mat1b& grey) const;
  Corners charuco_in(const cv::Mat1b& grey);

  Board board_;
  int dictionary_ = -1;  ///< Of the markers, once some have been found.
};

}  // namespace cellmat
