// The robust model: a discrete search on nodes and a continuous relaxation, from coarse to fine.
#include <utility>

#include "flow/matching.h"
#include "flow/occlusion.h"
#include "flow/relaxation.h"
#include "flow/stages.h"

namespace cellular {
namespace {

// The cap on the distance between neighbours' labels, at full size. It is quartered at each level,
// down to the least: at coarse levels small objects must be free to move on their own.
constexpr int kCap = 350;
constexpr int kLeastCap = 9;
// Nodes are matched to half a pixel.
constexpr int kResolution = kLabelsPerPixel / 2;
// Jumps reach one part in this many of the width plus the height, and at least this many pixels.
constexpr int kJumpReachDivisor = 16;
constexpr int kLeastJumpReach = 5;
constexpr int kJumps = 2;
// Each level above the last has a quarter of the nodes. They try this many times the jumps, up to a
// limit, and are smoothed by this percentage, so that a small object can move on its own.
constexpr int kJumpsFactor = 3;
constexpr int kMostJumps = 64;
constexpr int kCoarserPercent = 55;
// How many nodes away labels are fetched from, in successive rounds.
constexpr Array<int, 3> kPropagationSteps{5, 3, 11};
// The most rounds at the last level, when the last pair's flow has done part of the work.
constexpr int kTemporalRounds = 2;
// Of the forward-backward check: pixels of the level, and a share of the motion.
constexpr float kTolerance = 0.46F;
constexpr float kRelativeTolerance = 0.045F;
// The relaxation's smoothness at full size, at half size, and beyond. Finer levels have more noise,
// and coarser ones more edges for each pixel.
constexpr float kFullSizeSmoothness = 1.08F;
constexpr float kHalfSizeSmoothness = 0.8F;
constexpr float kCoarseSmoothness = 0.47F;

class RobustSearch {
 public:
  /// At each level a node takes the initial flow, or else `last`, only if that matches better, so a
  /// wrong one does no harm.
  RobustSearch(Workspace& workspace, const FlowJob& job, const Guess& last)
      : workspace_(workspace), job_(job), last_(last) {}

  FoundFlow run(FlowHistory& history) {
    Guess kept;
    for (level_ = job_.from.coarsest(); level_ >= finest_; --level_) {
      // The search runs both ways, so that each can check the other.
      const int directions = is_searched() ? kBothWays : 1;
      start_field(directions);
      describe_frames(directions);
      if (is_searched()) {
        const Nodes nodes = seed_nodes();
        search_nodes(nodes);
        choose_among_nodes(nodes);
        fill_occlusions();
      }
      if (level_ == last_searched_ && job_.options.temporal) kept = keep_for_next_pair(history);
      // The backward flow is refined only for a finer level to search from, or for the caller's
      // mask. The check before the fill would not do for that: it fails half-pixel labels that are
      // right.
      const bool checks = job_.reports_check && level_ == last_searched_;
      const int refined = level_ > last_searched_ || checks ? kBothWays : 1;
      relax(refined);
      take_medians(refined);
      if (checks) cross_check(1);
    }
    for (; level_ > 0; --level_) enlarge_field(1);
    history.flow = kept;
    history.free_memory = 1 - history.free_memory;
    return {field_, finest_ > 0, failed_, last_searched_};
  }

 private:
  bool is_searched() const { return level_ >= last_searched_; }
  Grid pixels(int layers) const { return {field_.width, field_.height, layers}; }

  Plane<float> new_field(int directions) {
    const Plane<const uint8_t> like = job_.from.channels(level_);
    return workspace_.plane<float>(like.width, like.height, 2 * directions);
  }

  void enlarge_field(int directions) {
    const Plane<float> coarse = std::exchange(field_, new_field(directions));
    executor_.launch(EnlargeField{coarse, field_}, pixels(2 * directions));
  }

  void start_field(int directions) {
    if (level_ == job_.from.coarsest()) {
      field_ = new_field(directions);
      executor_.launch(StartField{{}, field_, level_}, pixels(2 * directions));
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
                    is_searched() ? with_margin() : Plane<int32_t>{}};
    }
    executor_.launch(DescribeFrames{frames_, job_.from.has_colour()}, {field_.width, tall, count});
  }

  bool can_use_last() const { return last_ && last_.level <= effort_.search_level; }

