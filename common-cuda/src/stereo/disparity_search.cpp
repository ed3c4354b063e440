#include <utility>

#include "dls/driver.h"
#include "stereo/energies.h"
#include "stereo/repeats.h"
#include "stereo/sparse_matches.h"
#include "stereo/stages.h"
#include "stereo/starts.h"

namespace cellular {
namespace {

static_assert(kMaxDisparities <= kMaxLabels && kMaxCellSide == ShiftedCells::kWidest);

// The robust smoothness term, in units of the data cost. A step of one pixel costs kSlope. A larger
// one costs up to kFlatCap where the colour is even, falling to kEdgeCap across a colour step of
// kEdgeStep (in fours of grey levels), where depth is likely to jump.
constexpr int kSlope = 9;
constexpr int kFlatCap = 84;
constexpr int kEdgeCap = 13;
// An edge along the rows shows no disparity of its own, so it is trusted less.
constexpr int kEdgeCapDown = 31;
constexpr int kEdgeStep = 4;
// Smaller levels are smoothed less, or thin objects vanish there and never become candidates.
constexpr int kCoarsePercent = 80;

// The pyramid ends at the first level with this few labels; there every label is tried.
constexpr int kTopLabels = 8;
// Beyond this level too little of the image is left, so it goes on only until the labels fit a
// cell.
constexpr int kUsefulLevels = 4;
constexpr int kTopRounds = 2;
// What the robust model gets wrong at a quarter of the size is seldom mended, and effort costs
// little there. So that level has at least this many rounds, and from it on they have as many
// sweeps.
constexpr int kDecisiveLevel = 2;
constexpr int kDecisiveEffort = 2;
// A search of this many rounds has time to spare at full size. It looks for thin things there as
// well as at half size, which shows those that are 6 pixels wide, and it keeps rarer labels as
// candidates.
constexpr int kThoroughRounds = 3;
constexpr int kLeastVotes = 12;  // As many as 24 pixels of a cell give.
constexpr int kLeastThoroughVotes = 4;

// For sparse matches, at full and at half size. A post of 6 pixels may fill only 2 at half size,
// but a search of one round has no time for tiles so narrow.
constexpr int kThinTileWidth[] = {4, 2};
constexpr int kHurriedTileWidth = 3;
constexpr int kThinSampleSpacing[] = {4, 2};
// With no range set, they look over a quarter of the width, and blocks that choose a repeat over
// half of it, within these limits.
constexpr int kLeastTileReach = 128;
constexpr int kMostTileReach = 512;

// Below this grey, edges are faint for lack of light, and count for up to four times their step.
constexpr int kWellLit = 80;

int gain_in_the_dark(int sixteenth) { return clamp(16 * kWellLit / (16 * sixteenth + 8), 16, 64); }

int at_level(int weight, int level) { return level > 0 ? weight * kCoarsePercent / 100 : weight; }

int unscaled_cap(const PublishedStereo& energy) {
  return energy.terms.weight * min(energy.longest_step(), kLongestProposedStep);
}

PublishedStereo published_energy(const StereoFeatures& features, const PublishedEnergy& terms) {
  PublishedStereo energy{features, terms, 0};
  while (unscaled_cap(energy) >> energy.shift > kMostProposedCap) ++energy.shift;
  return energy;
}

template <class T>
void copy_layer(Executor& executor, Plane<T> to, Plane<const std::type_identity_t<T>> from,
                int margin) {
  constexpr ptrdiff_t kBytes = sizeof(T);
  executor.copy({to.data - margin, to.pitch * kBytes, from.data - margin, from.pitch * kBytes,
                 (to.width + 2 * margin) * sizeof(T), to.height});
}

/// Stereo as a problem for distributed local search, for one pair.
class DisparitySearch final : private SearchProblem {
 public:
  DisparitySearch(Workspace& workspace, const StereoJob& job, const StereoViews& views)
      : workspace_(workspace), job_(job), views_(views) {
    if (options_.effort.model == StereoModel::published && has_dense_move(search_)) {
      hints_ = workspace.plane<int16_t>(labels_.width, labels_.height, layers_);
    }
  }

