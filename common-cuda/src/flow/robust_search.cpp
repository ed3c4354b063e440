#include "flow/robust_search.h"

#include <utility>

#include "flow/fill.h"
#include "flow/occlusion.h"
#include "flow/relaxation.h"

namespace cellular {
namespace {

// The cap on the distance between neighbours' labels, at full size. It is quartered at each level,
// down to the least: at coarse levels small objects must be free to move on their own.
constexpr int kCap = 350;
constexpr int kLeastCap = 9;
// Nodes are matched to half a pixel.
constexpr int kResolution = kLabelsPerPixel / 2;
// Jumps reach one part in this many of the width plus the height, and at least this many pixels.
constexpr int kJumpShare = 16;
constexpr int kLeastJumpReach = 5;
constexpr int kJumps = 2;
// Each level above the last has a quarter of the nodes. They try this many times the jumps, up to a
// limit, and are smoothed by this percentage, so that a small object can move on its own.
constexpr int kMoreJumps = 3;
constexpr int kMostJumps = 64;
constexpr int kCoarserPercent = 55;
// How many nodes away labels are fetched from, in successive rounds.
constexpr Array<int, 3> kFarReach{5, 3, 11};
// The most rounds at the last level, when the last pair's flow has done part of the work.
constexpr int kRecalledRounds = 2;
// Of the forward-backward check: pixels of the level, and a share of the motion.
constexpr float kTolerance = 0.46F;
constexpr float kRelativeTolerance = 0.045F;
// The relaxation's smoothness at full size, at half size, and beyond. Finer levels have more noise,
// and coarser ones more edges for each pixel.
constexpr float kFullSizeSmoothness = 1.08F;
constexpr float kHalfSizeSmoothness = 0.8F;
constexpr float kCoarseSmoothness = 0.47F;

constexpr int kBothWays = 2;

}  // namespace

RobustSearch::RobustSearch(Workspace& workspace, const FlowOptions& options,
                           const FramePyramid& from, const FramePyramid& to, const Guess& initial,
                           const Guess& recalled)
    : workspace_(workspace),
      executor_(workspace.executor()),
      options_(options),
      pyramids_{&from, &to},
      initial_(initial),
      recalled_(recalled.level <= options.effort.search_level ? recalled : Guess{}),
      // A small frame has no pixels to spare, and takes little time.
      last_searched_(clamp(from.coarsest_whole() - 1, 0, options.effort.search_level)),
      finest_(min(max(from.coarsest_whole() - 2, 0), options.effort.finest_level)) {}

Guess RobustSearch::remember(Workspace& memory, int direction) {
  const Plane<const uint8_t> like = pyramids_[0]->channels(last_searched_);
  remembered_ = memory.plane<float>(2 * like.width, like.height).corner(like.width, like.height);
  remembered_direction_ = direction;
  return {remembered_, last_searched_, direction};
}

FoundFlow RobustSearch::solve(bool reports_check) {
  reports_check_ = reports_check;
  search(*this, {Frontiers::synchronized, pyramids_[0]->coarsest(), finest_});
  for (int level = finest_ - 1; level > 0; --level) enlarge_field(level, 1);
  return {field_, finest_ > 0, failed_, last_searched_};
}

Plane<float> RobustSearch::new_field(int level, int directions) {
  const Plane<const uint8_t> like = pyramids_[0]->channels(level);
  return workspace_.plane<float>(like.width, like.height, 2 * directions);
}

void RobustSearch::enlarge_field(int level, int directions) {
  const Plane<float> coarse = std::exchange(field_, new_field(level, directions));
  executor_.launch(EnlargeField{coarse, field_}, pixels(2 * directions));
}

void RobustSearch::describe_frames(int level, int count) {
  const int tall = field_.height + 2 * FlowFeatures::kMargin;
  const auto with_margin = [&] {
    Plane<int32_t> plane = workspace_.plane<int32_t>(field_.width, tall);
    plane.data = plane.row(FlowFeatures::kMargin);
    plane.height = field_.height;
    return plane;
  };
  for (int i = 0; i < 2; ++i) {
    frames_[i] = {pyramids_[i]->channels(level), i < count ? with_margin() : Plane<int32_t>{},
                  searches(level) ? with_margin() : Plane<int32_t>{}};
  }
  executor_.launch(DescribeFrames{frames_, pyramids_[0]->has_colour()},
                   {field_.width, tall, count});
}

// The search runs both ways, so that each can check the other.
void RobustSearch::enter(int level) {
  const int directions = searches(level) ? kBothWays : 1;
  if (level == pyramids_[0]->coarsest()) {
    field_ = new_field(level, directions);
    executor_.launch(StartField{{}, field_, level}, pixels(2 * directions));
  } else {
    enlarge_field(level, directions);
  }
  spare_ = new_field(level, directions);
  describe_frames(level, directions);
  if (!searches(level)) return;

  const int spacing = options_.effort.node_spacing;
  const Grid grid{ceil_div(field_.width, spacing), ceil_div(field_.height, spacing), kBothWays};
  nodes_ = {frames_, workspace_.plane<Label>(grid.width, grid.height, kBothWays),
            workspace_.plane<int32_t>(grid.width, grid.height, kBothWays), spacing};
  executor_.launch(SeedNodes{nodes_, field_, initial_ ? initial_ : recalled_, level}, grid);
}

// Rounds are cheap at small levels, and what is missed there is seldom found later.
int RobustSearch::rounds(int level) const {
  if (!searches(level)) return 0;
  const int rounds = options_.effort.rounds;
  return (recalled_ ? min(rounds, kRecalledRounds) : rounds) + level - last_searched_;
}

Moves RobustSearch::moves(int level, int round) const {
  const int jump_reach = max((field_.width + field_.height) * kLabelsPerPixel / kJumpShare,
                             kLeastJumpReach * kLabelsPerPixel);
  int jumps = kJumps;
  for (int below = last_searched_; below < level; ++below)
    jumps = min(jumps * kMoreJumps, kMostJumps);
  return Moves::of(Move{.kind = Operator::propagation},
                   Move{.kind = Operator::propagation, .step = kFarReach[round % 3]},
                   Move{.kind = Operator::pixels_jump, .reach = jump_reach, .tries = jumps},
                   Move{.kind = Operator::local_move, .step = kLabelsPerPixel});
}

void RobustSearch::improve(const Round& round) {
  // A small frame's levels are smoothed as those that its search stands in for.
  const int level = round.level + options_.effort.search_level - last_searched_;
  int weight = options_.effort.smoothness;
  for (int below = last_searched_; below < level; ++below) weight = weight * kCoarserPercent / 100;
  const SiteSearch sites{.labels = nodes_.labels,
                         .costs = nodes_.costs,
                         .weight = weight,
                         .cap = max(kCap >> min(2 * level, 30), kLeastCap),
                         .resolution = kResolution,
                         .seed = options_.seed,
                         .round = round};
  executor_.launch(ImproveNodes{nodes_, sites},
                   round.sites.cover(nodes_.labels.width, nodes_.labels.height, kBothWays));
}

void RobustSearch::leave(int level) {
  if (searches(level)) {
    executor_.launch(ChoosePixels{nodes_, field_}, {nodes_.labels.width, field_.height, kBothWays});
    fill_occlusions();
  }
  if (level == last_searched_ && remembered_) {
    executor_.launch(DeliverFlow{{field_.layer(2 * remembered_direction_)}, remembered_, {}},
                     pixels(1));
  }
  // The backward flow is refined only for a finer level to search from, or for the caller's mask.
  // The check before the fill would not do for that: it fails half-pixel labels that are right.
  const bool checks = reports_check_ && level == last_searched_;
  relax(level, level > last_searched_ || checks ? kBothWays : 1);
  if (checks) check(1);
}

void RobustSearch::check(int directions) {
  executor_.launch(CheckBothWays{field_, failed_, kTolerance, kRelativeTolerance},
                   pixels(directions));
}

void RobustSearch::fill_occlusions() {
  const auto per_pixel = [&] {
    return workspace_.plane<int32_t>(field_.width, field_.height, kBothWays);
  };
  failed_ = per_pixel();
  check(kBothWays);
  auto* const background = workspace_.array<float>(2 * kBothWays);
  executor_.launch(FindBackgroundMotion{field_, failed_, background}, {1, 1, kBothWays});

  const Fill fill{frames_, failed_, background, field_, per_pixel(), spare_};
  executor_.launch(StartFill{fill}, pixels(kBothWays));
  executor_.launch(FillAlongRows{fill}, {field_.height, 1, kBothWays});
  executor_.launch(FillAlongColumns{fill}, {field_.width, 1, kBothWays});
  executor_.launch(AcceptFill{fill}, runs_of(field_, AcceptFill::kRun, kBothWays));
}

// Each step writes the spare field, which then takes the other's place.
void RobustSearch::relax(int level, int directions) {
  const FlowEffort& effort = options_.effort;
  const float smoothness = level == 0   ? kFullSizeSmoothness
                           : level == 1 ? kHalfSizeSmoothness
                                        : kCoarseSmoothness;
  const Plane<float> warped = new_field(level, directions);
  auto* const gains = workspace_.array<float>(kBothWays);
  executor_.launch(FitContrast{frames_, field_, gains}, {1, 1, directions});
  for (int warp = 0; warp < (level == finest_ ? effort.finest_warps : effort.warps); ++warp) {
    executor_.launch(WarpFrames{frames_, field_, gains, warped}, pixels(directions));
    executor_.launch(Relax{frames_, warped, field_, spare_, effort.relax_sweeps, smoothness},
                     RelaxTile::cover(field_.width, field_.height, directions));
    std::swap(field_, spare_);
  }
  executor_.launch(MedianOfField{field_, spare_}, pixels(2 * directions));
  std::swap(field_, spare_);
  if (level < effort.median_level) return;
  executor_.launch(WeightedMedianOfField{field_, spare_, frames_}, pixels(directions));
  std::swap(field_, spare_);
}

}  // namespace cellular
