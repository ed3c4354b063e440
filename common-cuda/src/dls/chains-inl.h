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

  struct Cone {
    Costs tip;
    Costs gap;  ///< From the label before it in the scan.
  };

  /// Keeps a reweighted belief from saturating at 0. It cancels when messages are normalised.
  static constexpr int kHeadroom = 32;

  LANE_FN Volume volume(int which) const {
    const int slots = count_ | 1;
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
    Candidates::Row* const carried = scratch_.carried[way];
    for (int k = 0; k < count_; ++k) {
      const Costs first = load(chains.frontier_cost[way][k]);
      store(carried[k], first);
      store(message.at(i, k), first);
    }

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
      const auto believe = [&](int k) {
        Costs belief = add_sat(load(unary + k * kLanes), load(carried[k]));
        if (Reweighted) {
          const Costs half = mean(add_sat(belief, load(opposite + k * kLanes)), 0);
          belief = sub_sat(add_sat(belief, kHeadroom), half);
        }
        return Cone{belief, load(candidates.gap[k])};
      };
      overlapped(count_, believe, [&](int k, const Cone& cone) {
        least = min(least, cone.tip);
        store(carried[k], envelope = min(cone.tip, add_sat(envelope, cone.gap)));
      });
      const int last = count_ - 1;
      const auto recall = [&](int n) {
        return Cone{load(carried[last - n]), load(candidates.gap[count_ - n])};
      };
      overlapped(count_, recall, [&](int n, const Cone& cone) {
        envelope = min(cone.tip, add_sat(envelope, cone.gap));
        const Costs sent = min(envelope - least, cap);
        store(carried[last - n], sent);
        store(out + (last - n) * kLanes, sent);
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

}  // namespace cellular::LANE_LAYER