  LabelPlanes solve() {
    Schedule schedule = Schedule::of(search_, coarsest_);
    // A video's frontiers go on shifting from pair to pair, or some still pixels would never move.
    if (follows())
      schedule.first_shift = static_cast<int>(history_->pairs_before() % ShiftedCells::kShifts);
    search(*this, schedule);
    if (history_ != nullptr) keep_for_next_pair();
    return {labels_, spare_};
  }

  std::vector<RoundEnergy> energies() const { return log_.entries(); }

 private:
  const StereoFeatures& features() const { return views_.level(0); }
  int lowest(int level) const { return range_.at(level).lowest; }
  int highest(int level) const { return range_.at(level).highest; }
  bool follows() const { return history_ != nullptr && history_->pairs_before() > 0; }
  Grid pixels() const { return {labels_.width, labels_.height, layers_}; }

  int budget(int level) const {
    const int rounds = level > 0 ? search_.coarse_rounds : search_.rounds;
    const bool is_top = search_.start == Start::pyramid && level >= min(coarsest_, kUsefulLevels);
    if (rounds > 0 && level == kDecisiveLevel && searches_widely(options_))
      return max(rounds, kDecisiveEffort);
    return is_top && rounds > 0 ? max(rounds, kTopRounds) : rounds;
  }

  /// Calls f with the level's energy.
  template <class F>
  void with_energy(int level, const F& f) const {
    const StereoFeatures& features = views_.level(level);
    if (options_.effort.model == StereoModel::published)
      return f(published_energy(features, options_.energy));
    // A level's labels are rounded down, so the range's top may show as one more.
    const DisparityRange expected =
        is_mirrored(options_) ? DisparityRange{INT16_MIN, -(-options_.max_disparity() >> level)}
                              : DisparityRange{options_.min_disparity >> level, INT16_MAX};
    if (!has_reused_) return f(RobustStereo{features, slope(level), expected});
    f(RobustStereo{
        features, slope(level), expected, {}, history_->labels, history_->change_penalty});
  }

  // As proposals see it.
  int slope(int level) const {
    if (options_.effort.model == StereoModel::robust) return at_level(kSlope, level);
    return options_.energy.weight >> published_energy({}, options_.energy).shift;
  }

  Labelling<int16_t> labelling(int level) const {
    return {labels_, lowest(level), highest(level), options_.seed, log_.savings()};
  }

  void describe(int level) {
    const StereoFeatures& features = views_.level(level);
    if (options_.effort.model == StereoModel::published) {
      const PublishedStereo energy = published_energy(features, options_.energy);
      executor_.launch(FillCaps{features.caps, unscaled_cap(energy) >> energy.shift}, pixels());
      if (hints_ && level == 0)
        executor_.launch(HintDisparities{features, hints_, lowest(0), highest(0)}, pixels());
      return;
    }
    const auto caps = [&](int edge_cap) {
      return ByteTable::of([&](int step) {
        return at_level(edge_cap + (kFlatCap - edge_cap) * max(kEdgeStep - step, 0) / kEdgeStep,
                        level);
      });
    };
    executor_.launch(DescribeViews{features, options_.window / 2, caps(kEdgeCap),
                                   caps(kEdgeCapDown), ByteTable::of(gain_in_the_dark)},
                     {labels_.width, labels_.height, StereoFeatures::kViews});
  }

  // The top of a pyramid has so few labels that a message move can make its first ones from
  // nothing.
  void start(int level) {
    if (search_.start == Start::pyramid && search_.moves[0].kind == Operator::message) {
      const ShiftedCells cells = ShiftedCells::shift(ShiftedCells::kShifts - 1);
      return improve_cells({level, 0, 0, Moves::of(search_.moves[0]), cells, {}}, true);
    }
    const Start kind = search_.start == Start::pyramid ? Start::winner_takes_all : search_.start;
    with_energy(level, [&]<class Energy>(const Energy& energy) {
      executor_.launch(StartLabels<Energy>{energy, labelling(level), kind}, pixels());
    });
  }

