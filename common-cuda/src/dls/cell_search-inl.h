// One cell's part of a round: it reads its pixels and the fixed frontier around them, proposes new
// labels, and keeps them only if they lower the energy.
#pragma once

#include "dls/chains-inl.h"
#include "dls/picks-inl.h"

namespace cellular::LANE_LAYER {

// Chooses a cell's candidate labels: those in and around it, and their neighbours in the range.

/// How far outside a cell labels are taken from, in pixels. It lets labels cross frontiers.
inline constexpr int kCandidateReach = 4;
/// Every second row and column votes. Counting all of them costs more than it gains.
inline constexpr int kVoteStep = 2;

/// A label in use counts for this many hints, and a candidate needs as much support. Fewer would
/// let stray hints fill every cell, and make it slow.
inline constexpr int kVoteWeight = 16;

// votes[1 + d] counts label lowest + d.
LANE_FN void count_votes(const CellSearch& search, const Team& team, int left, int top,
                         int32_t* votes) {
  const Plane<const int16_t> labels = search.from.layer(team.layer);
  team.warps(ceil_div(search.highest - search.lowest + 1, kLanes) + 1, [&](int i) {
    store(votes + i * kLanes, Vec<int32_t>(search.every_label ? kVoteWeight : 0));
  });
  if (search.every_label) return;

  const int first_x = max(left - kCandidateReach, 0);
  const int end_x = min(left + kLanes + kCandidateReach, labels.width);
  const int first_y = max(top - kCandidateReach, 0);
  const int end_y = min(top + kLanes + kCandidateReach, labels.height);
  team.items(ceil_div(end_y - first_y, kVoteStep), [&](int i) {
    const int16_t* const row = labels.row(first_y + i * kVoteStep);
    for (int x = first_x; x < end_x; x += kVoteStep) {
      team_add(&votes[1 + get(row + x) - search.lowest], kVoteWeight);
    }
    if (!search.hints) return;
    const int16_t* const hints = search.hints.layer(team.layer).row(first_y + i * kVoteStep);
    for (int x = first_x; x < end_x; x += kVoteStep) {
      team_add(&votes[1 + get(hints + x) - search.lowest], 1);
    }
  });
}

// The labels with the most support; of equals, the lowest. Returns their number.
LANE_FN int select_candidates(const CellSearch& search, const int32_t* votes,
                              Candidates& candidates) {
  const int labels = search.highest - search.lowest + 1;
  const auto above = [&](int first, int threshold) {
    const auto support =
        load(votes + first) + load(votes + first + 1) * 2 + load(votes + first + 2);
    return bits((support > threshold) & lanes_between<int32_t>(0, labels - first));
  };
  const auto count_above = [&](int threshold) {
    int count = 0;
    for (int first = 0; first < labels; first += kLanes)
      count += count_bits(above(first, threshold));
    return count;
  };

  // If crowded, too many labels are above it, and few enough are above the next.
  int threshold = (search.every_label ? 1 : search.least_votes) * kVoteWeight - 1;
  if (count_above(threshold) == 0) threshold = kVoteWeight - 1;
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
  int distance = 0;
  for (int k = 0; k < count; ++k) {
    const int step = k > 0 ? label(k) - label(k - 1) : 0;
    code += min(step, longest_step);
    store(candidates.code[k], Vec<uint8_t>(code));
    const int gap = min(step * search.slope, 255);
    store(candidates.gap[k], Vec<uint8_t>(k > 0 ? gap : 255));
    put(&candidates.distance[k], distance += gap);
    store(candidates.low_byte[k], Vec<uint8_t>(label(k) & 0xFF));
    store(candidates.high_byte[k], Vec<uint8_t>((label(k) >> 8) & 0xFF));
  }
  store(candidates.gap[count], Vec<uint8_t>(255));
}

/// Returns the number of candidates, which is at least 1.
LANE_FN int choose_candidates(const CellSearch& search, const Team& team, int left, int top,
                              CellScratch& scratch) {
  Candidates& candidates = scratch.candidates;
  count_votes(search, team, left, top, scratch.votes);
  team.warps(1, [&](int /*only*/) {
    const int count = select_candidates(search, scratch.votes, candidates);
    sync_lanes();
    encode(search, count, candidates);
    put(&candidates.count, count);
  });
  return get(&candidates.count);
}

class Cell {
 public:
  using Labels = Vec<int16_t>;

