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

}  // namespace

void finish(Workspace& workspace, const StereoJob& job, const StereoFeatures& features,
            LabelPlanes planes, FoundDisparities& found) {
  Executor& executor = workspace.executor();
  const StereoEffort& effort = job.options.effort;
  auto& [result, spare] = planes;
  const Grid pixels{result.width, result.height};
  // The caps have served their purpose.
  const Plane<uint8_t> agreement = job.views > 1 ? features.caps : Plane<uint8_t>{};
  if (agreement) {
    executor.launch(CrossCheck{result, agreement, job.options.cross_check_tolerance},
                    {pixels.width, pixels.height, effort.votes ? 2 : 1});
  }
  found.agreement = agreement;
  found.disparity = result;
  found.to_sixteenths = 4;
  if (effort.model == StereoModel::published) return;

  // Occlusions are filled even if they will be marked invalid, so that the median is not misled.
  if (agreement) {
    executor.launch(FillOcclusions{result, agreement}, runs_of(result, FillOcclusions::kSpan));
    if (effort.votes) executor.launch(vote_on(result, agreement, features.colour), pixels);
  }
  executor.launch(PadDisparities{result}, {pixels.height});
  for (int pass = 0; pass < effort.medians; ++pass) {
    executor.launch(WeightedMedian{result, spare, features.colour, pass == 0 ? kFirstMedianStep : 1,
                                   ByteTable::of(median_weight)},
                    pixels);
    std::swap(result, spare);
  }

  // The right view's labels are no longer needed, so their layer is scratch.
  executor.launch(MeasureFractions{features, result, agreement, result.layer(1), spare.layer(1)},
                  pixels);
  executor.launch(PoolFractions{result, result.layer(1), spare.layer(1), spare}, pixels);
  std::swap(result, spare);
  for (int pass = 0; pass < effort.smoothings; ++pass) {
    executor.launch(SmoothSurfaces{result, spare, 2 << pass,
                                   pass < kNarrowSmoothings ? kNarrowBend : kWideBend},
                    pixels);
    std::swap(result, spare);
  }
  if (const StereoHistory* const history = job.history) {
    const Plane<uint8_t> change_penalty =
        history->pairs_before() > 0 ? history->change_penalty : Plane<uint8_t>{};
    executor.launch(SteadyFractions{result, change_penalty, history->sixteenths}, pixels);
    result = history->sixteenths;
  }
  found.disparity = result;
  found.to_sixteenths = 0;
}

}  // namespace cellular
