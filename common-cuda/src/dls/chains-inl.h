// Min-sum inference along the rows or the columns of one cell, in saturating bytes. Each lane
// follows one of them as a chain.
#pragma once

#include "dls/cell_search.h"
#include "runtime/lanes/latency.h"

namespace cellular::LANE_LAYER {

using Costs = Vec<uint8_t>;

LANE_FN Costs edge_cost(const CellSearch& search, Vec<int16_t> a, Vec<int16_t> b, Costs cap) {
  return min(lookup(search.ramp, convert<uint8_t>(abs(a - b))), cap);
}

LANE_FN Vec<int16_t> joined(Costs low_byte, Costs high_byte) {
  return convert<int16_t>(low_byte) | (convert<int16_t>(high_byte) << 8);
}

/// A vector for each position along the chains and each candidate.
struct Volume {
  uint8_t* bytes;
  int slots;  ///< Vectors from one position to the next. Odd, to spread them over the cache.

  LANE_FN uint8_t* at(int position, int candidate = 0) const {
    return bytes + (position * slots + candidate) * kLanes;
  }
};

class ChainSolver {
 public:
  LANE_FN ChainSolver(const CellSearch& search, const Team& team, CellScratch& scratch, int count)
      : search_(search), team_(team), scratch_(scratch), count_(count) {}

  /// To be filled by the caller. A position is a row of the cell.
  LANE_FN Volume data() const { return volume(kData); }

 protected:
  // The volumes. Backward messages follow the forward ones.
  enum : int { kData, kUnary, kSum, kDown, kUp, kRight, kLeft };
  enum : int { kForward, kBackward };

  struct MessageInputs {
    Costs unary;
    Costs opposite;  ///< The message the other way.
    Costs gap;       ///< From the label below.
  };

  /// Keeps a reweighted belief from saturating at 0. It cancels when messages are normalised.
  static constexpr int kHeadroom = 32;

  LANE_FN Volume volume(int which) const {
    const int slots = round_up(count_, kBatch) | 1;
    return {static_cast<uint8_t*>(team_.arena) + which * slots * kLanes * kLanes, slots};
  }

  /// `to` = the sum of the volumes `terms`.
  template <class... Terms>
  LANE_FN void add(int to, Terms... terms) const {
    team_.warps(kLanes, [&](int i) {
      const auto total = [&](int k) {
        Costs all = 0;
        ((all = add_sat(all, load(volume(terms).at(i, k)))), ...);
        return all;
      };
      overlapped(count_, total, [&](int k, Costs all) { store(volume(to).at(i, k), all); });
    });
  }

  /// From rows as positions to columns as positions, or back.
  LANE_FN void turn(int from, int to) const {
    team_.warps(count_, [&](int k) {
      transpose(volume(from).at(0, k), volume(to).at(0, k), volume(to).slots * kLanes);
    });
  }

  /// The message into each position from the one before. A plain pass is exact dynamic programming.
  /// In a reweighted one a chain keeps only half of each belief, leaving half for the chain that
  /// crosses it, which stops evidence from being counted twice around the grid's loops.
  template <bool Reweighted>
  LANE_FN void pass(const Chains& chains, int messages, int way) const {
    const Candidates& candidates = scratch_.candidates;
    const Volume message = volume(messages + way);
    const int step = way == kForward ? 1 : -1;
    int i = way == kForward ? 0 : kLanes - 1;
    // The message in flight. Left unset, it would hold its registers for the whole kernel.
    Array<Costs, kMaxCandidates> carried{};
    const auto from_frontier = [&](int k) { return load(chains.frontier_cost[way][k]); };
    unrolled<kMaxCandidates, Order::rising>(count_, from_frontier, [&](int k, Costs first) {
      store(message.at(i, k), carried[k] = first);
    });
    for (int done = 1; done < kLanes; ++done, i += step) {
      const uint8_t* const unary = volume(kUnary).at(i);
      const uint8_t* const opposite = volume(messages + 1 - way).at(i);
      uint8_t* const out = message.at(i + step);
      const Costs cap = load(chains.caps[i + 1 - way]);
      warm(volume(kUnary).at(i + step), count_);
      if (Reweighted) warm(volume(messages + 1 - way).at(i + step), count_);

      // The lower envelope of cones of the ramp's slope: one scan up the labels, and one down.
      Costs least = 255;
      Costs envelope = 255;
      const auto inputs = [&](int k) {
        return MessageInputs{load(unary + k * kLanes), Reweighted ? load(opposite + k * kLanes) : 0,
                             load(candidates.gap[k])};
      };
      unrolled<kMaxCandidates, Order::rising>(count_, inputs, [&](int k, const MessageInputs& of) {
        Costs belief = add_sat(of.unary, carried[k]);
        if (Reweighted) {
          belief = sub_sat(add_sat(belief, kHeadroom), mean(add_sat(belief, of.opposite), 0));
        }
        // What fills the last batch goes no further, as the gap above the last label is 255.
        if (kBatch == 1 || k < count_) least = min(least, belief);
        carried[k] = envelope = min(belief, add_sat(envelope, of.gap));
      });
      const auto gap_above = [&](int k) { return load(candidates.gap[k + 1]); };
      unrolled<kMaxCandidates, Order::falling>(count_, gap_above, [&](int k, Costs gap) {
        envelope = min(carried[k], add_sat(envelope, gap));
        store(out + k * kLanes, carried[k] = min(envelope - least, cap));
      });
    }
  }