  LANE_FN Cell(const CellSearch& search, const Team& team, CellScratch& scratch)
      : search_(search),
        team_(team),
        scratch_(scratch),
        from_(search.from.layer(team.layer)),
        left_(search.round.cells.left(team.x)),
        top_(search.round.cells.top(team.y)) {}

  /// `energy` is an Evaluator, as labelling.h describes it.
  template <class Energy>
  LANE_FN void improve(const Energy& energy) {
    count_ = choose_candidates(search_, team_, left_, top_, scratch_);
    const ChainSolver solver(search_, team_, scratch_, count_);
    if constexpr (requires { energy.shift(); }) {
      work_out_data(energy, solver.data());
    } else {
      gather_data(energy, solver.data());
    }
    gather_edges();
    if (const Move& move = search_.round.moves.list[0]; move.kind == Operator::message) {
      MessageMove(solver).propose(move.sweeps);
    } else {
      LineMove(solver).propose(
          [&](int x, int y) { return get(from_.clamped_row(top_ + y) + left_ + x); });
    }
    decode<Energy::kFitsBytes>(solver.data());
    if (search_.construct) return write(true);

    const int64_t saving = Energy::kFitsBytes ? saving_in_bytes(energy) : saving_by_groups(energy);
    write(saving > 0);
    if (saving <= 0 || search_.savings == nullptr) return;
    team_.items(1, [&](int /*only*/) { atomic_add(search_.savings + team_.layer, saving); });
  }

 private:
  /// A true cost of this much is merely worked out again.
  static constexpr int kUnknown = 255;

  LANE_FN bool has_row(int i) const { return top_ + i >= 0 && top_ + i < from_.height; }
  LANE_FN Mask<1> inside() const { return lanes_between<uint8_t>(-left_, from_.width - left_); }
  LANE_FN Labels old_row(int i, int dx = 0) const {
    return load(from_.clamped_row(top_ + i) + left_ + dx);
  }

  template <class Energy>
  LANE_FN void gather_data(const Energy& energy, Volume data) const {
    const bool overhangs = left_ < 0 || left_ + kLanes > from_.width;
    team_.warps(kLanes, [&](int i) {
      if (!has_row(i)) {
        for (int k = 0; k < count_; ++k) store(data.at(i, k), Costs(0));
        return;
      }
      energy.gather(left_, top_ + i, scratch_.candidates, count_, data.at(i));
      if (!overhangs) return;
      for (int k = 0; k < count_; ++k) store(data.at(i, k), keep(inside(), load(data.at(i, k))));
    });
  }

  // Relative to each pixel's cheapest candidate, so that only hopeless ones saturate.
  template <class Energy>
  LANE_FN void work_out_data(const Energy& energy, Volume data) const {
    team_.items(kLanes * kLanes, [&](int i) {
      const int x = left_ + i % kLanes;
      const bool is_inside = has_row(i / kLanes) && x >= 0 && x < from_.width;
      Array<int, kMaxCandidates> costs;
      int least = INT32_MAX;
      for (int k = 0; k < count_; ++k) {
        costs[k] =
            is_inside ? energy.data(x, top_ + i / kLanes, get(&scratch_.candidates.label[k])) : 0;
        least = min(least, costs[k]);
      }
      for (int k = 0; k < count_; ++k) {
        put(data.at(i / kLanes, k) + i % kLanes, min((costs[k] - least) >> energy.shift(), 255));
      }
    });
  }

