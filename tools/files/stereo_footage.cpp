#include "files/stereo_footage.h"

namespace cellmat {

StereoFootage::StereoFootage(Footage left, std::optional<Footage> right, const std::string& packing)
    : left_(std::move(left)), right_(std::move(right)), is_side_by_side_(packing == kPackings[0]) {
  if (right_) pair_.emplace(left_, *right_);
}

std::vector<std::string> StereoFootage::files() const {
  std::vector<std::string> all = left_.files();
  if (right_) all.insert(all.end(), right_->files().begin(), right_->files().end());
  return all;
}

std::optional<std::pair<Frame, Frame>> StereoFootage::next() {
  if (pair_) return pair_->next();
  std::optional<Frame> left = left_.next();
  if (!left) return std::nullopt;
  const cv::Mat both = left->pixels;
  if ((is_side_by_side_ ? both.cols : both.rows) % 2 != 0) {
    throw cellular::InvalidArgument(cv::format("'%s' is %dx%d, which has no two equal halves",
                                               left->path.c_str(), both.cols, both.rows));
  }
  const cv::Rect half(0, 0, both.cols / (is_side_by_side_ ? 2 : 1),
                      both.rows / (is_side_by_side_ ? 1 : 2));
  left->pixels = both(half).clone();
  return std::pair(*left, Frame{both(half + cv::Point(both.size() - half.size())).clone()});
}

}  // namespace cellmat
