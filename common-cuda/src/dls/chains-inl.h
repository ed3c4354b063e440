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
  // The volumes. Those that every move needs come first, so that they stay in a CPU's nearest
  // cache.
  enum : int { kData, kUnary, kSum, kLeft, kUp };
  enum : int { kForward, kBackward };

  /// What a pass reads for a position and a candidate.
  struct Inputs {
    Costs unary;
    Costs data = 0;
    Costs opposite = 0;  ///< The message the other way.
    Costs gap = 0;       ///< From the label below.
  };

  LANE_FN Volume volume(int which) const {
    const int slots = round_up(count_, kBatch) | 1;
    return {static_cast<uint8_t*>(team_.arena) + which * slots * kLanes * kLanes, slots};
  }

  /// From rows as positions to columns as positions, or back.
  LANE_FN void turn(int from, int to) const {
    team_.warps(count_, [&](int k) {
      transpose(volume(from).at(0, k), volume(to).at(0, k), volume(to).slots * kLanes);
    });
  }

  /// Sends a message along each chain. `fetch(at)` reads the Inputs at an offset into the volumes,
  /// and `believe(at, inputs, message)` adds the message that arrives there to them.
  template <class Fetch, class Believe>
  LANE_FN void pass(const Chains& chains, int way, const Fetch& fetch,
                    const Believe& believe) const {
    const Candidates& candidates = scratch_.candidates;
    const int count = count_;
    const int step = way == kForward ? 1 : -1;
    const int pitch = volume(kData).slots * kLanes;
    // The message in flight. Left unset, it would hold its registers for the whole kernel.
    Array<Costs, kMaxCandidates> carried{};
    const auto from_frontier = [&](int k) { return load(chains.frontier_cost[way][k]); };
    unrolled<kMaxCandidates, Order::rising>(count, from_frontier,
                                            [&](int k, Costs first) { carried[k] = first; });
    for (int i = way == kForward ? 0 : kLanes - 1; i >= 0 && i < kLanes; i += step) {
      const ptrdiff_t first = i * pitch;
      const Costs cap = load(chains.caps[i + 1 - way]);
      warm(volume(kUnary).at(i + step), count);

      // The lower envelope of cones of the ramp's slope: one scan up the labels, and one down.
      Costs least = 255;
      Costs envelope = 255;
      const auto inputs = [&](int k) {
        Inputs of = fetch(first + k * kLanes);
        of.gap = load(candidates.gap[k]);
        return of;
      };
      unrolled<kMaxCandidates, Order::rising>(count, inputs, [&](int k, const Inputs& of) {
        const Costs belief = believe(first + k * kLanes, of, carried[k]);
        // What fills the last batch goes no further, as the gap above the last label is 255.
        if (kBatch == 1 || k < count) least = min(least, belief);
        carried[k] = envelope = min(belief, add_sat(envelope, of.gap));
      });
      const auto gap_above = [&](int k) { return load(candidates.gap[k + 1]); };
      unrolled<kMaxCandidates, Order::falling>(count, gap_above, [&](int k, Costs gap) {
        envelope = min(carried[k], add_sat(envelope, gap));
        carried[k] = min(envelope - least, cap);
      });
    }
  }

  /// Leaves the best labels along each chain in scratch.choice, by exact dynamic programming on the
  /// sum of two volumes. Ties go to the lower label.
  LANE_FN void solve(const Chains& chains, int data_volume) const {
    uint8_t* const rest = volume(kUnary).bytes;
    const uint8_t* const data = volume(data_volume).bytes;
    pass(
        chains, kBackward,
        [&](ptrdiff_t at) {
          return Inputs{load(rest + at), load(data + at)};
        },
        [&](ptrdiff_t at, const Inputs& of, Costs message) {
          const Costs belief = add_sat(add_sat(of.unary, of.data), message);
          store(rest + at, belief);
          return belief;
        });
    const int count = count_;
    const ByteTable ramp = search_.ramp;
    const Candidates& candidates = scratch_.candidates;
    Costs above = 0;
    for (int i = 0; i < kLanes; ++i) {
      const Costs cap = load(chains.caps[i]);
      const uint8_t* const beliefs = volume(kUnary).at(i);
      warm(volume(kUnary).at(i + 1), count);
      Costs best = 255;
      Costs choice = 0;
      for (int k = 0; k < count; ++k) {
        const Costs code = load(candidates.code[k]);
        const Costs edge = i > 0 ? min(lookup(ramp, apart(above, code)), cap)
                                 : load(chains.frontier_cost[kForward][k]);
        const Costs lower = min(best, add_sat(load(beliefs + k * kLanes), edge));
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
    turn(kData, kUnary);
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      const bool is_last = sweep + 1 == sweeps;
      sweep_both_ways<false>(scratch_.rows, sweep > 0, !is_last);
      if (!is_last) sweep_both_ways<true>(scratch_.columns, sweep > 0, sweep + 2 < sweeps);
    }
    team_.warps(1, [&](int /*only*/) { solve(scratch_.columns, kData); });
  }

 private:
  /// Keeps a reweighted belief from saturating at 0. It cancels when messages are normalised.
  static constexpr int kHeadroom = 32;

  // Leaves the costs that the crossing chains see in kUnary. Only the rows' include the data.
  template <bool AreColumns>
  LANE_FN void sweep_both_ways(const Chains& chains, bool reweighted, bool comes_again) const {
    team_.warps(1, [&](int /*only*/) {
      reweighted ? there_and_back<AreColumns, true>(chains, comes_again)
                 : there_and_back<AreColumns, false>(chains, comes_again);
    });
    turn(kSum, kUnary);
  }

  // In a reweighted sweep a chain keeps only half of each belief, leaving half for the chain that
  // crosses it, which stops evidence from being counted twice around the grid's loops.
  template <bool AreColumns, bool Reweighted>
  LANE_FN void there_and_back(const Chains& chains, bool comes_again) const {
    const uint8_t* const unary = volume(kUnary).bytes;
    const uint8_t* const data = volume(kData).bytes;
    uint8_t* const sum = volume(kSum).bytes;
    uint8_t* const backward = volume(AreColumns ? kUp : kLeft).bytes;
    const auto fetch = [&](ptrdiff_t at, Costs opposite) {
      return Inputs{load(unary + at), AreColumns ? load(data + at) : 0, opposite};
    };
    const auto belief = [](const Inputs& of, Costs message) {
      const Costs all = add_sat(AreColumns ? add_sat(of.unary, of.data) : of.unary, message);
      return Reweighted ? sub_sat(add_sat(all, kHeadroom), mean(add_sat(all, of.opposite), 0))
                        : all;
    };
    pass(
        chains, kForward,
        [&](ptrdiff_t at) { return fetch(at, Reweighted ? load(backward + at) : 0); },
        [&](ptrdiff_t at, const Inputs& of, Costs message) {
          store(sum + at, message);
          return belief(of, message);
        });
    pass(
        chains, kBackward, [&](ptrdiff_t at) { return fetch(at, load(sum + at)); },
        [&](ptrdiff_t at, const Inputs& of, Costs message) {
          const Costs both = add_sat(message, of.opposite);
          store(sum + at, AreColumns ? add_sat(both, of.data) : both);
          if (comes_again) store(backward + at, message);
          return belief(of, message);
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
          Costs cost = 0;
          LANE_UNROLL for (int side = 0; side < 2; ++side) {
            const Labels beside = load(&lines.labels[i][2 * side]);
            cost = add_sat(cost, edge_cost(search_, beside, label, load(&lines.caps[i][side])));
          }
          store(volume(kUnary).at(i, k), cost);
        }
      });
      team_.warps(1, [&](int /*only*/) { solve(chains, data); });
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