  // Edges with an end outside the image get a cap of 0, so the labels there do not matter.
  LANE_FN void gather_edges() const {
    const Plane<const uint8_t> right = search_.caps.layer(2 * team_.layer);
    const Plane<const uint8_t> down = right.layer(1);
    Chains& rows = scratch_.rows;
    Chains& columns = scratch_.columns;
    const auto caps_of = [&](const Plane<const uint8_t>& plane, int i) {
      return has_row(i) ? keep(inside(), load(plane.row(top_ + i) + left_)) : Costs(0);
    };
    team_.warps(kLanes + 1, [&](int i) {
      store(columns.caps[i], caps_of(down, i - 1));
      if (i < kLanes) store(scratch_.right_caps[i], caps_of(right, i));
      if (i % kLanes == 0) store(columns.frontier[i / kLanes], old_row(i > 0 ? kLanes : -1));
    });
    team_.items(kLanes, [&](int i) {
      const int16_t* const row = from_.clamped_row(top_ + i) + left_;
      put(&rows.frontier[0][i], get(row - 1));
      put(&rows.frontier[1][i], get(row + kLanes));
      put(&rows.caps[0][i], has_row(i) && left_ > 0 ? get(right.row(top_ + i) + left_ - 1) : 0);
    });
    team_.warps(1, [&](int /*only*/) { transpose(scratch_.right_caps[0], rows.caps[1], kLanes); });
    team_.warps(count_, [&](int k) {
      const Labels label = get(&scratch_.candidates.label[k]);
      const auto price = [&](Chains& chains, int end) {
        const Costs cap = search_.construct ? Costs(0) : load(chains.caps[end * kLanes]);
        store(scratch_.frontier_costs_of(chains)[end][k],
              edge_cost(search_, load(chains.frontier[end]), label, cap));
      };
      LANE_UNROLL for (int end = 0; end < 2; ++end) {
        price(rows, end);
        price(columns, end);
      }
    });
  }

  // Turns the proposal's codes into labels. If the data costs are exact, it starts `gain` with
  // their fall, and leaves unpriced only the old labels that are no candidates; else every changed
  // pixel.
  template <bool Exact>
  LANE_FN void decode(Volume data) const {
    const Candidates& candidates = scratch_.candidates;
    team_.warps(kLanes, [&](int i) {
      const Costs choice = load(scratch_.choice[i]);
      const Costs old_low = convert<uint8_t>(old_row(i) & 0xFF);
      const Costs old_high = convert<uint8_t>((old_row(i) >> 8) & 0xFF);
      Costs low = 0;
      Costs high = 0;
      Costs old_cost = kUnknown;
      Costs new_cost = 0;
      for (int k = 0; k < count_; ++k) {
        const Costs cost = load(data.at(i, k));
        const Costs low_byte = load(candidates.low_byte[k]);
        const Costs high_byte = load(candidates.high_byte[k]);
        const Mask<1> chosen = choice == load(candidates.code[k]);
        low = select(chosen, low_byte, low);
        high = select(chosen, high_byte, high);
        if (!Exact) continue;
        new_cost = select(chosen, cost, new_cost);
        old_cost = select((old_low == low_byte) & (old_high == high_byte), cost, old_cost);
      }
      store(scratch_.proposal.labels[i], joined(low, high));
      put(&scratch_.proposal.labels[i][kLanes], get(&scratch_.rows.frontier[1][i]));
      const Mask<1> unpriced = Exact ? old_cost == kUnknown : (low != old_low) | (high != old_high);
      const Mask<1> present = has_row(i) ? inside() : Costs(0) != 0;
      put(&scratch_.unpriced[i], static_cast<uint32_t>(bits(unpriced & present)));
      store(scratch_.proposal.gain[i],
            convert<int16_t>(keep(!unpriced, old_cost)) - convert<int16_t>(new_cost));
    });
  }

  template <class Energy>
  LANE_FN int64_t unpriced_data(const Energy& energy) const {
    team_.items(kLanes, [&](int i) {
      int64_t total = 0;
      for_set_bits(get(&scratch_.unpriced[i]), [&](int j) {
        total += energy.data(left_ + j, top_ + i, get(from_.row(top_ + i) + left_ + j));
      });
      put(&scratch_.row_gain[i], total);
    });
    int64_t total = 0;
    for (const int64_t& row : scratch_.row_gain) total += get(&row);
    return total;
  }

