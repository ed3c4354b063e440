#include "flow/flow_search.h"

#include <utility>

#include "flow/field.h"
#include "flow/occlusion.h"
#include "flow/relaxation.h"

namespace cellular {
namespace {

// The cap on the distance between neighbours' labels, at full size. It is quartered at each level,
// down to the least: at coarse levels small objects must be free to move on their own.
constexpr int kCap = 400;
constexpr int kLeastCap = 9;
// Nodes are matched to half a pixel.
constexpr int kResolution = kLabelsPerPixel / 2;
// Jumps reach this many pixels at full size, and at least 2 pixels of any level.
constexpr int kJumpPixels = 119;
constexpr int kJumps = 2;
// How many nodes away labels are fetched from, in successive rounds.
constexpr Array<int, 3> kFarReach{5, 3, 11};
// Each round of the fill lets a path turn twice more.
constexpr int kFillRounds = 2;

constexpr int kBothWays = 2;

}  // namespace

FlowSearch::FlowSearch(Workspace& workspace, const FlowOptions& options, const FramePyramid& from,
                       const FramePyramid& to, Plane<const float> initial)
    : workspace_(workspace),
      executor_(workspace.executor()),
      options_(options),
      pyramids_{&from, &to},
      initial_(initial),
      finest_(min(options.effort.finest_level, from.coarsest())),
      last_searched_(min(options.effort.search_level, from.coarsest())) {}

void FlowSearch::solve(DeliverFlow& delivery) {
  reports_check_ = static_cast<bool>(delivery.consistent);
  search(*this, {Frontiers::synchronized, pyramids_[0]->coarsest(), finest_});
  for (int level = finest_ - 1; level > 0; --level) enlarge_field(level, 1);
  delivery.field = field_;
  delivery.at_half_size = finest_ > 0;
  delivery.failed = failed_;
  delivery.failed_level = last_searched_;
}

Plane<float> FlowSearch::new_field(int level, int directions) {
  const Plane<const uint8_t> like = pyramids_[0]->channels(level);
  return workspace_.plane<float>(like.width, like.height, 2 * directions);
}

void FlowSearch::enlarge_field(int level, int directions) {
  const Plane<float> coarse = std::exchange(field_, new_field(level, directions));
  executor_.launch(EnlargeField{coarse, field_}, pixels(2 * directions));
}

void FlowSearch::describe_frames(int level, int count) {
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
void FlowSearch::enter(int level) {
  const int directions = searches(level) ? kBothWays : 1;
  if (level == pyramids_[0]->coarsest()) {
    field_ = new_field(level, directions);
    executor_.launch(StartField{initial_, field_, level}, pixels(2 * directions));
  } else {
    enlarge_field(level, directions);
  }
  describe_frames(level, directions);
  if (!searches(level)) return;

  const int spacing = options_.effort.node_spacing;
  const Grid grid{ceil_div(field_.width, spacing), ceil_div(field_.height, spacing), kBothWays};
  nodes_ = {frames_, workspace_.plane<Label>(grid.width, grid.height, kBothWays),
            workspace_.plane<int32_t>(grid.width, grid.height, kBothWays), spacing};
  executor_.launch(SeedNodes{nodes_, field_}, grid);
}

int FlowSearch::rounds(int level) const { return searches(level) ? options_.effort.rounds : 0; }

Moves FlowSearch::moves(int level, int round) const {
  const int jump_reach = max(kJumpPixels * kLabelsPerPixel >> level, 2 * kLabelsPerPixel);
  return Moves::of(Move{.kind = Operator::propagation},
                   Move{.kind = Operator::propagation, .step = kFarReach[round % 3]},
                   Move{.kind = Operator::pixels_jump, .reach = jump_reach, .tries = kJumps},
                   Move{.kind = Operator::local_move, .step = kLabelsPerPixel});
}

void FlowSearch::improve(const Round& round) {
  const SiteSearch sites{.labels = nodes_.labels,
                         .costs = nodes_.costs,
                         .weight = options_.effort.smoothness,
                         .cap = max(kCap >> 2 * round.level, kLeastCap),
                         .resolution = kResolution,
                         .seed = options_.seed,
                         .round = round};
  executor_.launch(ImproveNodes{nodes_, sites},
                   round.sites.cover(nodes_.labels.width, nodes_.labels.height, kBothWays));
}

void FlowSearch::leave(int level) {
  if (searches(level)) {
    executor_.launch(ChoosePixels{nodes_, field_}, {nodes_.labels.width, field_.height, kBothWays});
    fill_occlusions();
  }
  // The backward flow is refined only for a finer level to search from, or for the caller's mask.
  // The check before the fill would not do for that: it fails half-pixel labels that are right.
  const bool checks = reports_check_ && level == last_searched_;
  relax(level, level > last_searched_ || checks ? kBothWays : 1);
  if (checks) executor_.launch(CheckBothWays{field_, failed_}, pixels(1));
}

void FlowSearch::fill_occlusions() {
  failed_ = workspace_.plane<int32_t>(field_.width, field_.height, kBothWays);
  occluded_ = workspace_.plane<int32_t>(field_.width, field_.height, kBothWays);
  executor_.launch(CheckBothWays{field_, failed_}, pixels(kBothWays));
  executor_.launch(MarkOccluded{failed_, occluded_}, pixels(kBothWays));
  const Fill fill{frames_, occluded_, field_};
  for (int round = 0; round < kFillRounds; ++round) {
    executor_.launch(FillAlongRows{fill}, {field_.height, 1, kBothWays});
    executor_.launch(FillAlongColumns{fill}, {field_.width, 1, kBothWays});
  }
}

void FlowSearch::relax(int level, int directions) {
  const FlowEffort& effort = options_.effort;
  const Plane<float> warped = new_field(level, directions);
  const Plane<float> spare = new_field(level, directions);
  for (int warp = 0; warp < (level == finest_ ? effort.finest_warps : effort.warps); ++warp) {
    executor_.launch(WarpFrames{frames_, field_, warped}, pixels(directions));
    executor_.launch(Relax{frames_, warped, field_, spare, effort.relax_sweeps},
                     RelaxTile::cover(field_.width, field_.height, directions));
    executor_.launch(MedianOfField{spare, field_}, pixels(2 * directions));
  }
  if (level < effort.median_level) return;
  executor_.launch(
      WeightedMedianOfField{field_, spare, frames_, searches(level) ? occluded_ : Plane<int32_t>{}},
      pixels(directions));
  field_ = spare;
}

}  // namespace cellular
