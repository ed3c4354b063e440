// The stages of stereo, in the order in which matcher.cpp runs them.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "cellular/flow.h"
#include "cellular/stereo.h"
#include "runtime/arguments.h"
#include "runtime/workspace.h"
#include "stereo/delivery.h"
#include "stereo/drift_corrector.h"
#include "stereo/features.h"
#include "stereo/rectifier.h"

namespace cellular {

/// What `temporal` keeps from one pair for the next.
class StereoHistory {
 public:
  /// What must stay the same for the last pair to be of use.
  struct Stream {
    int width = 0;
    int height = 0;
    int views = 0;
    int min_disparity = 0;
    int num_disparities = 0;
    StereoModel model{};

    bool operator==(const Stream&) const = default;
  };

  explicit StereoHistory(Executor& executor) : workspace_(executor) {}

  /// Makes the planes ready for a pair. Until `finish`, the history counts as forgotten.
  void begin(const Stream& stream) {
    pairs_before_ = stream == stream_ ? pairs_ : 0;
    pairs_ = 0;
    stream_ = stream;
    workspace_.rewind();
    labels = workspace_.plane<int16_t>(stream.width, stream.height, stream.views);
    grey = workspace_.plane<uint8_t>(stream.width, stream.height, 2);
    change_penalty = workspace_.plane<uint8_t>(stream.width, stream.height, stream.views);
    sixteenths = workspace_.plane<int16_t>(stream.width, stream.height);
  }
  void finish() { pairs_ = pairs_before_ + 1; }
  void forget() { pairs_ = 0; }

  /// If none, the planes hold nothing yet.
  int64_t pairs_before() const { return pairs_before_; }

  Plane<int16_t> labels;          ///< As the search left them.
  Plane<uint8_t> grey;            ///< With ReuseLastDisparities's margin.
  Plane<uint8_t> change_penalty;  ///< From the second pair on.
  Plane<int16_t> sixteenths;

 private:
  Workspace workspace_;
  Stream stream_;
  int64_t pairs_ = 0;
  int64_t pairs_before_ = 0;
};

/// One pair's settings.
struct StereoJob {
  const StereoOptions& options;
  Size size;
  int views;               ///< With 2, the right view's disparities are found too.
  StereoHistory* history;  ///< Null unless the options are `temporal`.
  bool wants_confidence = false;
};

/// Of the pyramid that the search needs.
int coarsest_level(const StereoJob& job);

/// What brings a pair's matching points into the same rows.
struct RowAlignment {
  const Rectifier& rectifier;
  Canvas rectified;       ///< Gets the left view, unless it is null.
  DriftCorrector* drift;  ///< Null if drift is left alone.
};

/// The pyramids of a pair. The levels share memory, so they must be used from the smallest to the
/// largest.
class StereoViews {
 public:
  static constexpr int kMaxLevels = 9;

  /// The frames are not deep. For the robust model, it also evens out the views' exposures.
  StereoViews(Workspace& workspace, const Frame& left, const Frame& right, StereoModel model,
              int coarsest, const RowAlignment& alignment);

  /// Its texture and caps are still to be filled, and last until another level's are.
  const StereoFeatures& level(int index) const { return levels_[index]; }

 private:
  /// Returns the probes that it matched.
  const Probe* match_exposures(int probed, int coarsest);

  Workspace& workspace_;
  std::array<StereoFeatures, kMaxLevels> levels_{};
};

/// Two planes of labels for both views. One has a result, and the other is free.
struct LabelPlanes {
  Plane<int16_t> labels;
  Plane<int16_t> spare;
};

/// Whole disparities, which the caller may change.
LabelPlanes search_disparities(Workspace& workspace, const StereoJob& job, const StereoViews& views,
                               std::vector<RoundEnergy>& energies);

/// Cross-checks the labels if there are 2 views. For the robust model it then fills occlusions,
/// takes medians, and finds the fractions. Points `found` at the result.
void finish(Workspace& workspace, const StereoJob& job, const StereoViews& views,
            LabelPlanes planes, FoundDisparities& found);

/// 255 times the chance that each pixel is right. It is left in the first layer of `scratch`, which
/// has the result's size and at least 7 layers.
Plane<const uint8_t> estimate_confidence(Workspace& workspace, const FoundDisparities& found,
                                         Plane<uint8_t> scratch);

// Reports on a result, and finds out what is wrong with a pair that matches badly.

/// What a call of the matcher leaves in the executor's memory.
struct MatchedPair {
  StereoFeatures features;
  FoundDisparities found;
  int num_disparities;  ///< That were set, or 0.
  const DisparitySummary* summary;
  const DriftCorrector* drift;
};

class FaultFinder {
 public:
  explicit FaultFinder(std::shared_ptr<Executor> executor) : executor_(std::move(executor)) {}

  /// All but the levels.
  StereoReport report_on(const MatchedPair& pair);

 private:
  /// Optical flow between small copies of the views, which assumes nothing of the cameras. Fills
  /// the lists below, and returns the share of the pixels that it could follow.
  double track_pixels(const StereoFeatures& features);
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
