// The robust model: a discrete search on nodes and a continuous relaxation, from coarse to fine.
#include <utility>

#include "flow/small_levels.h"
#include "flow/stages.h"
#include "runtime/sequencer.h"

namespace cellular {
namespace {

// The cap on the distance between neighbours' labels, at full size. It is quartered at each level,
// down to the least: at coarse levels small objects must be free to move on their own.
constexpr int kCap = 350;
constexpr int kLeastCap = 4;
// Nodes are matched to half a pixel.
constexpr int kResolution = kLabelsPerPixel / 2;
// Jumps reach one part in this many of the width plus the height, and at least this many pixels.
constexpr int kJumpReachDivisor = 16;
constexpr int kLeastJumpReach = 5;
constexpr int kJumpsFactor = 3;
constexpr int kMostJumps = 64;
// Each level above the last is smoothed by this percentage, so that a small object can move on its
// own.
constexpr int kCoarserPercent = 55;
// How many nodes away labels are fetched from, in successive rounds.
constexpr Array<int, 3> kPropagationSteps{5, 3, 11};
// In labels. After the first round, a node rests if its neighbours are this near.
constexpr int kSettled = 16;
// In labels: what counts as one motion for a pixel's choice, where nodes are searched and beyond.
constexpr int kSameSearchedMotion = 17;
constexpr int kSamePlantedMotion = 40;
// Keypoints need a level of this side. Where no search follows to undo a wrong one, its tones must
// match far better.
constexpr int kLeastKeypointSide = 16;
constexpr JudgeKeypoints::Percentages kTonesBeforeSearch{90, 20};
constexpr JudgeKeypoints::Percentages kTonesWithoutSearch{50, 22};
// A node that costs this much at the last level is no source for the fill. Each level above
// distorts its patches more, and allows more.
constexpr int kPoorSourceCost = 6000;
constexpr int kPoorSourceCostStep = 800;
// The widest window of a surface has a step of the squares across plus down, divided by this.
constexpr int kSurfaceStepDivisor = 20;
// Sweeps cost little at small levels, and what they leave unsolved there stays so. Each level above
// the finest takes this many more, for up to kLevelsWithMoreSweeps.
constexpr int kMoreSweeps = 3;
constexpr int kLevelsWithMoreSweeps = 3;
constexpr int kWarpsBetweenMedians = 3;
// In pixels: the least bend that the weighted median works on, and the same if it runs at full
// size.
constexpr float kLeastBend = 0.5F;
constexpr float kLeastThoroughBend = 0.1F;
// The most rounds at the last level, when the last pair's flow has done part of the work.
constexpr int kTemporalRounds = 2;
// Of the forward-backward check: pixels of the level, and a share of the motion.
constexpr float kTolerance = 0.55F;
constexpr float kRelativeTolerance = 0.045F;
// The relaxation's smoothness. The finest level has more noise, and the others more edges for each
// pixel.
constexpr float kFinestSmoothness = 0.85F;
constexpr float kCoarseSmoothness = 0.55F;

class RobustSearch {
 public:
  /// At each level a node takes the initial flow, or else `last`, only if that matches better, so a
  /// wrong one does no harm.
  RobustSearch(Workspace& workspace, const FlowJob& job, const Guess& last)
      : workspace_(workspace), job_(job), last_(last) {}

