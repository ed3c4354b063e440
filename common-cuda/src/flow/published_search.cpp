#include "flow/published_search.h"

#include <cmath>

#include "flow/occlusion.h"
#include "flow/published_steps.h"
#include "imaging/pyramid.h"

namespace cellular {
namespace {

constexpr int kLabels = PublishedFlow::kLabelsPerPixel;
// Of the cross-check, in pixels.
constexpr float kTolerance = 1;
// A pyramid ends where the longest motion is no more than this many pixels.
constexpr int kTopMotion = 3;

int find_coarsest(const FlowOptions& options, const FramePyramid& pyramid) {
  int level = 0;
  while (options.effort.search.start == Start::pyramid && level < pyramid.coarsest() &&
         side_at(options.energy.max_motion, level) > kTopMotion) {
    ++level;
  }
  return level;
}

}  // namespace

PublishedSearch::PublishedSearch(Workspace& workspace, const FlowOptions& options,
                                 const FramePyramid& from, const FramePyramid& to,
                                 const Guess& initial)
    : workspace_(workspace),
      executor_(workspace.executor()),
      options_(options),
      search_(options.effort.search),
      pyramids_{&from, &to},
      initial_(initial),
      coarsest_(initial ? 0 : find_coarsest(options, from)),
      log_(workspace, options.record_energies || search_.patience > 0) {}

FoundFlow PublishedSearch::solve() {
  search(*this, Schedule::of(search_, coarsest_));
  const Plane<int32_t> failed = workspace_.plane<int32_t>(energy_.width, energy_.height);
  executor_.launch(CheckBothWays{field_, failed, kTolerance, 0}, pixels(1));
  executor_.launch(FillByMedian{problem_.labels, failed, pyramids_[0]->channels(0), field_},
                   pixels(1));
  return {.field = field_, .failed = failed};
}

// The energy is kept as the sum over the window rather than the mean.
void PublishedSearch::describe(int level) {
  const PublishedFlowEnergy& terms = options_.energy;
  const Array<Plane<const uint8_t>, 2> rgb{pyramids_[0]->channels(level),
                                           pyramids_[1]->channels(level)};
  const Grid padded{PublishedFlow::padded(rgb[0].width, terms.window),
                    PublishedFlow::padded(rgb[0].height, terms.window), kBothWays};
  const int scale = terms.window * terms.window * PublishedFlow::kPerGreyLevel / kLabels;
  energy_ = {
      workspace_.plane<int16_t>(padded.width * PublishedFlow::kFeatures, padded.height, kBothWays),
      rgb[0].width, rgb[0].height, terms.window,
      static_cast<int>(std::lround(terms.lambda * static_cast<float>(scale)))};
  executor_.launch(DescribePublishedFrames{energy_, rgb, terms.gradient_percent}, padded);
}

void PublishedSearch::start(int level) {
  if (level == coarsest_ && !initial_) {
    const Start kind = search_.start == Start::pyramid ? Start::winner_takes_all : search_.start;
    return executor_.launch(StartLabels<PublishedFlow>{energy_, problem_, kind, kLabels}, pixels());
  }
  const Plane<float> field = new_field();
  if (initial_) {
    executor_.launch(StartField{initial_, field, level}, pixels(2 * kBothWays));
  } else {
    executor_.launch(EnlargeField{field_, field}, pixels(2 * kBothWays));
  }
  executor_.launch(LabelsFromField{field, problem_}, pixels());
}

void PublishedSearch::measure(const Plane<const Label>& labels, int64_t* totals) {
  executor_.launch(MeasureEnergy<PublishedFlow>{energy_, labels, totals},
                   runs_of(labels, MeasureEnergy<PublishedFlow>::kRun));
}

// From a random start, flat parts of identical frames would never find their way to zero.
void PublishedSearch::rest_if_nothing_moved() {
  auto* const zeros = workspace_.array<Label>(energy_.width);
  auto* const energy = workspace_.array<int64_t>(1);
  executor_.fill(zeros, 0, energy_.width * sizeof *zeros);
  executor_.fill(energy, 0, sizeof *energy);
  measure({.data = zeros, .width = energy_.width, .height = energy_.height, .pitch = 0}, energy);
  executor_.launch(StayAtRest{energy, problem_.labels}, pixels());
}

void PublishedSearch::enter(int level) {
  describe(level);
  const int longest_in_frame = max(energy_.width, energy_.height) - 1;
  const int highest = min(side_at(options_.energy.max_motion, level), longest_in_frame) * kLabels;
  problem_ = {workspace_.plane<Label>(energy_.width, energy_.height, kBothWays), -highest, highest,
              options_.seed, log_.savings()};
  if (has_dense_move(search_)) axis_moves_.emplace(workspace_, pixels());
  start(level);
  rest_if_nothing_moved();
  log_.start_level(level, [&](int64_t* totals) { measure(problem_.labels, totals); });
}

int PublishedSearch::rounds(int level) const {
  return level > 0 ? search_.coarse_rounds : search_.rounds;
}

Moves PublishedSearch::moves(int /*level*/, int /*round*/) const {
  Moves moves;
  for (const Move& move : search_.moves) moves.list[moves.size++] = move;
  return moves;
}

void PublishedSearch::improve(const Round& round) {
  if (search_.frontiers == Frontiers::synchronized) {
    executor_.launch(MoveSites<PublishedFlow>{energy_, problem_, round},
                     round.sites.cover(energy_.width, energy_.height, kBothWays));
  } else if (axis_moves_ && is_dense(round.moves.list[0].kind)) {
    axis_moves_->improve(energy_, problem_, energy_.weight, round);
  } else {
    executor_.launch(MoveInCells<PublishedFlow>{energy_, problem_, round},
                     round.cells.cover(energy_.width, energy_.height, kBothWays));
  }
}

void PublishedSearch::leave(int /*level*/) {
  field_ = new_field();
  executor_.launch(FieldFromLabels{problem_.labels, field_}, pixels());
}

}  // namespace cellular
