#pragma once

#include <array>

#include "cellular/stereo.h"
#include "runtime/workspace.h"
#include "stereo/features.h"

namespace cellular {

/// The pyramids of a pair. The levels share memory, so they must be used from the smallest to the
/// largest.
class StereoViews {
 public:
  static constexpr int kMaxLevels = 9;

  /// The frames are not deep. For the robust model, it also evens out the views' exposures.
  StereoViews(Workspace& workspace, const Frame& left, const Frame& right, StereoModel model,
              int coarsest);

  /// Its texture and caps are still to be filled, and last until another level's are.
  const StereoFeatures& level(int index) const { return levels_[index]; }

 private:
  void match_exposures(int probed, int coarsest);

  Workspace& workspace_;
  std::array<StereoFeatures, kMaxLevels> levels_{};
};

}  // namespace cellular