  FoundFlow run(FlowHistory& history) {
    Guess kept;
    Plane<int32_t> failed;
    for (level_ = job_.from.coarsest(); level_ >= finest_; --level_) {
      kernels_.expect_small(is_small());
      // Nodes are matched both ways, so that each can check the other.
      const int directions = has_nodes() || job_.wants_reverse ? kBothWays : 1;
      // The backward flow is refined only for a finer level to start from, or for the caller. The
      // check before the fill would not do for the mask: it fails half-pixel labels that are right.
      const bool checks = job_.reports_check && level_ == last_with_nodes_;
      const int refined = level_ > last_with_nodes_ || fills_again() || checks || job_.wants_reverse
                              ? kBothWays
                              : 1;
      start_field(directions);
      describe_frames(directions);
      const Nodes nodes = has_nodes() ? seed_nodes() : Nodes{};
      if (has_nodes()) {
        if (has_keypoints()) plant_keypoints(nodes);
        if (is_searched()) search_nodes(nodes);
        choose_among_nodes(nodes, is_searched() ? kBothWays : refined);
        if (is_searched()) fill_occlusions(nodes);
      }
      if (level_ == last_searched_ && job_.options.temporal) kept = keep_for_next_pair(history);
      refine(refined);
      if (fills_again()) fill_occlusions(nodes);
      if (checks) failed = cross_check(1);
    }
    kernels_.expect_small(false);
    for (; level_ > 0; --level_) enlarge_field(job_.wants_reverse ? kBothWays : 1);
    history.flow = kept;
    history.free_memory = 1 - history.free_memory;
    return {field_, finest_ > 0, failed, last_with_nodes_};
  }

 private:
  // Never at full size, so that a GPU's trial, which is small, also runs each kernel alone.
  bool is_small() const {
    const Plane<const uint8_t> frame = job_.from.channels(level_);
    return level_ > 0 && frame.width * frame.height <= SmallLevels::kMostPixels;
  }
  bool is_searched() const { return level_ >= last_searched_; }
  bool has_nodes() const { return level_ >= last_with_nodes_; }
  // The first fill has only the rough slopes of half-pixel labels, and no finer level fills.
  bool fills_again() const { return level_ == last_searched_ && level_ > 0 && finest_ == 0; }
  bool has_keypoints() const {
    return level_ >= effort_.keypoint_level &&
           min(field_.width, field_.height) >= kLeastKeypointSide;
  }
  Grid pixels(int layers) const { return {field_.width, field_.height, layers}; }

  Plane<float> new_field(int directions) {
    const Plane<const uint8_t> like = job_.from.channels(level_);
    return workspace_.plane<float>(like.width, like.height, 2 * directions);
  }

  void enlarge_field(int directions) {
    const Plane<float> coarse = std::exchange(field_, new_field(directions));
    kernels_.launch(EnlargeField{coarse, field_}, pixels(2 * directions));
  }

  void start_field(int directions) {
    if (level_ == job_.from.coarsest()) {
      field_ = new_field(directions);
      kernels_.launch(StartField{{}, field_, level_}, pixels(2 * directions));
    } else {
      enlarge_field(directions);
    }
    spare_ = new_field(directions);
  }

  void describe_frames(int count) {
    const int tall = field_.height + 2 * FlowFeatures::kMargin;
    const auto with_margin = [&] {
      Plane<int32_t> plane = workspace_.plane<int32_t>(field_.width, tall);
      plane.data = plane.row(FlowFeatures::kMargin);
      plane.height = field_.height;
      return plane;
    };
    for (int i = 0; i < 2; ++i) {
      frames_[i] = {job_.frame(i).channels(level_), i < count ? with_margin() : Plane<int32_t>{},
                    has_nodes() ? with_margin() : Plane<int32_t>{}};
    }
    kernels_.launch(DescribeFrames{frames_, job_.from.has_colour()}, {field_.width, tall, count});
  }

  bool can_use_last() const { return last_ && last_.level <= min(level_, effort_.search_level); }

  Nodes seed_nodes() {
    const int spacing = effort_.node_spacing;
    const Grid grid{ceil_div(field_.width, spacing), ceil_div(field_.height, spacing), kBothWays};
    const Nodes nodes{frames_, workspace_.plane<Label>(grid), workspace_.plane<int32_t>(grid),
                      spacing};
    const Guess guess = job_.initial || !can_use_last() ? job_.initial : last_;
    kernels_.launch(SeedNodes{nodes, field_, guess, level_}, grid);
    return nodes;
  }