  // Changed pixels that do not touch are independent moves, so each connected group is judged
  // alone, and one that saves nothing is taken out of the proposal.
  template <class Energy>
  LANE_FN int64_t saving_by_groups(const Energy& energy) const {
    const auto after = [&](int x, int y, int old) -> int {
      const bool is_free = x >= left_ && x < left_ + kLanes && y >= top_ && y < top_ + kLanes;
      return is_free ? get(&scratch_.proposal.labels[y - top_][x - left_]) : old;
    };
    team_.items(kLanes, [&](int i) {
      for_set_bits(get(&scratch_.unpriced[i]), [&](int j) {
        put(&scratch_.pixel_gain[i][j],
            static_cast<int32_t>(saving_at(energy, from_, left_ + j, top_ + i, after)));
      });
    });
    team_.items(1, [&](int /*only*/) {
      Picks changed({0, 0, kLanes, kLanes});
      for (int i = 0; i < kLanes; ++i) changed.set_row(i, get(&scratch_.unpriced[i]));
      int64_t total = 0;
      changed.take_groups([&](const Picks& group) {
        int64_t saving = 0;
        group.for_each([&](int j, int i) { saving += get(&scratch_.pixel_gain[i][j]); });
        total += max(saving, 0);
        if (saving > 0) return;
        group.for_each([&](int j, int i) {
          put(&scratch_.proposal.labels[i][j], get(from_.row(top_ + i) + left_ + j));
        });
      });
      put(&scratch_.row_gain[0], total);
    });
    return get(&scratch_.row_gain[0]);
  }

  // The fall in the whole cell's energy, which is much faster to find.
  template <class Energy>
  LANE_FN int64_t saving_in_bytes(const Energy& energy) const {
    const auto saved = [&](Labels old_a, Labels old_b, Labels new_a, Labels new_b, Costs cap) {
      return convert<int16_t>(edge_cost(search_, old_a, old_b, cap)) -
             convert<int16_t>(edge_cost(search_, new_a, new_b, cap));
    };
    team_.warps(kLanes, [&](int i) {
      const Labels before = old_row(i);
      const Labels after = load(scratch_.proposal.labels[i]);
      const Labels below = i + 1 < kLanes ? load(scratch_.proposal.labels[i + 1]) : old_row(kLanes);
      Labels total = load(scratch_.proposal.gain[i]);
      total += saved(before, old_row(i, 1), after, load(scratch_.proposal.labels[i] + 1),
                     load(scratch_.right_caps[i]));
      total += saved(before, old_row(i + 1), after, below, load(scratch_.columns.caps[i + 1]));
      if (i == 0) {
        total += saved(before, old_row(-1), after, old_row(-1), load(scratch_.columns.caps[0]));
      }
      store(scratch_.proposal.gain[i], total);
    });
    team_.items(kLanes, [&](int i) {
      const int frontier = get(&scratch_.rows.frontier[0][i]);
      const auto cost = [&](int label) {
        return min(search_.slope * abs(label - frontier), get(&scratch_.rows.caps[0][i]));
      };
      const int before = get(from_.clamped_row(top_ + i) + left_);
      put(&scratch_.proposal.gain[kLanes][i],
          cost(before) - cost(get(&scratch_.proposal.labels[i][0])));
    });
    Vec<int32_t> total = 0;
    for (int i = 0; i <= kLanes; ++i) total += convert<int32_t>(load(scratch_.proposal.gain[i]));
    return sum(total) + unpriced_data(energy);
  }

  // The cell and the frontier that it owns. A new frontier takes the labels beside it.
  LANE_FN void write(bool accepted) const {
    const Plane<int16_t> to = search_.to.layer(team_.layer);
    team_.warps(kLanes + 1, [&](int i) {
      if (!has_row(i)) return;
      const int16_t* const old = from_.row(top_ + i) + left_;
      const int16_t* const proposed = scratch_.proposal.labels[min(i, kLanes - 1)];
      const bool moves = i < kLanes ? accepted : search_.construct;
      store(to.row(top_ + i) + left_, moves ? load(proposed) : load(old));
      put(to.row(top_ + i) + left_ + kLanes,
          search_.construct ? get(proposed + kLanes - 1) : get(old + kLanes));
    });
  }

  const CellSearch& search_;
  const Team& team_;
  CellScratch& scratch_;
  Plane<const int16_t> from_;
  int left_;
  int top_;
  int count_ = 0;
};

}  // namespace cellular::LANE_LAYER
