// The method, from a frame to its labels. docs/superpixels.md describes it.
#pragma once

#include <array>
#include <utility>
#include <vector>

#include "runtime/workspace.h"
#include "superpixels/heritage.h"
#include "superpixels/job.h"

namespace cellular {

struct Segmentation {
  Plane<const int16_t> labels;
  int count = 0;
};

class Spasm {
 public:
  explicit Spasm(Executor& executor)
      : executor_(executor), workspace_(executor), results_{Result(executor), Result(executor)} {}

  /// The labels last until the next call.
  Segmentation segment(const SpasmJob& job);

  void forget() { has_past_ = false; }

 private:
  /// What a frame leaves for the next.
  struct Result {
    explicit Result(Executor& executor) : memory(executor) {}

    Workspace memory;
    Plane<uint8_t> colour;  ///< Of the level that is clustered.
    Centre* centres = nullptr;
    SuperpixelOptions options;
    std::vector<Plane<int16_t>> labels;  ///< At each level.
  };

  /// What a frame takes from the last one.
  enum class Bond { none, labels, labels_and_shapes };

  Result& now() { return results_[now_]; }
  const Result& past() const { return results_[1 - now_]; }

  void start_result(const SpasmJob& job);
  void build_pyramid(const SpasmJob& job);
  Plane<const uint16_t> weigh_gradient(const SpasmJob& job);
  Plane<const uint16_t> weigh_map(const SpasmJob& job);
  Bond bond_with_the_past(const SpasmJob& job);
  Plane<const int16_t> follow_the_past(const SpasmJob& job);
  /// Hands the region graph to the merger, and also returns how many pieces it has.
  std::pair<FindPieces, int> find_pieces(const SpasmJob& job, const Samples& samples,
                                         const Plane<int16_t>& winners, bool may_coarsen);
  void merge(const SpasmJob& job, const Samples& samples, const Plane<int16_t>& winners, Bond bond);
  void fit_regions(const SpasmJob& job);
  void sweep(const SpasmJob& job, int level, int sweeps, const Centre* centres, bool has_inertia);

  Executor& executor_;
  Workspace workspace_;
  std::vector<Plane<uint8_t>> pyramid_;
  Workspace graph_memory_{executor_};
  int most_pieces_ = 0;
  Merger merger_;
  Heritage heritage_;
  std::vector<Centre> centres_;
  std::array<Result, 2> results_;
  int now_ = 0;
  bool has_past_ = false;
  // The scratch of the sweeps.
  Plane<int16_t> moves_;
  const int16_t* outside_ = nullptr;
};

}  // namespace cellular
