// The method, from a frame to its labels. docs/methods.md describes it.
#pragma once

#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "cellular/flow.h"
#include "cellular/superpixels.h"
#include "imaging/frame.h"
#include "imaging/pyramid.h"
#include "runtime/workspace.h"
#include "superpixels/clusters.h"
#include "superpixels/tracker.h"

namespace cellular {

/// One call's inputs, and the sizes that follow from them.
struct SpasmJob {
  const Frame& frame;
  Plane<const uint16_t> map;  ///< The density map, at its own size, or null.
  const SuperpixelOptions& options;
  int count = static_cast<int>(min<int64_t>(options.num_superpixels, pixels_at(0)));
  int top = choose_top();  ///< The level that is clustered.

  bool is_published() const { return options.effort.model == SuperpixelModel::published; }

  int64_t pixels_at(int level) const {
    return int64_t{side_at(frame.width, level)} * side_at(frame.height, level);
  }

  int choose_top() const {
    // Clustering on fewer pixels than this saves no time that matters, and loses small objects.
    constexpr int kFewestPixels = 2048;
    if (is_published()) return 0;
    // A map can crowd seeds several times closer than the mean.
    const int spacing = options.effort.seed_spacing * (map ? 2 : 1);
    int level = 0;
    while (pixels_at(level + 1) >= max(count * spacing * spacing, kFewestPixels)) ++level;
    return level;
  }

  /// Between superpixels at the mean density, in pixels of the level that is clustered.
  float spacing() const {
    const float area = static_cast<float>(pixels_at(top)) / static_cast<float>(count);
    const auto thickness = static_cast<float>(side_at(min(frame.width, frame.height), top));
    return max(square_root(area), area / thickness);
  }

  Scale scale_at(int level) const {
    int bits = 0;
    while (max(frame.width, frame.height) << (bits + 1) <= INT16_MAX) ++bits;
    return {bits + level};
  }

  // Costs have few bits to spare, so a compactness above 1 lowers the colour's weight instead of
  // raising the others.
  float colour_weight() const { return 1 / max(options.compactness, 1); }
  float shape_weight() const { return min(options.compactness, 1); }

  /// `space_weight` is the sigmas that a superpixel's radius counts as, at a compactness of 1.
  CentrePrior prior(float space_weight) const {
    // The widest window, in spacings: on an even density, and what the most uneven one adds. Every
    // strip searches this far, and pixels that no window holds are left to merging.
    constexpr float kEvenReach = 1.5F;
    constexpr float kAdaptiveReach = 1.2F;
    const float reach = kEvenReach + kAdaptiveReach * (map ? 1 : options.adaptivity);
    const auto window = static_cast<int>(min(reach * spacing() + 1, AssignPixels::kLargestWindow));
    return {scale_at(top), spacing(), colour_weight(), space_weight * shape_weight(), window};
  }
};

// The two phases of SPASM in either model: an on-line SOM places seeds by the weights, and a batch
// SOM gives each pixel a winner, or kNoLabel. A winner's pixels need not be connected.

Plane<int16_t> cluster_robustly(Workspace& workspace, const SpasmJob& job, const Samples& samples);

/// `weights` has the frame's size. If it is null, they are taken from the frame's gradient.
Plane<int16_t> cluster_as_published(Workspace& workspace, const SpasmJob& job,
                                    Plane<const uint16_t> weights);

struct Segmentation {
  Plane<const int16_t> labels;
  int count = 0;
};

class Spasm {
 public:
  explicit Spasm(std::shared_ptr<Executor> executor) : shared_executor_(std::move(executor)) {}

  /// The labels last until the next call.
  Segmentation segment(const SpasmJob& job);

  /// For each label, the frames since it began. All are 0 unless the options are `temporal`.
  const std::vector<int>& ages() const { return tracker_.ages(); }

  void forget() { has_past_ = false; }

 private:
  /// What a frame leaves for the next.
  struct Result {
    explicit Result(Executor& executor) : memory(executor) {}

    Workspace memory;
    Plane<uint8_t> colour;  ///< Of the level that is clustered.
    SuperpixelOptions options;
    std::vector<Plane<int16_t>> labels;  ///< At each level.
  };

  /// What a frame takes from the last one.
  enum class Carryover { none, labels, labels_and_shapes };

  Result& now() { return results_[now_]; }
  const Result& past() const { return results_[1 - now_]; }

  void start_result(const SpasmJob& job);
  void build_pyramid(const SpasmJob& job);
  Plane<const uint16_t> weigh_gradient(const SpasmJob& job);
  Plane<const uint16_t> weigh_map(const SpasmJob& job);
  Carryover follow_last_frame(const SpasmJob& job, bool has_past);
  FindPieces find_pieces(const SpasmJob& job, const Samples& samples,
                         const Plane<int16_t>& winners);
  MergedRegions merge(const SpasmJob& job, const Samples& samples, const Plane<int16_t>& winners,
                      Carryover carryover);
  void refine_boundaries(const SpasmJob& job, bool penalises_change);
  void sweep(const SpasmJob& job, int level, int sweeps, bool penalises_change);

  std::shared_ptr<Executor> shared_executor_;
  Executor& executor_ = *shared_executor_;
  Workspace workspace_{executor_};
  std::vector<Plane<uint8_t>> pyramid_;
  Workspace graph_memory_{executor_};
  int most_pieces_ = 0;
  LabelTracker tracker_;
  Centre* centres_ = nullptr;
  std::optional<FlowEstimator> estimator_;
  std::vector<Plane<int16_t>> carried_;  ///< The last frame's labels, moved here, at each level.
  std::array<Result, 2> results_{Result(executor_), Result(executor_)};
  int now_ = 0;
  bool has_past_ = false;
  // The scratch of the sweeps.
  Plane<int16_t> moves_;
  const int16_t* outside_ = nullptr;
};

}  // namespace cellular
