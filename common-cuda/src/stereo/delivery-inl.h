#pragma once

#include "imaging/frame-inl.h"
#include "stereo/delivery.h"
#include "stereo/occlusions.h"

namespace cellular::LANE_LAYER {

using Shorts = Strip<int16_t>::Of<int16_t>;

// Dark blue through cyan and yellow to dark red, for `place` from 0 to 1020.
LANE_FN Rgb<Strip<int16_t>::kWidth> rainbow(Shorts place, Mask<2, Strip<int16_t>::kWidth> lit) {
  const auto peak_at = [&](int peak) {
    return convert<uint8_t>(keep(lit, 382 - abs(place - peak)));
  };
  return {peak_at(765), peak_at(510), peak_at(255)};
}

/// Some pixels of a row of a result.
template <int N>
struct ClassifiedPixels {
  LANE_FN ClassifiedPixels(const FoundDisparities& found, int x, int y)
      : sixteenths(load<N>(found.disparity.row(y) + x) << found.to_sixteenths),
        inside(clamp(sixteenths, 16 * found.range.lowest, 16 * found.range.highest)),
        is_above(sub_sat(sixteenths, inside) > FoundDisparities::kRangeTolerance),
        is_below(sub_sat(inside, sixteenths) > FoundDisparities::kRangeTolerance),
        is_measurable((sixteenths != FoundDisparities::kNone) &
                      ((found.is_covered ? convert<int16_t>(load<N>(found.is_covered.row(y) + x))
                                         : Vec<int16_t, N>(1)) != 0)),
        agrees(is_measurable &
               ((found.agreement ? convert<int16_t>(load<N>(found.agreement.row(y) + x))
                                 : Vec<int16_t, N>(Agreement::kPasses)) == Agreement::kPasses)) {}

  LANE_FN Mask<2, N> is_within() const { return is_measurable & !(is_above | is_below); }