  void plant_keypoints(const Nodes& nodes) {
    const Grid squares{field_.width / Keypoints::kSide, field_.height / Keypoints::kSide,
                       Keypoints::kLayers};
    const auto numbers = [&](int each) {
      return workspace_.plane<int32_t>(squares.width, squares.height, squares.layers * each);
    };
    const Keypoints keypoints{numbers(1), numbers(Keypoints::kWords), numbers(1),
                              workspace_.plane<Label>(squares), numbers(1)};
    kernels_.launch(FindKeypoints{frames_, keypoints}, grid_of(keypoints.place, 2));
    kernels_.launch(MatchKeypoints{keypoints, nodes}, {squares.height, 1, squares.layers});
    kernels_.launch(
        JudgeKeypoints{keypoints, nodes, is_searched() ? kTonesBeforeSearch : kTonesWithoutSearch},
        squares);
    kernels_.launch(PlantKeypoints{keypoints, nodes}, grid_of(nodes.labels, kBothWays));
  }

  Moves moves_in(int round) const {
    const int jump_reach = max((field_.width + field_.height) * kLabelsPerPixel / kJumpReachDivisor,
                               kLeastJumpReach * kLabelsPerPixel);
    // Keypoints do most of the jumps' work. Each level above the last has a quarter of the nodes.
    int jumps = has_keypoints() ? 1 : 6;
    for (int i = last_searched_; i < level_; ++i) jumps = min(jumps * kJumpsFactor, kMostJumps);
    return Moves::of(Move{.kind = Operator::propagation},
                     Move{.kind = Operator::propagation, .step = kPropagationSteps[round % 3]},
                     Move{.kind = Operator::pixels_jump, .reach = jump_reach, .tries = jumps},
                     Move{.kind = Operator::local_move, .step = kLabelsPerPixel});
  }

  void search_nodes(const Nodes& nodes) {
    // A small frame's levels are smoothed as those that its search stands in for.
    const int level = level_ + effort_.search_level - last_searched_;
    int weight = effort_.smoothness;
    for (int i = last_searched_; i < level; ++i) weight = weight * kCoarserPercent / 100;
    const int cap = max(kCap >> min(2 * level, 30), kLeastCap);
    // Rounds are cheap at small levels, and what is missed there is seldom found later.
    const int rounds = (can_use_last() ? min(effort_.rounds, kTemporalRounds) : effort_.rounds) +
                       level_ - last_searched_;
    for (int index = 0; index < rounds; ++index) {
      for (ColourClass sites; sites.colour < sites.colours(); ++sites.colour) {
        const Round round{level_, index, 0, moves_in(index), {}, sites};
        const SiteSearch search{nodes.labels, nodes.costs,       weight, cap,
                                kResolution,  job_.options.seed, round};
        kernels_.launch(ImproveNodes{nodes, search, index > 0 ? kSettled : 0},
                        sites.cover(nodes.labels.width, nodes.labels.height, kBothWays));
      }
    }
  }

  void choose_among_nodes(const Nodes& nodes, int directions) {
    kernels_.launch(
        ChoosePixels{nodes, field_, is_searched() ? kSameSearchedMotion : kSamePlantedMotion},
        grid_of(nodes.labels, directions));
  }

  Plane<int32_t> cross_check(int directions) {
    const auto failed = workspace_.plane<int32_t>(pixels(directions));
    kernels_.launch(CheckBothWays{field_, failed, kTolerance, kRelativeTolerance},
                    pixels(directions));
    return failed;
  }

  void fill_occlusions(const Nodes& nodes) {
    const Grid grid = pixels(kBothWays);
    const Plane<int32_t> failed = cross_check(kBothWays);
    auto* const background = workspace_.array<float>(2 * kBothWays);
    kernels_.launch(FindBackgroundMotion{field_, failed, background}, {1, 1, kBothWays});

    const Fill fill{frames_, spare_, workspace_.plane<int32_t>(grid),
                    workspace_.plane<int32_t>(grid), workspace_.plane<float>(grid)};
    const int poor_cost = kPoorSourceCost + kPoorSourceCostStep * (level_ - last_searched_);
    kernels_.launch(
        StartFill{fill, field_, failed, background, nodes.costs, nodes.spacing, poor_cost}, grid);
    const Surfaces surfaces = fit_surfaces(fill);
    // A second pass lets a path turn more corners.
    for (int pass = 0; pass < 2; ++pass) {
      kernels_.launch(FillAlongRows{fill}, {field_.height, 1, kBothWays});
      kernels_.launch(FillAlongColumns{fill}, {field_.width, 1, kBothWays});
    }
    kernels_.launch(AcceptFill{fill, surfaces, field_},
                    runs_of(field_, AcceptFill::kRun, kBothWays));
  }

