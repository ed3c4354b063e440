#pragma once

#include "stereo/compare-inl.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const ImportView& k, Strip<uint8_t> at) {
  store_colours(k.colour, at, load_rgb(k.frame, at));
}
CELLULAR_KERNEL(ImportView);

LANE_FN void store_caps(const Plane<uint8_t>& all, Strip<uint8_t> at, StripBytes right,
                        StripBytes down) {
  const Plane<uint8_t> caps = all.layer(2 * at.layer);
  at.store(caps, keep(lanes_between<uint8_t, at.kWidth>(0, caps.width - 1 - at.x), right));
  at.store(caps.layer(1), at.y + 1 < caps.height ? down : StripBytes(0));
}

LANE_FN void run(const DescribeViews& k, Strip<uint8_t> at) {
  const Plane<const uint8_t> colour = k.features.colour_of(at.layer);
  const Plane<const uint8_t> grey = colour.layer(StereoFeatures::kGrey);
  const Plane<uint8_t> texture = k.features.texture_of(at.layer);

  const StripBytes centre = at.load(grey);
  const StripBytes darkest = sub_sat(centre, DescribeViews::kLikeLevels);
  const StripBytes brightest = add_sat(centre, DescribeViews::kLikeLevels);
  const auto offset = [&](int tap) {
    const int distance = abs(tap) == 2 ? k.radius : abs(tap) * (k.radius + 1) / 2;
    return tap < 0 ? -distance : distance;
  };
  LANE_UNROLL for (int byte = 0; byte < 3; ++byte) {
    StripBytes census = 0;
    StripBytes like = 0;
    LANE_UNROLL for (int bit = 8 * byte; bit < 8 * byte + 8; ++bit) {
      const int tap = bit < 12 ? bit : bit + 1;  // Of 5 by 5, without the centre.
      const StripBytes sample = at.load(grey, offset(tap % 5 - 2), offset(tap / 5 - 2));
      census = census + census - all_bits<uint8_t>(sample >= centre);
      like = like + like - all_bits<uint8_t>(clamp(sample, darkest, brightest) == sample);
    }
    at.store(texture.layer(byte), census);
    at.store(texture.layer(StereoFeatures::kLikeness + byte), like);
  }

  const StripBytes ahead = at.load(grey, 1);
  const StripBytes behind = at.load(grey, -1);
  at.store(texture.layer(StereoFeatures::kGradient),
           sub_sat(add_sat(sub_sat(ahead, behind), 128), sub_sat(behind, ahead)));

  const auto gain = convert<int16_t>(lookup(k.gain_of_grey, centre >> 4));
  const auto step = [&](StripBytes difference) {
    return convert<uint8_t>(convert<int16_t>(difference) * gain >> 6);
  };
  const StripBytes wide = apart(behind, at.load(grey, 2));
  store_caps(
      k.features.caps, at,
      lookup(k.cap_across, step(max(colour_difference(colour, at, 1, 0), wide - (wide >> 2)))),
      lookup(k.cap_down, step(colour_difference(colour, at, 0, 1))));
}
CELLULAR_KERNEL(DescribeViews);

LANE_FN void run(const FillCaps& k, Strip<uint8_t> at) { store_caps(k.caps, at, k.cap, k.cap); }
CELLULAR_KERNEL(FillCaps);

LANE_FN void run(const MatchProbes& k, Team team, NoScratch& /*none*/) {
  static_assert(Probe::kSide == SignPatch::kSide && MatchProbes::kWidest <= 256);
  const int last = max(k.features.colour.width - Probe::kSide, 0);
  const int x = last * team.x / (Probe::kAcross - 1);
  const int y = max(k.features.colour.height - Probe::kSide, 0) * team.y / (Probe::kDown - 1);
  team.warps(1, [&](int /*only*/) {
    const SignPatch patch(k.features.grey_of(0), x, y, 1);
    // The highest score in the high byte, and its column in the low one.
    Vec<int16_t> best = 0;
    for (int first = 0; first <= last; first += kLanes) {
      const auto columns = Vec<int16_t>::index() + first;
      best = max(best,
                 keep(columns <= last, patch.scores(k.features.grey_of(1), first) * 256 + columns));
    }
    const int winner = -lowest(0 - best);
    const auto if_it_scores = [&](int percent) {
      const bool does = patch.pairs() >= MatchProbes::kLeastPairs &&
                        100 * (winner >> 8) >= percent * patch.pairs();
      return does ? winner & 0xFF : Probe::kNoMatch;
    };
    Probe& probe = k.probes[team.y * Probe::kAcross + team.x];
    put(&probe.x, x);
    put(&probe.y, y);
    put(&probe.match, if_it_scores(MatchProbes::kLeastScorePercent));
    put(&probe.guess, if_it_scores(MatchProbes::kLeastGuessPercent));
  });
}
CELLULAR_KERNEL(MatchProbes);

