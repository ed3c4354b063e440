// The two views of a stereo camera, from two inputs or from the halves of one.
#pragma once

#include "files/footage.h"

namespace cellmat {

inline const std::vector<std::string> kPackings{"side-by-side", "top-bottom"};

class StereoFootage {
 public:
  /// `packing` is one of kPackings if there is no `right`. Throws if they cannot be paired.
  StereoFootage(Footage left, std::optional<Footage> right, const std::string& packing);
  StereoFootage(const StereoFootage&) = delete;
  StereoFootage& operator=(const StereoFootage&) = delete;

  const Footage& left() const { return left_; }
  /// Of both.
  std::vector<std::string> files() const;

  /// They have one size. Nothing at the end.
  std::optional<std::pair<Frame, Frame>> next();

 private:
  Footage left_;
  std::optional<Footage> right_;
  std::optional<FootagePair> pair_;
  bool is_side_by_side_;
};

}  // namespace cellmat