  // A range that does not fit a cell at the last useful level needs a smaller one, where objects of
  // a few dozen pixels vanish. So that level too tries every label, of those that are likeliest.
  DisparityRange labels_to_try(const Round& round) const {
    const DisparityRange all = range_.at(round.level);
    if (round.level != kUsefulLevels || round.level == coarsest_ || round.index > 0) return all;
    const int up_to_top = (options_.max_disparity() >> round.level) + 1 - kMaxCandidates;
    const int wanted = is_mirrored(options_) ? up_to_top : options_.min_disparity >> round.level;
    const int first = clamp(wanted, all.lowest, all.highest + 1 - kMaxCandidates);
    return {first, first + kMaxCandidates - 1};
  }

  int least_votes(int level) const {
    if (level > 0 || !searches_widely(options_)) return 1;
    return budget(0) < kThoroughRounds ? kLeastVotes : kLeastThoroughVotes;
  }

  void improve_cells(const Round& round, bool constructs) {
    const int level = round.level;
    const auto [lowest, highest] = labels_to_try(round);
    const CellSearch cells{
        .from = labels_,
        .to = spare_,
        .caps = views_.level(level).caps,
        .lowest = lowest,
        .highest = highest,
        .slope = slope(level),
        .least_votes = least_votes(level),
        .ramp = CellSearch::ramp_of(slope(level)),
        .every_label = level >= min(coarsest_, kUsefulLevels) && highest - lowest < kMaxCandidates,
        .construct = constructs,
        .round = round,
        .hints = level == 0 ? hints_ : Plane<int16_t>{},
        .savings = log_.savings()};
    with_energy(level, [&]<class Energy>(const Energy& energy) {
      executor_.launch(ImproveCells<Energy>{energy, cells},
                       round.cells.cover(labels_.width, labels_.height, layers_));
    });
    std::swap(labels_, spare_);
  }

  // Where single tiles look for their match, at full size.
  DisparityRange tried_range(int parts_of_width) const {
    const int reach = clamp(job_.size.width / parts_of_width, kLeastTileReach, kMostTileReach);
    const int nearest = options_.num_disparities > 0 ? options_.max_disparity()
                                                     : max(options_.min_disparity, 0) + reach;
    return {clamp(options_.min_disparity, range_.lowest, range_.highest),
            clamp(nearest, range_.lowest, range_.highest)};
  }

  SparseMatches tiles_of(int width, int sample_spacing) {
    SparseMatches tiles{width, sample_spacing, labels_};
    tiles.found = workspace_.plane<int16_t>(ceil_div(labels_.width, width),
                                            ceil_div(labels_.height, tiles.tile_height()));
    return tiles;
  }

  void plant(const SparseMatches& tiles) {
    executor_.launch(PlantSparseMatches{tiles}, {tiles.found.height, 1, layers_});
  }

  void find_thin_things(int level) {
    if (!searches_widely(options_) || level > 1 ||
        budget(level) < (level == 0 ? kThoroughRounds : 1))
      return;
    const SparseMatches tiles = tiles_of(
        search_.rounds > 1 ? kThinTileWidth[level] : kHurriedTileWidth, kThinSampleSpacing[level]);
    executor_.launch(
        FindSparseMatches{tiles, views_.level(level), tried_range(4).at(level), layers_},
        grid_of(tiles.found));
    plant(tiles);
  }

  void choose_repeats() {
    const SparseMatches tiles =
        tiles_of(RepeatBlocks::kSide, RepeatBlocks::kSide / SparseMatches::kSamples);
    const Grid grid = grid_of(tiles.found);
    const DisparityRange range = tried_range(2);
    const int count = round_up(range.highest + 1 - range.lowest, kLanes);
    const auto volumes = workspace_.plane<uint8_t>(count, grid.width, 3 * grid.height);
    const RepeatBlocks blocks{tiles, range, volumes, workspace_.plane<uint8_t>(grid)};
    executor_.launch(ScoreBlocks{blocks, features()}, grid);
    executor_.launch(ChooseRepeats{blocks, volumes.layer(grid.height), layers_}, {grid.height});
    plant(tiles);
  }