LANE_FN void count_tones(const FitToneCurves& k, const Team& team,
                         FitToneCurves::Scratch& scratch) {
  constexpr int kViews = StereoFeatures::kViews;
  team.items(257, [&](int level) {
    for (auto& counts : scratch.below) put(&counts[level], 0);
  });
  team.items(kViews * Probe::kAcross * Probe::kDown, [&](int i) {
    const int view = i % kViews;
    const Probe& probe = k.probes[i / kViews];
    if (get(&probe.match) == Probe::kNoMatch) return;
    const Plane<const uint8_t> tones = k.features.colour_of(view).layer(team.x);
    for (int dy = 0; dy < Probe::kSide; ++dy) {
      const uint8_t* const row =
          tones.clamped_row(get(&probe.y) + dy) + get(view == 0 ? &probe.x : &probe.match);
      for (int dx = 0; dx < Probe::kSide; ++dx)
        team_add(&scratch.below[view][get(row + dx) + 1], 1);
    }
  });
  team.items(kViews, [&](int view) {
    int32_t* const below = scratch.below[view];
    for (int level = 1; level <= 256; ++level)
      put(below + level, get(below + level) + get(below + level - 1));
  });
}

// The level of the same rank in the other view; of several, the nearest to `guess`.
LANE_FN int matching_level(const int32_t* own, const int32_t* other, int level, int guess) {
  const int twice_rank = get(own + level) + get(own + level + 1);
  int match = guess;
  while (match < 255 && 2 * get(other + match + 1) < twice_rank) ++match;
  while (match > 0 && 2 * get(other + match) > twice_rank) --match;
  return match;
}

LANE_FN void run(const FitToneCurves& k, Team team, FitToneCurves::Scratch& scratch) {
  count_tones(k, team, scratch);
  // The area between two cumulative histograms is the total change that makes one the other.
  const int samples = get(&scratch.below[0][256]);
  Array<int, StereoFeatures::kViews> light{1, 1};
  int change = 0;
  for (int level = 1; level < 256; ++level) {
    LANE_UNROLL for (int view = 0; view < 2; ++view) light[view] +=
        samples - get(&scratch.below[view][level]);
    change += abs(get(&scratch.below[0][level]) - get(&scratch.below[1][level]));
  }
  const int darker = light[0] < light[1] ? 0 : 1;
  const bool is_needed = change > FitToneCurves::kLeastChange * samples &&
                         samples >= FitToneCurves::kLeastMatches * Probe::kSide * Probe::kSide;
  team.items(FitToneCurves::kKnots, [&](int i) {
    // Tones that no patch has get the gain of the others.
    const int level = min(16 * i, 255);
    const int guess = min(level * max(light[0], light[1]) / min(light[0], light[1]), 255);
    put(&scratch.knots[i],
        matching_level(scratch.below[darker], scratch.below[1 - darker], level, guess));
  });
  team.items(StereoFeatures::kViews, [&](int view) {
    const bool changes = is_needed && view == darker;
    const auto knot = [&](int i) { return changes ? get(&scratch.knots[i]) : 16 * i; };
    ToneCurve& curve = k.curves[3 * view + team.x];
    for (int word = 0; word < ByteTable::kSize / 4; ++word) {
      uint32_t levels = 0;
      uint32_t rises = 0;
      for (int i = 4 * word + 3; i >= 4 * word; --i) {
        levels = levels << 8 | knot(i);
        rises = rises << 8 | max(knot(i + 1) - knot(i), 0);
      }
      put(&curve.level.words[word], levels);
      put(&curve.rise.words[word], rises);
    }
    put(&curve.is_needed, changes ? 1 : 0);
  });
}
CELLULAR_KERNEL(FitToneCurves);

LANE_FN void run(const ApplyToneCurves& k, Strip<uint8_t> at) {
  const ToneCurve* const curves = k.curves + 3 * at.layer;
  if ((get(&curves[0].is_needed) | get(&curves[1].is_needed) | get(&curves[2].is_needed)) == 0)
    return;
  const Plane<uint8_t> colour = k.features.colour_of(at.layer);
  const auto mapped = [&](int c) {
    const StripBytes value = at.load_exact(colour.layer(c));
    const auto part =
        convert<int16_t>(lookup(curves[c].rise, value >> 4)) * convert<int16_t>(value & 15);
    return add_sat(lookup(curves[c].level, value >> 4), convert<uint8_t>((part + 8) >> 4));
  };
  store_colours(colour, at, {mapped(0), mapped(1), mapped(2)});
}
CELLULAR_KERNEL(ApplyToneCurves);

}  // namespace cellular::LANE_LAYER
