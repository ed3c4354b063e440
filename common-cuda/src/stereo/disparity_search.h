#pragma once

#include <array>

#include "cellular/stereo.h"
#include "dls/driver.h"
#include "runtime/workspace.h"
#include "stereo/features.h"

namespace cellular {

/// Stereo as a problem for distributed local search, for one pair.
class DisparitySearch final : private SearchProblem {
 public:
  /// Builds the pyramid. `both_views` also searches for the right view's disparities.
  DisparitySearch(Workspace& workspace, const StereoOptions& options, const Frame& left,
                  const Frame& right, bool both_views);

  /// Whole disparities, with a layer for each view searched. The caller may change them.
  Plane<int16_t> solve();

  /// A plane of the same size that is free after `solve`.
  Plane<int16_t> spare() const { return spare_; }
  Plane<const uint8_t> left_colour() const { return levels_[0].colour; }

 private:
  static constexpr int kMaxLevels = 8;

  int lowest(int level) const { return lowest_ >> level; }
  int highest(int level) const { return highest_ >> level; }
  void describe(int level, const Frame& left, const Frame& right);

  void enter(int level) override;
  int rounds(int level) const override;
  Moves moves(int level, int round) const override;
  void improve(const Round& round) override;

  Workspace& workspace_;
  const StereoOptions& options_;
  int views_;
  int lowest_;
  int highest_;
  int coarsest_ = 0;
  std::array<StereoFeatures, kMaxLevels> levels_{};
  Plane<int16_t> labels_;
  Plane<int16_t> spare_;
};

}  // namespace cellular