  Surfaces fit_surfaces(const Fill& fill) {
    const Grid squares{ceil_div(field_.width, Surfaces::kSide),
                       ceil_div(field_.height, Surfaces::kSide), kBothWays};
    const auto numbers = [&](int each) {
      return workspace_.plane<float>(squares.width, squares.height, kBothWays * each);
    };
    const Surfaces surfaces{numbers(Surfaces::kSampleLayers), numbers(Surfaces::kMotionLayers)};
    const int step =
        clamp((squares.width + squares.height) / kSurfaceStepDivisor, 1, FitSurfaces::kWidestStep);
    kernels_.launch(SampleSurfaces{fill, surfaces}, squares);
    kernels_.launch(FitSurfaces{surfaces, {1, ceil_div(step, 2), step}}, squares);
    return surfaces;
  }

  Guess keep_for_next_pair(FlowHistory& history) {
    Workspace& memory = history.memories[history.free_memory];
    memory.rewind();
    const Plane<float> kept =
        memory.plane<float>(2 * field_.width, field_.height).corner(field_.width, field_.height);
    kernels_.launch(DeliverFlow{{field_.layer(2 * last_.direction)}, kept, {}}, pixels(1));
    return {kept, level_, last_.direction};
  }

  void refine(int directions) {
    const int warps = level_ == finest_ ? effort_.finest_warps : effort_.warps;
    const Plane<float> warped = new_field(directions);
    auto* const gains = workspace_.array<float>(kBothWays);
    kernels_.launch(FitContrast{frames_, field_, gains}, {1, 1, directions});
    for (int warp = 1; warp <= max(warps, 1); ++warp) {
      kernels_.launch(WarpFrames{frames_, field_, gains, warped}, pixels(directions));
      if (warps > 0) relax(warped, directions);
      if (warp >= warps || warp % kWarpsBetweenMedians == 0) take_medians(warped, directions);
    }
  }

  // Here and in the medians, each step writes the spare field, which then takes the other's place.
  void relax(const Plane<float>& warped, int directions) {
    const int sweeps =
        effort_.relax_sweeps + kMoreSweeps * min(level_ - finest_, kLevelsWithMoreSweeps);
    kernels_.launch(Relax{frames_, warped, field_, spare_, sweeps,
                          level_ == finest_ ? kFinestSmoothness : kCoarseSmoothness},
                    RelaxTile::cover(field_.width, field_.height, directions));
    std::swap(field_, spare_);
  }

  void take_medians(const Plane<float>& warped, int directions) {
    kernels_.launch(MedianOfField{field_, spare_}, pixels(2 * directions));
    std::swap(field_, spare_);
    if (level_ < effort_.median_level) return;
    kernels_.launch(WeighMatches{warped}, pixels(directions));
    kernels_.launch(
        WeightedMedianOfField{field_, spare_, frames_, warped,
                              effort_.median_level == 0 ? kLeastThoroughBend : kLeastBend},
        pixels(directions));
    std::swap(field_, spare_);
  }

  Workspace& workspace_;
  const FlowJob& job_;
  Guess last_;
  Sequencer<SmallLevels> kernels_{workspace_.executor()};
  const FlowEffort& effort_ = job_.options.effort;
  // A small frame has no pixels to spare, and takes little time.
  int last_searched_ = clamp(job_.from.coarsest_whole() - 1, 0, effort_.search_level);
  int finest_ = min(max(job_.from.coarsest_whole() - 2, 0), effort_.finest_level);
  int last_with_nodes_ = clamp(effort_.keypoint_level, finest_, last_searched_);
  int level_ = 0;
  FramePair frames_{};
  Plane<float> field_;
  Plane<float> spare_;
};

}  // namespace

FoundFlow search_robustly(Workspace& workspace, const FlowJob& job, const Guess& last,
                          FlowHistory& history) {
  return RobustSearch(workspace, job, last).run(history);
}

}  // namespace cellular
