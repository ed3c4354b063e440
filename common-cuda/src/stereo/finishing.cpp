#include "stereo/finishing.h"

#include <cmath>
#include <utility>

#include "stereo/sky.h"
#include "stereo/stages.h"

namespace cellular {
namespace {

// The first median is wide, to move depth edges onto colour edges; later ones remove its ripple.
constexpr int kFirstMedianStep = 4;
static_assert(2 * kFirstMedianStep <= kDisparityMargin);
static_assert(2 * VoteOnOcclusions::kStep <= kDisparityMargin);
static_assert(2 << (kMaxStereoSmoothings - 1) <= kSlack / 2);

// The most that smoothing straightens, in sixteenths. The narrow passes meet noise; the wide ones
// meet real curves, which they must leave alone.
constexpr int kNarrowSmoothings = 2;
constexpr int kNarrowBend = 36;
constexpr int kWideBend = 16;

// Is halved for every 12 grey levels.
int median_weight(int colour_step) {
  return static_cast<int>(std::lround(WeightedMedian::kMostWeight * std::exp2(-colour_step / 3.)));
}

// Each stage leaves its disparities in `result`. The other plane is free.
struct Finishing {
  Plane<uint8_t> cross_check() const {
    executor.launch(CrossCheck{result, agreement, options.cross_check_tolerance},
                    grid_of(result, options.effort.votes ? 2 : 1));
    return agreement;
  }

  void pass_all() const {
    executor.fill(agreement.data - kDisparityMargin, Agreement::kPasses,
                  agreement.height * agreement.pitch);
  }

  void fill_occlusions() const {
    executor.launch(
        FillOcclusions{
            result, agreement, {options.min_disparity, options.max_disparity()}, towards_camera},
        runs_of(result, FillOcclusions::kSpan));
  }

  void pad() const { executor.launch(PadDisparities{result}, {result.height}); }

  void vote() {
    filter(VoteOnOcclusions{result, spare, agreement, features.colour, towards_camera});
  }

  void take_medians() {
    for (int pass = 0; pass < options.effort.medians; ++pass) {
      filter(WeightedMedian{result, spare, features.colour, agreement,
                            pass == 0 ? kFirstMedianStep : 1, ByteTable::of(median_weight)});
    }
  }

  void find_fractions() {
    executor.launch(MeasureFractions{features, result, agreement, weight, moment}, grid_of(result));
    filter(PoolFractions{result, weight, moment, spare});
  }

  void smooth_surfaces() {
    for (int pass = 0; pass < options.effort.smoothings; ++pass) {
      const int most_bend = pass < kNarrowSmoothings ? kNarrowBend : kWideBend;
      filter(SmoothSurfaces{result, spare, 2 << pass, most_bend});
    }
  }

  void average_with_last_pair(const StereoHistory& history) {
    const auto penalty = history.pairs_before() > 0 ? history.change_penalty : Plane<uint8_t>{};
    executor.launch(SteadyFractions{result, penalty, history.sixteenths}, grid_of(result));
    result = history.sixteenths;
  }

  void clear_sky(Workspace& workspace, Plane<const uint8_t> small_colour) const {
    const Grid grid{ceil_div(result.width, SkyTiles::kSide),
                    ceil_div(result.height, SkyTiles::kSide)};
    const Plane<uint8_t> planes = workspace.plane<uint8_t>(grid.width, grid.height, 3);
    const SkyTiles tiles{planes, planes.layer(1), planes.layer(2)};
    executor.launch(ClassifyTiles{tiles, small_colour, agreement, weight}, grid);
    executor.launch(FloodSky{tiles}, {});
    executor.launch(ClearSky{tiles, result}, grid);
  }

  // For a kernel that writes `spare`.
  template <class K>
  void filter(const K& kernel) {
    executor.launch(kernel, grid_of(result));
    std::swap(result, spare);
  }

  Executor& executor;
  const StereoOptions& options;
  const StereoFeatures& features;
  Plane<int16_t> result;
  Plane<int16_t> spare;
  int towards_camera = is_mirrored(options) ? -1 : 1;
  // The caps, and later the right view's labels, have served their purpose.
  Plane<uint8_t> agreement = features.caps;
  Plane<int16_t> weight = result.layer(1);
  Plane<int16_t> moment = spare.layer(1);
};

}  // namespace

void finish(Workspace& workspace, const StereoJob& job, const StereoViews& views,
            LabelPlanes planes, FoundDisparities& found) {
  Finishing stages{workspace.executor(), job.options, views.level(0), planes.labels, planes.spare};
  const bool is_robust = job.options.effort.model == StereoModel::robust;
  const bool is_checked = job.views > 1;
  if (is_checked) found.agreement = stages.cross_check();
  if (is_robust) {
    // Occlusions are filled even if they will be marked invalid, so that the median is not misled.
    is_checked ? stages.fill_occlusions() : stages.pass_all();
    stages.pad();
    if (is_checked && job.options.effort.votes) stages.vote();
    stages.take_medians();
    stages.find_fractions();
    stages.smooth_surfaces();
    if (job.history != nullptr) stages.average_with_last_pair(*job.history);
    if (is_checked && coarsest_level(job) >= SkyTiles::kColourLevel)
      stages.clear_sky(workspace, views.level(SkyTiles::kColourLevel).colour);
  }
  found.disparity = stages.result;
  found.to_sixteenths = is_robust ? 0 : 4;
  if (job.wants_confidence)
    found.confidence = estimate_confidence(workspace, found, views.level(0).texture);
}

}  // namespace cellular
