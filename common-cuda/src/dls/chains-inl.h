// The message move and the line move, which take the rows and the columns of one cell as chains.
#pragma once

#include "dls/packed_passes-inl.h"
#include "runtime/lanes/latency.h"

namespace cellular::LANE_LAYER {

LANE_FN Costs edge_cost(const CellSearch& search, Vec<int16_t> a, Vec<int16_t> b, Costs cap) {
  return min(lookup(search.ramp, convert<uint8_t>(abs(a - b))), cap);
}

LANE_FN Vec<int16_t> joined(Costs low_byte, Costs high_byte) {
  return convert<int16_t>(low_byte) | (convert<int16_t>(high_byte) << 8);
}

class ChainSolver {
 public:
  LANE_FN ChainSolver(const CellSearch& search, const Team& team, CellScratch& scratch, int count)
      : search_(search), team_(team), scratch_(scratch), count_(count) {}

  /// To be filled by the caller. A position is a row of the cell.
  LANE_FN Volume data() const { return volume(kData); }

 protected:
  // The volumes. The busiest come first, so that they stay in a CPU's nearest cache, or fit a GPU's
  // shared memory.
  enum : int { kData, kUnary, kLeft, kUp, kSum };

  LANE_FN Volume volume(int which) const { return Volume::of(which, count_, team_, scratch_); }

  /// From rows as positions to columns as positions, or back.
  LANE_FN void turn(int from, int to) const {
    team_.warps(count_, [&](int k) {
      transpose(volume(from).at(0, k), volume(to).at(0, k), volume(to).pitch);
    });
  }

  /// A phase of f(passes), in the form that suits the processor.
  template <class F>
  LANE_FN void along(const Chains& chains, const F& f) const {
    const Passes whole{chains, scratch_.frontier_costs_of(chains), scratch_.candidates, count_,
                       volume(kData).pitch};
#ifdef LANES_OF_A_GPU
    team_.warps(kChainWarps, [&](int warp) {
      if (count_ <= kCandidateParts) return f(PackedPasses<1>(whole, warp));
      if (count_ <= 2 * kCandidateParts) return f(PackedPasses<2>(whole, warp));
      f(PackedPasses<kMaxCandidates / kCandidateParts>(whole, warp));
    });
#else
    team_.warps(1, [&](int /*only*/) { f(whole); });
#endif
  }

  /// Leaves the best labels along each chain in scratch.choice, by exact dynamic programming on the
  /// sum of kUnary and another volume.
  LANE_FN void solve(const Chains& chains, int data_volume) const {
    uint8_t* const rest = volume(kUnary).bytes;
    const uint8_t* const data = volume(data_volume).bytes;
    along(chains, [&]<class Form>(const Form passes) {
      using Value = typename Form::Value;
      using Place = typename Form::Place;
      passes.send(
          kBackward,
          [&](const Place& at) {
            return PassInputs<Value>{at.load(rest), at.load(data)};
          },
          [&](const Place& at, const PassInputs<Value>& of, Value message) {
            const Value belief = add_sat(add_sat(of.unary, of.data), message);
            at.store(rest, belief);
            return belief;
          });
      passes.choose(search_, rest, scratch_.choice[0]);
    });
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
      // Sums take the place of messages that nothing will read, or of those not yet made.
      sweep_both_ways<false>(scratch_.rows, sweep > 0, is_last ? kLeft : sweep == 0 ? kUp : kSum);
      if (is_last) break;
      sweep_both_ways<true>(scratch_.columns, sweep > 0, sweep + 2 < sweeps ? kSum : kUp);
    }
    solve(scratch_.columns, kData);
  }

 private:
  /// Keeps a reweighted belief from saturating at 0. It cancels when messages are normalised.
  static constexpr int kHeadroom = 32;

  // Leaves the costs that the crossing chains see in kUnary. Only the rows' include the data.
  template <bool AreColumns>
  LANE_FN void sweep_both_ways(const Chains& chains, bool reweighted, int sums) const {
    along(chains, [&](const auto passes) {
      reweighted ? there_and_back<AreColumns, true>(passes, sums)
                 : there_and_back<AreColumns, false>(passes, sums);
    });
    turn(sums, kUnary);
  }

  // In a reweighted sweep a chain keeps only half of each belief, leaving half for the chain that
  // crosses it, which stops evidence from being counted twice around the grid's loops.
  template <bool AreColumns, bool Reweighted, class Form>
  LANE_FN void there_and_back(const Form& passes, int sums) const {
    using Value = typename Form::Value;
    using Place = typename Form::Place;
    using Inputs = PassInputs<Value>;
    const uint8_t* const unary = volume(kUnary).bytes;
    const uint8_t* const data = volume(kData).bytes;
    uint8_t* const sum = volume(sums).bytes;
    uint8_t* const backward = volume(AreColumns ? kUp : kLeft).bytes;
    const bool comes_again = sum != backward;
    const auto fetch = [&](const Place& at, Value opposite) {
      return Inputs{at.load(unary), AreColumns ? at.load(data) : 0, opposite};
    };
    const auto belief = [](const Inputs& of, Value message) {
      const Value all = add_sat(AreColumns ? add_sat(of.unary, of.data) : of.unary, message);
      return Reweighted ? sub_sat(add_sat(all, kHeadroom), mean(add_sat(all, of.opposite), 0))
                        : all;
    };
    passes.send(
        kForward, [&](const Place& at) { return fetch(at, Reweighted ? at.load(backward) : 0); },
        [&](const Place& at, const Inputs& of, Value message) {
          at.store(sum, message);
          return belief(of, message);
        });
    passes.send(
        kBackward, [&](const Place& at) { return fetch(at, at.load(sum)); },
        [&](const Place& at, const Inputs& of, Value message) {
          const Value both = add_sat(message, of.opposite);
          at.store(sum, AreColumns ? add_sat(both, of.data) : both);
          if (comes_again) at.store(backward, message);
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
    // In the place of a volume that this move does not use.
    auto* const lines = reinterpret_cast<Lines*>(static_cast<uint8_t*>(team_.arena) +
                                                 kUp * CellSearch::kMostVolumeBytes);
    Lines& rows = lines[0];
    Lines& columns = lines[1];
    team_.items(kLanes, [&](int i) {
      for (int j = -1; j <= kLanes; ++j) put(&rows.labels[i][j + 1], label_at(i, j));
      for (int j = 0; j <= kLanes; ++j) {
        put(&rows.caps[i][j], get(&scratch_.columns.caps[j][i]));
        put(&columns.caps[i][j], get(&scratch_.rows.caps[j][i]));
      }
    });
    turn(kData, kLeft);
    solve_alternately(scratch_.rows, kLeft, rows);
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
      solve(chains, data);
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
