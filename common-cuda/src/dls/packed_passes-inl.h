// A GPU's form of passes-inl.h, with the same bits. A chain's 32 steps depend on one another, so a
// lane for each chain would give a cell's work to one warp. Here a lane has two chains, as the
// halves of a word, and an eighth of the candidates; so four warps have eight chains each.
#pragma once

#include "dls/passes-inl.h"

#ifdef LANES_OF_A_GPU

namespace cellular::LANE_LAYER {

/// The costs of two chains, with the operations that Costs has.
struct CostPairs {
  static constexpr uint32_t kBoth = 0x10001;

  Vec<uint32_t> halves;

  CostPairs() = default;
  LANE_FN CostPairs(int cost) : halves(kBoth * cost) {}
  LANE_FN CostPairs(Vec<uint32_t> both) : halves(both) {}
};

LANE_FN CostPairs add_sat(CostPairs a, CostPairs b) {
  return add_min2(a.halves, b.halves, 255 * CostPairs::kBoth);
}
LANE_FN CostPairs sub_sat(CostPairs a, CostPairs b) { return a.halves - min2(a.halves, b.halves); }
LANE_FN CostPairs mean(CostPairs a, CostPairs b) {
  return (a.halves + b.halves + CostPairs::kBoth) >> 1 & 255 * CostPairs::kBoth;
}

/// The low bits of a lane's number choose its chains, and the high bits its part of the candidates.
inline constexpr int kPairsInAWarp = 4;
inline constexpr int kCandidateParts = kLanes / kPairsInAWarp;
inline constexpr int kChainWarps = kLanes / (2 * kPairsInAWarp);

/// One warp's chains. A lane has `Each` neighbouring candidates, or fewer at the end.
template <int Each>
class PackedPasses {
 public:
  using Value = CostPairs;

  struct Place {
    ptrdiff_t position;  ///< Apart from `offset`, so that a loop need not add that again.
    Vec<int32_t> offset;
    Mask<4> exists;

    LANE_FN CostPairs load(const uint8_t* volume) const {
      return load_pairs(volume + position, offset, exists);
    }
    LANE_FN void store(uint8_t* volume, CostPairs v) const {
      store_pairs(volume + position, offset, exists, v.halves);
    }
  };

  LANE_FN PackedPasses(const Passes& whole, int warp)
      : whole_(whole),
        chain_((Vec<int32_t>::index() & (kPairsInAWarp - 1)) * 2 + warp * 2 * kPairsInAWarp),
        first_((Vec<int32_t>::index() >> 2) * Each) {}

  template <class Fetch, class Believe>
  LANE_FN void send(int way, const Fetch& fetch, const Believe& believe) const {
    const int step = way == kForward ? 1 : -1;
    const int start = way == kForward ? 0 : kLanes - 1;
    Array<Halves, Each> distance;
    Array<Halves, Each> carried;
    Array<PassInputs<CostPairs>, Each> next;
    LANE_UNROLL for (int j = 0; j < Each; ++j) {
      distance[j] = gather(whole_.candidates.distance, min(first_ + j, whole_.count - 1)) * kBoth;
      carried[j] = of_candidate(whole_.frontier_costs[way][0], j);
      next[j] = fetch(place(start, j));
    }
    for (ptrdiff_t i = start;; i += step) {
      Array<Halves, Each> beliefs;
      LANE_UNROLL for (int j = 0; j < Each; ++j) {
        const CostPairs belief = believe(place(i, j), next[j], carried[j]);
        beliefs[j] = select(exists(j), belief.halves, 255 * kBoth);
      }
      if (i == kLanes - 1 - start) return;
      // The next position's loads run beside this one's arithmetic.
      LANE_UNROLL for (int j = 0; j < Each; ++j) { next[j] = fetch(place(i + step, j)); }
      carried = messages(beliefs, distance, of_chains(whole_.chains.caps[i + 1 - way]));
    }
  }