  /// Leaves the best labels along each chain in scratch.choice. Ties go to the lower label.
  LANE_FN void solve(const Chains& chains) const {
    pass<false>(chains, kDown, kBackward);
    Costs above = 0;
    for (int i = 0; i < kLanes; ++i) {
      const Costs cap = load(chains.caps[i]);
      warm(volume(kUnary).at(i + 1), count_);
      warm(volume(kUp).at(i + 1), count_);
      Costs best = 255;
      Costs choice = 0;
      for (int k = 0; k < count_; ++k) {
        const Costs code = load(scratch_.candidates.code[k]);
        const Costs edge = i > 0 ? min(lookup(search_.ramp, apart(above, code)), cap)
                                 : load(chains.frontier_cost[kForward][k]);
        const Costs rest = add_sat(load(volume(kUnary).at(i, k)), load(volume(kUp).at(i, k)));
        const Costs lower = min(best, add_sat(rest, edge));
        choice = select(lower == best, choice, code);
        best = lower;
      }
      store(scratch_.choice[i], above = choice);
    }
  }

  const CellSearch& search_;
  const Team& team_;
  CellScratch& scratch_;
  int count_;
};

// The message move: approximate inference on a whole cell. Rows and columns take turns, and each
// treats the other's messages as part of its own costs.

class MessageMove : public ChainSolver {
 public:
  LANE_FN explicit MessageMove(const ChainSolver& solver) : ChainSolver(solver) {}

  /// Leaves the proposal in scratch.choice.
  LANE_FN void propose(int sweeps) const {
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      if (sweep > 0) add(kSum, kDown, kUp, kData);
      turn(sweep > 0 ? kSum : kData, kUnary);
      sweep_both_ways(scratch_.rows, kRight, sweep > 0);
      add(kUnary, kRight, kLeft);
      turn(kUnary, kSum);
      add(kUnary, kSum, kData);
      if (sweep + 1 < sweeps) sweep_both_ways(scratch_.columns, kDown, sweep > 0);
    }
    team_.warps(1, [&](int /*only*/) { solve(scratch_.columns); });
  }

 private:
  LANE_FN void sweep_both_ways(const Chains& chains, int messages, bool reweighted) const {
    if (!reweighted) {
      team_.warps(2, [&](int way) { pass<false>(chains, messages, way); });
      return;
    }
    // The backward pass reads what the forward pass has just written.
    team_.warps(1, [&](int /*only*/) {
      for (int way = kForward; way <= kBackward; ++way) pass<true>(chains, messages, way);
    });
  }
};

// The line move: with every second row fixed, the others are chains that can be solved exactly.
// It does so for the even rows, the odd rows, the even columns and the odd columns.

class LineMove : public ChainSolver {
 public:
  LANE_FN explicit LineMove(const ChainSolver& solver) : ChainSolver(solver) {}

  /// Leaves the proposal in scratch.choice. `label_at(x, y)` gives the present labels, from the
  /// cell's corner.
  template <class LabelAt>
  LANE_FN void propose(const LabelAt& label_at) const {
    Lines& rows = scratch_.lines[0];
    Lines& columns = scratch_.lines[1];
    team_.items(kLanes, [&](int i) {
      for (int j = -1; j <= kLanes; ++j) put(&rows.labels[i][j + 1], label_at(i, j));
      for (int j = 0; j <= kLanes; ++j) {
        put(&rows.caps[i][j], get(&scratch_.columns.caps[j][i]));
        put(&columns.caps[i][j], get(&scratch_.rows.caps[j][i]));
      }
    });
    turn(kData, kSum);
    solve_alternately(scratch_.rows, kSum, rows);
    team_.items(kLanes, [&](int i) {
      for (int j = 0; j < kLanes; ++j) put(&columns.labels[i][j + 1], get(&rows.labels[j][i + 1]));
      put(&columns.labels[i][0], label_at(-1, i));
      put(&columns.labels[i][kLanes + 1], label_at(kLanes, i));
    });
    solve_alternately(scratch_.columns, kData, columns);
    team_.warps(kLanes, [&](int i) { store(scratch_.choice[i], load(columns.codes[i])); });
  }

 private:
  using Labels = Vec<int16_t>;

  LANE_FN void solve_alternately(const Chains& chains, int data, Lines& lines) const {
    const Candidates& candidates = scratch_.candidates;
    for (int parity = 0; parity < 2; ++parity) {
      team_.warps(kLanes, [&](int i) {
        for (int k = 0; k < count_; ++k) {
          const Labels label = get(&candidates.label[k]);
          Costs cost = load(volume(data).at(i, k));
          LANE_UNROLL for (int side = 0; side < 2; ++side) {
            const Labels beside = load(&lines.labels[i][2 * side]);
            cost = add_sat(cost, edge_cost(search_, beside, label, load(&lines.caps[i][side])));
          }
          store(volume(kUnary).at(i, k), cost);
        }
      });
      team_.warps(1, [&](int /*only*/) { solve(chains); });
      team_.warps(kLanes, [&](int i) {
        const Costs choice = load(scratch_.choice[i]);
        Costs low = 0;
        Costs high = 0;
        for (int k = 0; k < count_; ++k) {
          const Mask<1> chosen = choice == load(candidates.code[k]);
          low = select(chosen, load(candidates.low_byte[k]), low);
          high = select(chosen, load(candidates.high_byte[k]), high);
        }
        int16_t* const labels = &lines.labels[i][1];
        store(labels, select((Labels::index() & 1) == parity, joined(low, high), load(labels)));
        store(
            lines.codes[i],
            parity == 0 ? choice : select((Costs::index() & 1) == 1, choice, load(lines.codes[i])));
      });
    }
  }
};

}  // namespace cellular::LANE_LAYER
