// The message move: approximate min-sum inference on one cell, in saturating bytes.
//
// Each lane follows one row, or one column, as a chain. Rows and columns take turns, and each
// treats the other's messages as part of its own costs.
#pragma once

#include "dls/cell_search.h"
#include "runtime/lanes/lanes.h"

namespace cellular::LANE_LAYER {

using Costs = Vec<uint8_t>;

/// A vector for each position along the chains and each candidate.
struct Volume {
  uint8_t* bytes;
  int slots;  ///< Vectors from one position to the next. Odd, to spread them over the cache.

  LANE_FN uint8_t* at(int position, int candidate = 0) const {
    return bytes + (position * slots + candidate) * kLanes;
  }
};

class MessageMove {
 public:
  LANE_FN MessageMove(const CellSearch& search, const Team& team, CellScratch& scratch, int count)
      : search_(search), team_(team), scratch_(scratch), count_(count) {}

  /// To be filled by the caller. A position is a row of the cell.
  LANE_FN Volume data() const { return volume(kData); }

  /// Leaves the proposal in scratch.choice.
  LANE_FN void propose(int sweeps) const {
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      if (sweep > 0) add<true>(kDown, kSum);
      turn(sweep > 0 ? kSum : kData, kUnary);
      sweep_both_ways(scratch_.rows, kRight, sweep > 0);
      add<false>(kRight, kSum);
      turn(kSum, kUnary);
      add_data_to_unary();
      if (sweep + 1 < sweeps) sweep_both_ways(scratch_.columns, kDown, sweep > 0);
    }
    team_.warps(1, [&](int /*only*/) {
      pass<false>(scratch_.columns, kDown, kBackward);
      trace();
    });
  }

 private:
  // The volumes. Backward messages follow the forward ones.
  enum : int { kData, kUnary, kSum, kDown, kUp, kRight, kLeft };
  enum : int { kForward, kBackward };

  /// Keeps a reweighted belief from saturating at 0. It cancels when messages are normalised.
  static constexpr int kHeadroom = 32;

  LANE_FN Volume volume(int which) const {
    const int slots = count_ | 1;
    return {static_cast<uint8_t*>(team_.arena) + which * slots * kLanes * kLanes, slots};
  }

  /// `to` = the messages both ways, and perhaps the data costs.
  template <bool WithData>
  LANE_FN void add(int messages, int to) const {
    team_.warps(kLanes, [&](int i) {
      for (int k = 0; k < count_; ++k) {
        Costs total = add_sat(load(volume(messages).at(i, k)), load(volume(messages + 1).at(i, k)));
        if (WithData) total = add_sat(total, load(data().at(i, k)));
        store(volume(to).at(i, k), total);
      }
    });
  }

  LANE_FN void add_data_to_unary() const {
    team_.warps(kLanes, [&](int i) {
      for (int k = 0; k < count_; ++k) {
        uint8_t* const unary = volume(kUnary).at(i, k);
        store(unary, add_sat(load(unary), load(data().at(i, k))));
      }
    });
  }

  /// From rows as positions to columns as positions, or back.
  LANE_FN void turn(int from, int to) const {
    team_.warps(count_, [&](int k) {
      transpose(volume(from).at(0, k), volume(to).at(0, k), volume(to).slots * kLanes);
    });
  }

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

  /// The message into each position from the one before. A plain pass is exact dynamic programming.
  /// In a reweighted one a chain keeps only half of each belief, leaving half for the chain that
  /// crosses it, which stops evidence from being counted twice around the grid's loops.
  template <bool Reweighted>
  LANE_FN void pass(const Chains& chains, int messages, int way) const {
    const Candidates& candidates = scratch_.candidates;
    const Volume message = volume(messages + way);
    const int step = way == kForward ? 1 : -1;
    int i = way == kForward ? 0 : kLanes - 1;
    for (int k = 0; k < count_; ++k) store(message.at(i, k), load(chains.frontier_cost[way][k]));

    for (int done = 1; done < kLanes; ++done, i += step) {
      const uint8_t* __restrict const unary = volume(kUnary).at(i);
      const uint8_t* __restrict const in = message.at(i);
      const uint8_t* __restrict const opposite = volume(messages + 1 - way).at(i);
      uint8_t* __restrict const out = message.at(i + step);
      const Costs cap = load(chains.caps[i + 1 - way]);

      // The lower envelope of cones of the ramp's slope: one scan up the labels, and one down.
      Costs least = 255;
      Costs envelope = 255;
      for (int k = 0; k < count_; ++k) {
        Costs belief = add_sat(load(unary + k * kLanes), load(in + k * kLanes));
        if (Reweighted) {
          const Costs half = mean(add_sat(belief, load(opposite + k * kLanes)), 0);
          belief = sub_sat(add_sat(belief, kHeadroom), half);
        }
        least = min(least, belief);
        envelope = min(belief, add_sat(envelope, load(candidates.gap[k])));
        store(out + k * kLanes, envelope);
      }
      for (int k = count_ - 1; k >= 0; --k) {
        envelope = min(load(out + k * kLanes), add_sat(envelope, load(candidates.gap[k + 1])));
        store(out + k * kLanes, min(envelope - least, cap));
      }
    }
  }

  /// The best labels down each column, given the backward messages. Ties go to the lower label.
  LANE_FN void trace() const {
    const Chains& chains = scratch_.columns;
    Costs above = 0;
    for (int i = 0; i < kLanes; ++i) {
      const Costs cap = load(chains.caps[i]);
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

}  // namespace cellular::LANE_LAYER
