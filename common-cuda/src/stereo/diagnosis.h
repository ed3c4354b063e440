// Reports on a result, and finds out what is wrong with a pair that matches badly.
#pragma once

#include <optional>
#include <vector>

#include "cellular/flow.h"
#include "cellular/stereo.h"
#include "runtime/workspace.h"
#include "stereo/delivery.h"
#include "stereo/features.h"

namespace cellular {

/// What a call of the matcher leaves in the executor's memory.
struct MatchedPair {
  StereoFeatures features;
  FoundDisparities found;
  int num_disparities;  ///< That were set, or 0.
  const DisparitySummary* summary;
};

class Diagnostician {
 public:
  explicit Diagnostician(std::shared_ptr<Executor> executor) : executor_(std::move(executor)) {}

  /// All but the levels.
  StereoReport report_on(const MatchedPair& pair);

 private:
  /// Optical flow between small copies of the views, which assumes nothing of the cameras. Fills
  /// the lists below, and returns the share of the pixels that it could follow.
  double follow_pixels(const StereoFeatures& features);
  void name_fault(const MatchedPair& pair, double beyond, StereoReport& report);

  std::shared_ptr<Executor> executor_;
  Workspace workspace_{*executor_};
  std::optional<FlowEstimator> estimator_;
  std::vector<FlowVector> flow_;
  std::vector<uint8_t> is_followed_;
  int scale_ = 1;  ///< Pixels of the views for one of the copies.
  // Of a sample of the pixels that were followed, at full size.
  std::vector<float> disparities_;
  std::vector<float> rows_apart_;
};

}  // namespace cellular