  LANE_FN void choose(const CellSearch& search, const uint8_t* beliefs, uint8_t* codes) const {
    Array<Halves, Each> code;
    LANE_UNROLL for (int j = 0; j < Each; ++j) code[j] = of_candidate(whole_.candidates.code[0], j);
    const int slope = min(search.slope, 255);
    Halves above = 0;
    for (int i = 0; i < kLanes; ++i) {
      const Halves cap = of_chains(whole_.chains.caps[i]);
      Halves best = ~0U;  // The cost, above the code.
      LANE_UNROLL for (int j = 0; j < Each; ++j) {
        const Halves steps = above + code[j] - min2(above, code[j]) * 2;
        const Halves edge =
            i > 0 ? min2(steps * slope, cap) : of_candidate(whole_.frontier_costs[kForward][0], j);
        const Halves total = add_sat(place(i, j).load(beliefs), edge).halves;
        best = min2(best, select(exists(j), total << 8 | code[j], ~0U));
      }
      across_parts(
          [&](const auto& other, Mask<4> /*is_lower*/) { best = min2(best, other(best)); });
      above = best & 255 * kBoth;
      store_pairs(codes + i * kLanes, chain_, first_ == 0, above);
    }
  }

 private:
  using Halves = Vec<uint32_t>;
  static constexpr uint32_t kBoth = CostPairs::kBoth;

  LANE_FN Mask<4> exists(int j) const { return first_ + j < whole_.count; }
  LANE_FN Place place(ptrdiff_t position, int j) const {
    return {position * whole_.pitch, (first_ + j) * Volume::kLabelPitch + chain_, exists(j)};
  }
  /// From a row with a byte for each chain, and from such a row for each candidate.
  LANE_FN Halves of_chains(const uint8_t* row) const {
    return load_pairs(row, chain_, chain_ == chain_);
  }
  LANE_FN Halves of_candidate(const uint8_t* rows, int j) const {
    return load_pairs(rows, (first_ + j) * kLanes + chain_, exists(j));
  }

  /// Joins the parts of the candidates in twos, fours and eights. f(other, is_lower) gets a
  /// function that gives a value of the other half of the group, and whether that has the lower
  /// labels.
  template <int Distance = kPairsInAWarp, class F>
  static LANE_FN void across_parts(const F& f) {
    f([](Halves v) { return swap_lanes<Distance>(v); }, (Vec<int32_t>::index() & Distance) != 0);
    if constexpr (2 * Distance < kLanes) across_parts<2 * Distance>(f);
  }

  // The lower envelope of cones of the ramp's slope. A lane scans its own candidates both ways. The
  // other lanes' cones are compared where they meet a label beyond all, above or below.
  static LANE_FN Array<Halves, Each> messages(Array<Halves, Each> costs,
                                              const Array<Halves, Each>& distance, Halves cap) {
    constexpr int kLast = Each - 1;
    constexpr uint32_t kTop = kMaxCandidates * 255 * kBoth;
    Halves least = costs[0];
    LANE_UNROLL for (int j = 1; j < Each; ++j) {
      least = min2(least, costs[j]);
      costs[j] = add_min2(costs[j - 1], distance[j] - distance[j - 1], costs[j]);
    }
    Halves at_top = costs[kLast] + (kTop - distance[kLast]);
    LANE_UNROLL for (int j = kLast; j > 0; --j) {
      costs[j - 1] = add_min2(costs[j], distance[j] - distance[j - 1], costs[j - 1]);
    }
    Halves at_bottom = costs[0] + distance[0];

    Halves from_below = kTop + 255 * kBoth;
    Halves from_above = kTop + 255 * kBoth;
    across_parts([&](const auto& other, Mask<4> is_lower) {
      const Halves top = other(at_top);
      const Halves bottom = other(at_bottom);
      from_below = select(is_lower, min2(from_below, top), from_below);
      from_above = select(is_lower, from_above, min2(from_above, bottom));
      at_top = min2(at_top, top);
      at_bottom = min2(at_bottom, bottom);
      least = min2(least, other(least));
    });
    from_below -= kTop - distance[0];
    from_above -= distance[kLast];
    LANE_UNROLL for (int j = 0; j < Each; ++j) {
      costs[j] = add_min2(from_below, distance[j] - distance[0], costs[j]);
      costs[j] = add_min2(from_above, distance[kLast] - distance[j], costs[j]);
      costs[j] = min2(costs[j] - least, cap);
    }
    return costs;
  }

  Passes whole_;
  Vec<int32_t> chain_;  ///< The first of the two.
  Vec<int32_t> first_;  ///< Candidate.
};

}  // namespace cellular::LANE_LAYER

#endif
