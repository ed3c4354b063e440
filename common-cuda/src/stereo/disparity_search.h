#pragma once

#include "dls/driver.h"
#include "dls/energy_log.h"
#include "dls/labelling.h"
#include "stereo/history.h"
#include "stereo/range.h"
#include "stereo/views.h"

namespace cellular {

/// Two planes of labels for both views. One has a result, and the other is free.
struct LabelPlanes {
  Plane<int16_t> labels;
  Plane<int16_t> spare;
};

/// Stereo as a problem for distributed local search, for one pair.
class DisparitySearch final : private SearchProblem {
 public:
  /// Builds the pyramids. With 2 `views` it also searches for the right view's disparities.
  /// `history` may be null.
  DisparitySearch(Workspace& workspace, const StereoOptions& options, const Frame& left,
                  const Frame& right, int views, StereoHistory* history);

  /// Whole disparities. The caller may change them.
  LabelPlanes solve();

  /// At full size, after `solve`.
  const StereoFeatures& features() const { return views_.level(0); }
  std::vector<RoundEnergy> energies() const { return log_.entries(); }

 private:
  int lowest(int level) const { return range_.at(level).lowest; }
  int highest(int level) const { return range_.at(level).highest; }
  bool follows() const { return history_ != nullptr && history_->pairs_before() > 0; }
  Grid pixels() const { return {labels_.width, labels_.height, layers_}; }
  int find_coarsest() const;
  int budget(int level) const;

  /// Calls f with the level's energy.
  template <class F>
  void with_energy(int level, const F& f) const;
  int slope(int level) const;
  Labelling<int16_t> labelling(int level) const;

  void describe(int level);
  void start(int level);
  DisparityRange labels_to_try(const Round& round) const;
  void improve_cells(const Round& round, bool constructs);
  void remember() const;

  void enter(int level) override;
  int rounds(int level) const override;
  Moves moves(int level, int round) const override;
  void improve(const Round& round) override;
  bool end_round(int level, int round) override;
  void leave(int level) override;

  Workspace& workspace_;
  Executor& executor_;
  const StereoOptions& options_;
  const LocalSearch& search_;
  StereoHistory* history_;
  int layers_;
  DisparityRange range_;  ///< That is searched.
  int coarsest_;
  StereoViews views_;
  EnergyLog log_;
  Plane<int16_t> labels_;
  Plane<int16_t> spare_;
  Plane<int16_t> hints_;
  bool has_recalled_ = false;
};

}  // namespace cellular