  void keep_for_next_pair() const {
    for (int view = 0; view < StereoFeatures::kViews; ++view) {
      if (view < layers_)
        copy_layer(executor_, history_->labels.layer(view), labels_.layer(view), 0);
      copy_layer(executor_, history_->grey.layer(view), features().grey_of(view),
                 ReuseLastDisparities::kReach);
    }
  }

  void enter(int level) override {
    const Grid grid = grid_of(views_.level(level).colour);
    const Plane<int16_t> coarse = labels_;
    labels_ = spare_.corner(grid.width, grid.height);
    spare_ = coarse.corner(grid.width, grid.height);
    describe(level);
    if (level == coarsest_) {
      start(level);
    } else {
      executor_.launch(EnlargeDisparities{coarse, labels_, lowest(level), highest(level)},
                       pixels());
      find_thin_things(level);
    }
    if (level == 0 && follows()) {
      executor_.launch(ReuseLastDisparities{features(), history_->grey, history_->labels, labels_,
                                            history_->change_penalty, history_->pairs_before() > 1},
                       pixels());
      has_reused_ = true;
    }
    log_.start_level(level, [&](int64_t* totals) {
      with_energy(level, [&]<class Energy>(const Energy& energy) {
        executor_.launch(MeasureEnergy<Energy>{energy, labels_, totals},
                         runs_of(labels_, MeasureEnergy<Energy>::kRun, layers_));
      });
    });
  }

  // The last pair has done half the work: half the rounds, or of a single one, half the sweeps.
  int rounds(int level) const override {
    return follows() ? ceil_div(budget(level), 2) : budget(level);
  }

  Moves moves(int level, int /*round*/) const override {
    Moves moves = Moves::of(search_);
    if (level >= kDecisiveLevel && searches_widely(options_)) {
      for (Move& move : moves.list.at) move.sweeps = max(move.sweeps, kDecisiveEffort);
    }
    if (follows() && budget(level) == 1) {
      for (Move& move : moves.list.at) move.sweeps = ceil_div(move.sweeps, 2);
    }
    return moves;
  }

  void improve(const Round& round) override {
    const bool shifts = search_.frontiers == Frontiers::shifting;
    if (shifts && is_dense(round.moves.list[0].kind)) return improve_cells(round, false);
    with_energy(round.level, [&]<class Energy>(const Energy& energy) {
      move_pixels(executor_, energy, labelling(round.level), layers_, search_.frontiers, round);
    });
  }

  bool end_round(int level, int round) override { return log_.end_round(level, round); }

  void leave(int level) override {
    if (level == RepeatBlocks::kLevel && searches_widely(options_)) choose_repeats();
  }

  Workspace& workspace_;
  const StereoJob& job_;
  const StereoViews& views_;
  Executor& executor_ = workspace_.executor();
  const StereoOptions& options_ = job_.options;
  const LocalSearch& search_ = options_.effort.search;
  StereoHistory* history_ = job_.history;
  int layers_ = job_.views;
  DisparityRange range_ = searched_range(options_, job_.size.width);
  int coarsest_ = coarsest_level(job_);
  EnergyLog log_{workspace_, options_.record_energies || search_.patience > 0};
  Plane<int16_t> labels_ =
      workspace_.plane<int16_t>(job_.size.width, job_.size.height, StereoFeatures::kViews);
  Plane<int16_t> spare_ =
      workspace_.plane<int16_t>(job_.size.width, job_.size.height, StereoFeatures::kViews);
  Plane<int16_t> hints_;
  bool has_reused_ = false;
};

}  // namespace

int coarsest_level(const StereoJob& job) {
  if (job.options.effort.search.start != Start::pyramid) return 0;
  const DisparityRange range = searched_range(job.options, job.size.width);
  for (int level = 0;; ++level) {
    const auto [lowest, highest] = range.at(level);
    if (highest - lowest < (level < kUsefulLevels ? kTopLabels : kMaxCandidates)) return level;
  }
}

LabelPlanes search_disparities(Workspace& workspace, const StereoJob& job, const StereoViews& views,
                               std::vector<RoundEnergy>& energies) {
  DisparitySearch search(workspace, job, views);
  const LabelPlanes labels = search.solve();
  energies = search.energies();
  return labels;
}

}  // namespace cellular
