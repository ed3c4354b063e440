// Launches the kernels of drift.h, and keeps the correction from one pair to the next.
#pragma once

#include <span>

#include "cellular/stereo.h"
#include "runtime/workspace.h"
#include "stereo/drift.h"

namespace cellular {

class DriftCorrector {
 public:
  /// The probes must come from this level or a smaller one, where drift cannot yet upset them.
  static constexpr int kLeastProbedLevel = 2;

  explicit DriftCorrector(Executor& executor) : workspace_(executor) {}

  /// Starts a pair. If it does not follow the last, that one's correction is forgotten.
  void begin(bool follows, bool is_temporal);

  /// `levels` run from full size to that of the probes. `scratch` has a view's layers at full size.
  void correct(std::span<const StereoFeatures> levels, const Probe* probes, Plane<uint8_t> scratch);

  // These are of this pair. A GPU is waited for.
  RowDrift corrected() const;
  /// Whether its rows were seen to match, once corrected.
  bool is_aligned() const;

 private:
  Workspace workspace_;
  DriftPlane* drift_ = nullptr;  ///< Null until this pair is corrected.
  int32_t* is_aligned_ = nullptr;
  bool follows_ = false;
  bool persists_ = false;
};

}  // namespace cellular
