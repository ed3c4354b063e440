#pragma once

#include "flow/keypoints.h"
#include "flow/patch-inl.h"

namespace cellular::LANE_LAYER {

LANE_FN void store_descriptors(const FindKeypoints& k, Strip<int32_t> at, int layer, Ints x,
                               Ints y) {
  const Plane<const uint8_t>& luma = k.frames[at.layer].channels;
  const auto pitch = static_cast<int32_t>(luma.pitch);
  const Ints corner = (y - Keypoints::kReach) * pitch + x - Keypoints::kReach;
  LANE_UNROLL for (int word = 0; word < Keypoints::kWords; ++word) {
    const Ints first = corner + (word / 2 * 2 * pitch + word % 2 * 4);
    const Ints upper = gather4(luma.data, first);
    const Ints lower = gather4(luma.data, first + pitch);
    Ints bytes = 0;
    LANE_UNROLL for (int shift = 0; shift < 32; shift += 16) {
      const auto amplified = [&](uint32_t upper_taps, uint32_t lower_taps) {
        const Ints rise = dot4(upper, static_cast<int32_t>(upper_taps << shift)) +
                          dot4(lower, static_cast<int32_t>(lower_taps << shift));
        return clamp(rise * FindKeypoints::kDescriptorGain + 128, 0, 255);
      };
      bytes |= (amplified(0x01FF, 0x01FF) | amplified(0xFFFF, 0x0101) << 8) << shift;
    }
    at.store(k.keypoints.descriptors.layer(layer * Keypoints::kWords + word), bytes);
  }
}

LANE_FN void run(const FindKeypoints& k, Strip<int32_t> at) {
  constexpr int kSide = Keypoints::kSide;
  const Plane<const uint8_t>& luma = k.frames[at.layer].channels;
  const auto row = [&](int dx, int dy) {
    const auto bytes = load_interleaved<kSide, at.kWidth>(
        luma.clamped_row(kSide * at.y + dy) + kSide * at.x + dx, at.count);
    Array<Ints, kSide> pixels;
    LANE_UNROLL for (int i = 0; i < kSide; ++i) pixels[i] = convert<int32_t>(bytes[i]);
    return pixels;
  };
  // The Laplacian, and in the low four bits the pixel.
  Array<Ints, Keypoints::kKinds> best{0, 0};
  LANE_UNROLL for (int j = 0; j < kSide; ++j) {
    const auto own = row(0, j);
    const auto left = row(-1, j);
    const auto right = row(1, j);
    const auto above = row(0, j - 1);
    const auto below = row(0, j + 1);
    LANE_UNROLL for (int i = 0; i < kSide; ++i) {
      const Ints laplacian = ((own[i] << 2) - left[i] - right[i] - above[i] - below[i]) << 4;
      best = {max(best[0], laplacian + (kSide * j + i)), max(best[1], kSide * j + i - laplacian)};
    }
  }
  for (int kind = 0; kind < Keypoints::kKinds; ++kind) {
    constexpr int kReach = Keypoints::kReach;
    const Ints strongest = kind == 0 ? best[0] : best[1];  // A GPU cannot index its registers.
    const Ints x = at.columns() * kSide + (strongest & 3);
    const Ints y = (strongest >> 2 & 3) + at.y * kSide;
    const Ints inner_x = clamp(x, kReach, luma.width - kReach);
    const Ints inner_y = clamp(y, kReach, luma.height - kReach);
    const auto counts =
        ((strongest >> 4) >= FindKeypoints::kLeastLaplacian) & (x == inner_x) & (y == inner_y);
    const int layer = at.layer * Keypoints::kKinds + kind;
    at.store(k.keypoints.place.layer(layer),
             select(counts, x + (y << kRowShift), Keypoints::kNone));
    store_descriptors(k, at, layer, inner_x, inner_y);
  }
}
CELLULAR_KERNEL(FindKeypoints);

LANE_FN int match_of(const MatchKeypoints& k, int column, int row, int layer) {
  constexpr int kWords = Keypoints::kWords;
  const Keypoints& keypoints = k.keypoints;
  const int place = get(keypoints.place.layer(layer).row(row) + column);
  if (place == Keypoints::kNone) return Keypoints::kNone;
  const int direction = layer / Keypoints::kKinds;
  const int x = column_of(place);
  const int y = row_of(place);
  if (get(k.nodes.at_pixel(k.nodes.costs, direction, x, y)) < MatchKeypoints::kPoorCost)
    return Keypoints::kNone;
  const Label label = get(k.nodes.at_pixel(k.nodes.labels, direction, x, y));
  const Patch<false> tones(k.nodes.frames, direction, x, y, &FlowFeatures::guide);
  if (tones.is_in_frame(label) && tones(label) < MatchKeypoints::kPoorTones)
    return Keypoints::kNone;

  const auto window = [](int square, int flow, int length, int side) {
    return clamp(square + flow / (Keypoints::kSide * kLabelsPerPixel) - length / 2, 0,
                 max(side - length, 0));
  };
  const int left = window(column, label.u, kLanes, keypoints.place.width);
  const int top = window(row, label.v, MatchKeypoints::kRows, keypoints.place.height);
  Array<Vec<int32_t>, kWords> own;
  LANE_UNROLL for (int i = 0; i < kWords; ++i) own[i] =
      get(keypoints.descriptors.layer(layer * kWords + i).row(row) + column);
  const Plane<const int32_t> others =
      keypoints.descriptors.layer((layer ^ Keypoints::kKinds) * kWords);

  // The least difference. The low 10 bits are the row and the lane.
  Vec<int32_t> best = INT32_MAX;
  for (int j = 0; j < min(MatchKeypoints::kRows, others.height); ++j) {
    Vec<int32_t> total = 0;
    LANE_UNROLL for (int i = 0; i < kWords; ++i) total +=
        differ4(own[i], load(others.layer(i).row(top + j) + left));
    best = min(best, total << 10 | (Vec<int32_t>::index() + j * kLanes));
  }
  const int least = lowest(select(lanes_between<int32_t>(0, others.width), best, INT32_MAX));
  return place_of(left + least % kLanes, top + least / kLanes % kLanes);
}

LANE_FN void run(const MatchKeypoints& k, Team team, NoScratch& /*none*/) {
  team.warps(k.keypoints.match.width, [&](int column) {
    put(k.keypoints.match.layer(team.layer).row(team.x) + column,
        match_of(k, column, team.x, team.layer));
  });
}
CELLULAR_KERNEL(MatchKeypoints);

/// Moves a label by half a pixel left, right, up and down in turn, where that pays. Returns its
/// cost.
LANE_FN int refine(const Patch<false>& patch, Label& label) {
  int least = patch(label);
  for (int side = 0; side < 4; ++side) {
    const int step = (side % 2 * 2 - 1) * kLabelsPerPixel / 2;
    const Label beside =
        Label::saturated(label.u + (side < 2 ? step : 0), label.v + (side < 2 ? 0 : step));
    const int cost = patch(beside);
    if (cost >= least) continue;
    least = cost;
    label = beside;
  }
  return least;
}

LANE_FN int votes_of(const JudgeKeypoints& k, Item item) {
  const Keypoints& keypoints = k.keypoints;
  const int match = get(item.in(keypoints.match));
  if (match == Keypoints::kNone) return 0;
  const Item other{column_of(match), row_of(match), item.layer ^ Keypoints::kKinds};
  if (get(other.in(keypoints.match)) != place_of(item.x, item.y)) return 0;

  const int direction = item.layer / Keypoints::kKinds;
  const int x = column_of(get(item.in(keypoints.place)));
  const int y = row_of(get(item.in(keypoints.place)));
  const int to = get(other.in(keypoints.place));
  Label own = get(k.nodes.at_pixel(k.nodes.labels, direction, x, y));
  Label motion =
      Label::saturated((column_of(to) - x) * kLabelsPerPixel, (row_of(to) - y) * kLabelsPerPixel);
  if (distance(motion, own) < PlantKeypoints::kSameMotion) return 0;

  const Patch<false> patch(k.nodes.frames, direction, x, y);
  const int cost = 100 * refine(patch, motion);
  const int own_cost = refine(patch, own);
  put(item.in(keypoints.motion), motion);
  const bool is_fair =
      cost < min(JudgeKeypoints::kFairPercent * own_cost, 100 * JudgeKeypoints::kMostCost);
  if (!patch.is_in_frame(own)) return is_fair ? 1 : 0;

  const Patch<false> tones(k.nodes.frames, direction, x, y, &FlowFeatures::guide);
  const int gap = 100 * (refine(tones, motion) + JudgeKeypoints::kToneNoise);
  const int own_gap = refine(tones, own);
  if (gap < k.of_tones[1] * own_gap &&
      cost < min(JudgeKeypoints::kGoodPercent * own_cost, 100 * JudgeKeypoints::kMostCost))
    return 2;
  return gap < k.of_tones[0] * own_gap && is_fair ? 1 : 0;
}

LANE_FN void run(const JudgeKeypoints& k, Item item) {
  put(item.in(k.keypoints.votes), votes_of(k, item));
}
CELLULAR_KERNEL(JudgeKeypoints);

/// Calls f(keypoint) for those with votes within `reach` squares of `centre`, whose layer is a
/// frame.
template <class F>
LANE_FN void for_voters(const Plane<int32_t>& votes, Item centre, int reach, const F& f) {
  for (int y = max(centre.y - reach, 0); y <= min(centre.y + reach, votes.height - 1); ++y) {
    for (int x = max(centre.x - reach, 0); x <= min(centre.x + reach, votes.width - 1); ++x) {
      for (int kind = 0; kind < Keypoints::kKinds; ++kind) {
        const Item keypoint{x, y, centre.layer * Keypoints::kKinds + kind};
        if (get(keypoint.in(votes)) > 0) f(keypoint);
      }
    }
  }
}

LANE_FN void run(const PlantKeypoints& k, Item node) {
  int cost = get(node.in(k.nodes.costs));
  if (cost < PlantKeypoints::kLeastCost) return;
  const Keypoints& keypoints = k.keypoints;
  const Plane<int32_t>& texture = k.nodes.frames[0].texture;
  const int x = pixel_of_node(node.x, k.nodes.spacing, texture.width);
  const int y = pixel_of_node(node.y, k.nodes.spacing, texture.height);
  for_voters(keypoints.votes, {x / Keypoints::kSide, y / Keypoints::kSide, node.layer}, 1,
             [&](Item keypoint) {
               const Label offer = get(keypoint.in(keypoints.motion));
               if (distance(offer, get(node.in(k.nodes.labels))) < PlantKeypoints::kSameMotion)
                 return;
               int votes = 0;
               for_voters(keypoints.votes, {keypoint.x, keypoint.y, node.layer},
                          PlantKeypoints::kVoteReach, [&](Item other) {
                            if (distance(offer, get(other.in(keypoints.motion))) <
                                PlantKeypoints::kSameMotion)
                              votes += get(other.in(keypoints.votes));
                          });
               const Patch<false> patch(k.nodes.frames, node.layer, x, y);
               if (votes < PlantKeypoints::kLeastVotes || !patch.is_in_frame(offer)) return;
               const int new_cost = patch(offer);
               if (100 * new_cost >= PlantKeypoints::kMostCostPercent * cost) return;
               put(node.in(k.nodes.labels), offer);
               put(node.in(k.nodes.costs), cost = new_cost);
             });
}
CELLULAR_KERNEL(PlantKeypoints);

}  // namespace cellular::LANE_LAYER