  Nodes seed_nodes() {
    const int spacing = effort_.node_spacing;
    const Grid grid{ceil_div(field_.width, spacing), ceil_div(field_.height, spacing), kBothWays};
    const Nodes nodes{frames_, workspace_.plane<Label>(grid), workspace_.plane<int32_t>(grid),
                      spacing};
    const Guess guess = job_.initial || !can_use_last() ? job_.initial : last_;
    executor_.launch(SeedNodes{nodes, field_, guess, level_}, grid);
    return nodes;
  }

  Moves moves_in(int round) const {
    const int jump_reach = max((field_.width + field_.height) * kLabelsPerPixel / kJumpReachDivisor,
                               kLeastJumpReach * kLabelsPerPixel);
    int jumps = kJumps;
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
        executor_.launch(ImproveNodes{nodes, search},
                         sites.cover(nodes.labels.width, nodes.labels.height, kBothWays));
      }
    }
  }

  void choose_among_nodes(const Nodes& nodes) {
    executor_.launch(ChoosePixels{nodes, field_}, {nodes.labels.width, field_.height, kBothWays});
  }

  void cross_check(int directions) {
    executor_.launch(CheckBothWays{field_, failed_, kTolerance, kRelativeTolerance},
                     pixels(directions));
  }

  void fill_occlusions() {
    const auto per_pixel = [&] {
      return workspace_.plane<int32_t>(field_.width, field_.height, kBothWays);
    };
    failed_ = per_pixel();
    cross_check(kBothWays);
    auto* const background = workspace_.array<float>(2 * kBothWays);
    executor_.launch(FindBackgroundMotion{field_, failed_, background}, {1, 1, kBothWays});

    const Fill fill{frames_, failed_, background, field_, per_pixel(), spare_};
    executor_.launch(StartFill{fill}, pixels(kBothWays));
    executor_.launch(FillAlongRows{fill}, {field_.height, 1, kBothWays});
    executor_.launch(FillAlongColumns{fill}, {field_.width, 1, kBothWays});
    executor_.launch(AcceptFill{fill}, runs_of(field_, AcceptFill::kRun, kBothWays));
  }

  Guess keep_for_next_pair(FlowHistory& history) {
    Workspace& memory = history.memories[history.free_memory];
    memory.rewind();
    const Plane<float> kept =
        memory.plane<float>(2 * field_.width, field_.height).corner(field_.width, field_.height);
    executor_.launch(DeliverFlow{{field_.layer(2 * last_.direction)}, kept, {}}, pixels(1));
    return {kept, level_, last_.direction};
  }

  // Here and in the medians, each step writes the spare field, which then takes the other's place.
  void relax(int directions) {
    const float smoothness = level_ == 0   ? kFullSizeSmoothness
                             : level_ == 1 ? kHalfSizeSmoothness
                                           : kCoarseSmoothness;
    const Plane<float> warped = new_field(directions);
    auto* const gains = workspace_.array<float>(kBothWays);
    executor_.launch(FitContrast{frames_, field_, gains}, {1, 1, directions});
    for (int warp = 0; warp < (level_ == finest_ ? effort_.finest_warps : effort_.warps); ++warp) {
      executor_.launch(WarpFrames{frames_, field_, gains, warped}, pixels(directions));
      executor_.launch(Relax{frames_, warped, field_, spare_, effort_.relax_sweeps, smoothness},
                       RelaxTile::cover(field_.width, field_.height, directions));
      std::swap(field_, spare_);
    }
  }

  void take_medians(int directions) {
    executor_.launch(MedianOfField{field_, spare_}, pixels(2 * directions));
    std::swap(field_, spare_);
    if (level_ < effort_.median_level) return;
    executor_.launch(WeightedMedianOfField{field_, spare_, frames_}, pixels(directions));
    std::swap(field_, spare_);
  }

  Workspace& workspace_;
  const FlowJob& job_;
  Guess last_;
  Executor& executor_ = workspace_.executor();
  const FlowEffort& effort_ = job_.options.effort;
  // A small frame has no pixels to spare, and takes little time.
  int last_searched_ = clamp(job_.from.coarsest_whole() - 1, 0, effort_.search_level);
  int finest_ = min(max(job_.from.coarsest_whole() - 2, 0), effort_.finest_level);
  int level_ = 0;
  FramePair frames_{};
  Plane<float> field_;
  Plane<float> spare_;
  Plane<int32_t> failed_;
};

}  // namespace

FoundFlow search_robustly(Workspace& workspace, const FlowJob& job, const Guess& last,
                          FlowHistory& history) {
  return RobustSearch(workspace, job, last).run(history);
}

}  // namespace cellular
