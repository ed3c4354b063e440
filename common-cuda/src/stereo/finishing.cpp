#include "stereo/finishing.h"

#include <utility>

#include "stereo/stages.h"

namespace cellular {
namespace {

// The first median is wide, to move depth edges onto colour edges; later ones remove its ripple.
constexpr int kFirstMedianStep = 3;
static_assert(2 * kFirstMedianStep <= kDisparityMargin &&
              PoolFractions::kRadius <= kDisparityMargin);
static_assert(2 << (kMaxStereoSmoothings - 1) <= kSlack / 2);

// A vote's weight keeps this many 256ths for each level of difference in colour, and has halved at
// this squared distance, in samples.
constexpr int kVoteColourDecay = 200;
constexpr int kVoteHalfDistance = 4;
// The row's own answer weighs as much as this many thousandths of a sample of the same colour.
constexpr int kOwnVote = 10;
// Beyond the border it is the best guide.
constexpr int kBorderVote = 50;

// The most that smoothing straightens, in sixteenths. The narrow passes meet noise; the wide ones
// meet real curves, which they must leave alone.
constexpr int kNarrowSmoothings = 2;
constexpr int kNarrowBend = 32;
constexpr int kWideBend = 8;

// Falls from 10 to 1 over 32 grey levels, and is 0 from 60.
int median_weight(int colour_step) {
  return colour_step + 1 < ByteTable::kSize ? max((84 - 10 * colour_step) / 8, 1) : 0;
}

VoteOnOcclusions vote_on(Plane<int16_t> disparity, Plane<const uint8_t> agreement,
                         Plane<const uint8_t> colour) {
  constexpr int kSameColour = 8192;
  constexpr int kSamePlace = 255;
  constexpr int kThousandth = kSameColour * kSamePlace / 1000;
  VoteOnOcclusions vote{
      disparity, agreement, colour, {}, {}, kOwnVote * kThousandth, kBorderVote * kThousandth};
  for (int step = 0, weight = kSameColour; step < VoteOnOcclusions::kColourSteps; ++step) {
    vote.colour_weight[step] = static_cast<int16_t>(weight);
    weight = max(weight * kVoteColourDecay / 256, 1);
  }
  for (int i = 0; i < VoteOnOcclusions::kSide * VoteOnOcclusions::kSide; ++i) {
    const int dx = i % VoteOnOcclusions::kSide - VoteOnOcclusions::kRadius;
    const int dy = i / VoteOnOcclusions::kSide - VoteOnOcclusions::kRadius;
    vote.place_weight[i] = kSamePlace * kVoteHalfDistance / (kVoteHalfDistance + dx * dx + dy * dy);
  }
  return vote;
}

// Each stage leaves its disparities in `result`. The other plane is free.
struct Finishing {
  Plane<uint8_t> cross_check() const {
    // The caps have served their purpose.
    executor.launch(CrossCheck{result, features.caps, options.cross_check_tolerance},
                    grid_of(result, options.effort.votes ? 2 : 1));
    return features.caps;
  }

  void fill_occlusions(Plane<const uint8_t> agreement) const {
    executor.launch(FillOcclusions{result, agreement}, runs_of(result, FillOcclusions::kSpan));
    if (options.effort.votes)
      executor.launch(vote_on(result, agreement, features.colour), grid_of(result));
  }

  void take_medians() {
    executor.launch(PadDisparities{result}, {result.height});
    for (int pass = 0; pass < options.effort.medians; ++pass) {
      const int step = pass == 0 ? kFirstMedianStep : 1;
      filter(WeightedMedian{result, spare, features.colour, step, ByteTable::of(median_weight)});
    }
  }

  void find_fractions(Plane<const uint8_t> agreement) {
    // The right view's labels are no longer needed, so their layer is scratch.
    executor.launch(MeasureFractions{features, result, agreement, result.layer(1), spare.layer(1)},
                    grid_of(result));
    filter(PoolFractions{result, result.layer(1), spare.layer(1), spare});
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
};

}  // namespace

void finish(Workspace& workspace, const StereoJob& job, const StereoFeatures& features,
            LabelPlanes planes, FoundDisparities& found) {
  Finishing stages{workspace.executor(), job.options, features, planes.labels, planes.spare};
  const bool is_robust = job.options.effort.model == StereoModel::robust;
  if (job.views > 1) found.agreement = stages.cross_check();
  if (is_robust) {
    // Occlusions are filled even if they will be marked invalid, so that the median is not misled.
    if (found.agreement) stages.fill_occlusions(found.agreement);
    stages.take_medians();
    stages.find_fractions(found.agreement);
    stages.smooth_surfaces();
    if (job.history != nullptr) stages.average_with_last_pair(*job.history);
  }
  found.disparity = stages.result;
  found.to_sixteenths = is_robust ? 0 : 4;
}

}  // namespace cellular
