// The line move: with every second row fixed, the others are chains that can be solved exactly.
// It does so for the even rows, the odd rows, the even columns and the odd columns.
#pragma once

#include "dls/chains-inl.h"

namespace cellular::LANE_LAYER {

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
