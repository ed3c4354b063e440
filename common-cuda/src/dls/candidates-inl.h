// Chooses a cell's candidate labels: those in and around it, and their neighbours in the range.
#pragma once

#include "dls/cell_search.h"
#include "runtime/lanes/lanes.h"

namespace cellular::LANE_LAYER {

/// How far outside a cell labels are taken from, in pixels. It lets labels cross frontiers.
inline constexpr int kCandidateReach = 4;
/// Every second row and column votes. Counting all of them costs more than it gains.
inline constexpr int kVoteStep = 2;

/// A label in use counts for this many hints, and a candidate needs as much support. Fewer would
/// let stray hints fill every cell, and make it slow.
inline constexpr int kVoteWeight = 16;

// votes[1 + d] counts label lowest + d.
LANE_FN void count_votes(const CellSearch& search, const Team& team, int left, int top,
                         Candidates& candidates) {
  const Plane<const int16_t> labels = search.from.layer(team.layer);
  team.warps(ceil_div(search.highest - search.lowest + 1, kLanes) + 1, [&](int i) {
    store(candidates.votes + i * kLanes, Vec<int32_t>(search.every_label ? kVoteWeight : 0));
  });
  if (search.every_label) return;

  const int first_x = max(left - kCandidateReach, 0);
  const int end_x = min(left + kLanes + kCandidateReach, labels.width);
  const int first_y = max(top - kCandidateReach, 0);
  const int end_y = min(top + kLanes + kCandidateReach, labels.height);
  team.items(ceil_div(end_y - first_y, kVoteStep), [&](int i) {
    const int16_t* const row = labels.row(first_y + i * kVoteStep);
    for (int x = first_x; x < end_x; x += kVoteStep) {
      team_add(&candidates.votes[1 + get(row + x) - search.lowest], kVoteWeight);
    }
    if (!search.hints) return;
    const int16_t* const hints = search.hints.layer(team.layer).row(first_y + i * kVoteStep);
    for (int x = first_x; x < end_x; x += kVoteStep) {
      team_add(&candidates.votes[1 + get(hints + x) - search.lowest], 1);
    }
  });
}

// The labels with the most support; of equals, the lowest. Returns their number.
LANE_FN int elect(const CellSearch& search, Candidates& candidates) {
  const int labels = search.highest - search.lowest + 1;
  const auto above = [&](int first, int threshold) {
    const int32_t* const votes = candidates.votes + first;
    const auto support = load(votes) + load(votes + 1) * 2 + load(votes + 2);
    return bits((support > threshold) & lanes_between<int32_t>(0, labels - first));
  };
  const auto count_above = [&](int threshold) {
    int count = 0;
    for (int first = 0; first < labels; first += kLanes)
      count += count_bits(above(first, threshold));
    return count;
  };

  // If crowded, too many labels are above it, and few enough are above the next.
  int threshold = kVoteWeight - 1;
  const bool crowded = count_above(threshold) > kMaxCandidates;
  int ties = 0;
  if (crowded) {
    for (int bit = 1024 * kVoteWeight; bit > 0; bit /= 2) {
      if (count_above(threshold + bit) > kMaxCandidates) threshold += bit;
    }
    ties = kMaxCandidates - count_above(threshold + 1);
  }

  int count = 0;
  for (int first = 0; first < labels; first += kLanes) {
    uint64_t running = above(first, threshold);
    const uint64_t safe = crowded ? above(first, threshold + 1) : running;
    for (; running != 0; running &= running - 1) {
      const int lane = first_bit(running);
      if ((safe >> lane & 1) == 0 && --ties < 0) continue;
      put(&candidates.label[count++], search.lowest + first + lane);
    }
  }
  return count;
}

LANE_FN void encode(const CellSearch& search, int count, Candidates& candidates) {
  const auto label = [&](int k) { return get(&candidates.label[k]); };
  // Steps are shortened if the codes would not fit a byte. That can only make a proposal worse,
  // since its energy is measured on the labels themselves.
  int longest_step = ByteTable::kSize - 1;
  int span = 0;
  for (int k = 1; k < count; ++k) span += min(label(k) - label(k - 1), longest_step);
  if (span > 255) longest_step = 255 / (count - 1);

  int code = 0;
  for (int k = 0; k < count; ++k) {
    const int step = k > 0 ? label(k) - label(k - 1) : 0;
    code += min(step, longest_step);
    store(candidates.code[k], Vec<uint8_t>(code));
    store(candidates.gap[k], Vec<uint8_t>(k > 0 ? min(step * search.slope, 255) : 255));
    store(candidates.low_byte[k], Vec<uint8_t>(label(k) & 0xFF));
    store(candidates.high_byte[k], Vec<uint8_t>((label(k) >> 8) & 0xFF));
  }
  store(candidates.gap[count], Vec<uint8_t>(255));
}

/// Returns the number of candidates, which is at least 1.
LANE_FN int choose_candidates(const CellSearch& search, const Team& team, int left, int top,
                              Candidates& candidates) {
  count_votes(search, team, left, top, candidates);
  team.warps(1, [&](int /*only*/) {
    const int count = elect(search, candidates);
    sync_lanes();
    encode(search, count, candidates);
    put(&candidates.count, count);
  });
  return get(&candidates.count);
}

}  // namespace cellular::LANE_LAYER
