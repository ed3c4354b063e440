// The published model: the thesis's search for labels, a cross-check and a median.
#include <cmath>
#include <optional>

#include "dls/driver.h"
#include "flow/occlusion.h"
#include "flow/published.h"
#include "flow/stages.h"
#include "imaging/pyramid.h"

namespace cellular {
namespace {

constexpr int kLabels = PublishedFlow::kLabelsPerPixel;
// Of the cross-check, in pixels.
constexpr float kPublishedTolerance = 1;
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

/// The thesis's flow as a problem for distributed local search, for one pair.
class PublishedSearch final : private SearchProblem {
 public:
  PublishedSearch(Workspace& workspace, const FlowJob& job) : workspace_(workspace), job_(job) {}

  FoundFlow solve() {
    search(*this, Schedule::of(search_, coarsest_));
    const Plane<int32_t> failed = workspace_.plane<int32_t>(energy_.width, energy_.height);
    executor_.launch(CheckBothWays{field_, failed, kPublishedTolerance, 0}, pixels(1));
    executor_.launch(FillByMedian{problem_.labels, failed, job_.from.channels(0), field_},
                     pixels(1));
    return {.field = field_, .failed = failed};
  }

  const std::vector<RoundEnergy>& energies() const { return log_.entries(); }

 private:
  Grid pixels(int layers = kBothWays) const { return {energy_.width, energy_.height, layers}; }
  Plane<float> new_field() {
    return workspace_.plane<float>(energy_.width, energy_.height, 2 * kBothWays);
  }

  // The energy is kept as the sum over the window rather than the mean.
  void describe(int level) {
    const PublishedFlowEnergy& terms = options_.energy;
    const Array<Plane<const uint8_t>, 2> rgb{job_.from.channels(level), job_.to.channels(level)};
    const Grid padded{PublishedFlow::padded(rgb[0].width, terms.window),
                      PublishedFlow::padded(rgb[0].height, terms.window), kBothWays};
    const int scale = terms.window * terms.window * PublishedFlow::kPerGreyLevel / kLabels;
    energy_ = {workspace_.plane<int16_t>(padded.width * PublishedFlow::kFeatures, padded.height,
                                         kBothWays),
               rgb[0].width, rgb[0].height, terms.window,
               static_cast<int>(std::lround(terms.lambda * static_cast<float>(scale)))};
    executor_.launch(DescribePublishedFrames{energy_, rgb, terms.gradient_percent}, padded);
  }

  void start(int level) {
    if (level == coarsest_ && !job_.initial) {
      const Start kind = search_.start == Start::pyramid ? Start::winner_takes_all : search_.start;
      return executor_.launch(StartLabels<PublishedFlow>{energy_, problem_, kind, kLabels},
                              pixels());
    }
    const Plane<float> field = new_field();
    if (job_.initial) {
      executor_.launch(StartField{job_.initial, field, level}, pixels(2 * kBothWays));
    } else {
      executor_.launch(EnlargeField{field_, field}, pixels(2 * kBothWays));
    }
    executor_.launch(LabelsFromField{field, problem_}, pixels());
  }

  void measure(const Plane<const Label>& labels, int64_t* totals) {
    executor_.launch(MeasureEnergy<PublishedFlow>{energy_, labels, totals},
                     runs_of(labels, MeasureEnergy<PublishedFlow>::kRun));
  }

  // From a random start, flat parts of identical frames would never find their way to zero.
  void zero_if_frames_match() {
    auto* const zeros = workspace_.filled<Label>(energy_.width);
    auto* const energy = workspace_.filled<int64_t>(1);
    measure({.data = zeros, .width = energy_.width, .height = energy_.height, .pitch = 0}, energy);
    executor_.launch(ZeroIfFramesMatch{energy, problem_.labels}, pixels());
  }

  void enter(int level) override {
    describe(level);
    const int longest_in_frame = max(energy_.width, energy_.height) - 1;
    const int highest = min(side_at(options_.energy.max_motion, level), longest_in_frame) * kLabels;
    problem_ = {workspace_.plane<Label>(energy_.width, energy_.height, kBothWays), -highest,
                highest, options_.seed, log_.savings()};
    if (has_dense_move(search_)) axis_moves_.emplace(workspace_, pixels());
    start(level);
    zero_if_frames_match();
    log_.start_level(level, [&](int64_t* totals) { measure(problem_.labels, totals); });
  }

  int rounds(int level) const override {
    return level > 0 ? search_.coarse_rounds : search_.rounds;
  }

  Moves moves(int /*level*/, int /*round*/) const override { return Moves::of(search_); }

  void improve(const Round& round) override {
    if (axis_moves_ && search_.frontiers == Frontiers::shifting &&
        is_dense(round.moves.list[0].kind)) {
      return axis_moves_->improve(energy_, problem_, energy_.weight, round);
    }
    move_pixels(executor_, energy_, problem_, kBothWays, search_.frontiers, round);
  }

  bool end_round(int level, int round) override { return log_.end_round(level, round); }

  void leave(int /*level*/) override {
    field_ = new_field();
    executor_.launch(FieldFromLabels{problem_.labels, field_}, pixels());
  }

  Workspace& workspace_;
  const FlowJob& job_;
  Executor& executor_ = workspace_.executor();
  const FlowOptions& options_ = job_.options;
  const LocalSearch& search_ = options_.effort.search;
  int coarsest_ = job_.initial ? 0 : find_coarsest(options_, job_.from);
  EnergyLog log_{workspace_, options_.record_energies || search_.patience > 0};

  PublishedFlow energy_{};
  Labelling<Label> problem_{};
  std::optional<AxisMoves> axis_moves_;
  Plane<float> field_;
};

}  // namespace

FoundFlow search_as_published(Workspace& workspace, const FlowJob& job,
                              std::vector<RoundEnergy>& energies) {
  PublishedSearch search(workspace, job);
  const FoundFlow found = search.solve();
  energies = search.energies();
  return found;
}

}  // namespace cellular