  Vec<int16_t, N> sixteenths;
  Vec<int16_t, N> inside;  ///< The nearest in the range.
  Mask<2, N> is_above;
  Mask<2, N> is_below;
  Mask<2, N> is_measurable;
  Mask<2, N> agrees;
};

LANE_FN void run(const TallyDisparities& k, Team team, TallyDisparities::Scratch& scratch) {
  DisparityTally& own = scratch.tally;
  constexpr int kStep = TallyDisparities::kStep;
  const FoundDisparities& found = k.found;
  const int width = found.disparity.width;
  const int top = team.x * TallyDisparities::kRows;
  const int rows = min(TallyDisparities::kRows, found.disparity.height - top);
  team.items(DisparityTally::kCounts, [&](int i) { put(own.counts + i, 0); });
  team.warps(rows, [&](int row) {
    Array<Vec<int16_t>, DisparityTally::kFirstBin> counts{0, 0, 0, 0};
    for (int x = 0; x < width; x += kLanes) {
      const ClassifiedPixels<kLanes> pixels(found, x, top + row);
      const auto agrees = pixels.agrees & lanes_between<int16_t>(0, width - x);
      counts[DisparityTally::kUnencoded] -=
          all_bits<int16_t>(agrees & (pixels.inside > found.most_encoded));
      counts[DisparityTally::kWithin] -= all_bits<int16_t>(agrees & pixels.is_within());
      counts[DisparityTally::kAbove] -= all_bits<int16_t>(agrees & pixels.is_above);
      counts[DisparityTally::kBelow] -= all_bits<int16_t>(agrees & pixels.is_below);
    }
    LANE_UNROLL for (int i = 0; i < DisparityTally::kFirstBin; ++i)
        put(&scratch.rows[row][i], sum(convert<int32_t>(counts[i])));
  });
  team.items(rows, [&](int row) {
    for (int i = 0; i < DisparityTally::kFirstBin; ++i)
      team_add(own.counts + i, get(&scratch.rows[row][i]));
    for (int x = 0; x < width && row % kStep == 0; x += kStep) {
      const int disparity = get(found.disparity.row(top + row) + x) >> (4 - found.to_sixteenths);
      const bool agrees =
          !found.agreement || get(found.agreement.row(top + row) + x) == Agreement::kPasses;
      const bool is_covered = !found.is_covered || get(found.is_covered.row(top + row) + x) != 0;
      if (!agrees || !is_covered || !found.range.holds(disparity)) continue;
      team_add(own.counts + DisparityTally::kFirstBin +
                   (disparity - found.range.lowest) / DisparityTally::kBinWidth,
               1);
    }
  });
  team.items(DisparityTally::kCounts, [&](int i) {
    if (const int count = get(own.counts + i); count > 0) atomic_add(k.tally->counts + i, count);
  });
}
CELLULAR_KERNEL(TallyDisparities);

LANE_FN void run(const FindRange& k, Item /*only*/) {
  const int32_t* const bins = k.tally->counts + DisparityTally::kFirstBin;
  int samples = 0;
  for (int i = 0; i < DisparityTally::kBins; ++i) samples += get(bins + i);
  const auto count_for_all_but = [&](int nearest) {
    int bin = DisparityTally::kBins - 1;
    for (; bin > 0 && get(bins + bin) <= nearest; --bin) nearest -= get(bins + bin);
    return round_up((bin + 1) * DisparityTally::kBinWidth, FindRange::kMultiple);
  };
  const int count = count_for_all_but(samples / FindRange::kSamplesPerOutlier);
  const int picture = k.follows ? get(&k.range->picture) : 0;
  const bool continues =
      count_for_all_but(samples / 2) <= picture && count * FindRange::kSceneChangeRatio >= picture;
  put(&k.range->count, continues ? max(count, get(&k.range->count)) : count);
  put(&k.range->picture, continues ? picture : count);
}
CELLULAR_KERNEL(FindRange);

// A scale that was found keeps its last colours for whatever comes nearer later.
template <class Floats>
LANE_FN Floats place_in_picture(const DeliverDisparities& k, Floats sixteenths) {
  constexpr float kPlaces = 1020;
  constexpr float kSpare = 120;
  const DisparityRange& range = k.found.range;
  if (k.picture_range == nullptr) {
    return sixteenths * (kPlaces / static_cast<float>(16 * max(range.highest - range.lowest, 1)));
  }
  const Floats share = sixteenths / static_cast<float>(16 * get(k.picture_range));
  return min(share, 1) * (kPlaces - kSpare) + (kSpare - kSpare / max(share, 1));
}

LANE_FN Mask<2, Strip<int16_t>::kWidth> is_accepted(const FoundDisparities& found,
                                                    const Acceptance& acceptance,
                                                    Strip<int16_t> at) {
  const ClassifiedPixels<at.kWidth> pixels(found, at.x, at.y);
  const auto kept =
      acceptance.keep_inconsistent ? pixels.is_within() : pixels.is_within() & pixels.agrees;
  if (acceptance.least_confidence == 0) return kept;
  return kept & (convert<int16_t>(at.load(found.confidence)) >= acceptance.least_confidence);
}

LANE_FN void run(const DeliverDisparities& k, Strip<int16_t> at) {
  const int lowest = k.found.range.lowest;
  const ClassifiedPixels<at.kWidth> pixels(k.found, at.x, at.y);
  const auto passed = pixels.is_within() & pixels.agrees;
  const auto valid = is_accepted(k.found, k.acceptance, at);
  const Shorts value = select(valid, pixels.inside, 16 * (lowest - 1));

  if (k.pixels) at.store(k.pixels, convert<float>(value) * (1.F / 16));
  if (k.sixteenths) at.store(k.sixteenths, value);
  if (k.consistent) at.store(k.consistent, convert<uint8_t>(keep(passed, Shorts(255))));
  if (k.confidence) {
    const auto has_disparity = is_accepted(k.found, {k.acceptance.keep_inconsistent}, at);
    const Shorts confidence = convert<int16_t>(at.load(k.found.confidence));
    at.store(k.confidence, convert<uint8_t>(keep(has_disparity, confidence)));
  }
  if (k.encoded) {
    const auto scaled = ((convert<int32_t>(value) - 16 * k.offset) * k.scale + 8) >> 4;
    const auto grey =
        keep(valid & (value <= k.found.most_encoded), max(convert<uint16_t>(scaled), 1));
    at.store(k.encoded, with_bytes_swapped_if(k.swap_bytes, grey));
  }
  if (k.picture) {
    const auto place = place_in_picture(k, convert<float>(value - 16 * lowest));
    draw(k.picture, at, rainbow(convert<int16_t>(place), valid));
  }
}
CELLULAR_KERNEL(DeliverDisparities);

LANE_FN void run(const DeliverDepth& k, Strip<int16_t> at) {
  constexpr int32_t kNotANumber = 0x7FC00000;
  // Of a sixteenth. Less is as good as infinitely far, and must not be divided by.
  constexpr float kLeastParallax = 1.F / 16;
  const ClassifiedPixels<at.kWidth> pixels(k.found, at.x, at.y);
  const auto valid = is_accepted(k.found, k.acceptance, at);
  const auto is_measured = convert<int32_t>(all_bits<int16_t>(valid));
  const auto parallax = convert<float>(pixels.inside) + k.offset;
  const auto depth = k.focal_times_baseline / max(parallax, kLeastParallax);
  const auto is_known = (is_measured != 0) & (parallax >= kLeastParallax) & (depth <= k.farthest);
  if (k.metres) at.store(k.metres, as<float>(select(is_known, as<int32_t>(depth), kNotANumber)));
  if (k.encoded) {
    const auto levels = max(depth * k.levels_per_metre + 0.5F, 1);
    const auto grey = convert<uint16_t>(keep(is_known & (levels < UINT16_MAX + 1), levels));
    at.store(k.encoded, with_bytes_swapped_if(k.swap_bytes, grey));
  }
}
CELLULAR_KERNEL(DeliverDepth);

}  // namespace cellular::LANE_LAYER
