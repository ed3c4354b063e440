// Offers are minima and sums are integers, so the result does not depend on how the work is shared.
#pragma once

#include "runtime/lanes/lanes.h"
#include "superpixels/merging.h"

namespace cellular::LANE_LAYER {

class Merging {
 public:
  LANE_FN Merging(const MergePieces& k, const Team& team, MergePieces::Scratch& scratch)
      : k_(k), team_(team), scratch_(scratch), size_(get(k.size)) {}

  LANE_FN void run() {
    // Each round merges half of the excess, which keeps close to the best order, until the excess
    // is the count over this. The order of the last few hardly matters.
    constexpr int kLastStepDivisor = 32;
    const auto count = static_cast<int>(k_.count);
    start();
    for (int excess = size_.pieces - count; excess > 0;) {
      collect_offers();
      const int wanted = excess <= count / kLastStepDivisor ? excess : ceil_div(excess, 2);
      const int taken = min(wanted, get(&scratch_.offers));
      take_offers(highest_of_cheapest(taken));
      excess -= taken;
    }
    number_regions();
  }

 private:
  using Sums = MergePieces::Sums;
  using Node = MergePieces::Node;
  enum : int {
    kArea,
    kMass,
    kX,
    kY,
    kColour,
    kSquares = kColour + kChannels,
    kSums = kSquares + kChannels
  };
  static constexpr uint64_t kNoOffer = ~uint64_t{0};
#ifdef LANES_OF_A_GPU
  static constexpr int kMostShares = MergePieces::Scratch::kMostShares;
#else
  static constexpr int kMostShares = 1;
#endif

  // Floats that are not negative sort as their bits do.
  static LANE_FN uint64_t key_of(float value, uint32_t tie_break) {
    uint32_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return uint64_t{bits} << 32 | tie_break;
  }

  // Ties that went by raster order would merge all of a flat area's top rows, and none below.
  static LANE_FN uint32_t shuffled(int piece) { return static_cast<uint32_t>(piece) * 0x9E3779B1U; }

  static LANE_FN Moments moments_of(const Sums& sums) {
    const auto whole = [&](int i) { return static_cast<float>(sums[i]); };
    Moments moments{whole(kArea), whole(kMass), whole(kX), whole(kY)};
    LANE_UNROLL for (int c = 0; c < kChannels; ++c) {
      moments.colour[c] = whole(kColour + c);
      moments.squares[c] = whole(kSquares + c);
    }
    return moments;
  }

  static LANE_FN void add(Sums* to, const Sums& sums) {
    LANE_UNROLL for (int i = 0; i < kSums; ++i) team_add(&(*to)[i], sums[i]);
  }

  /// Where a share of `count` things starts.
  LANE_FN int start_of(int share, int count) const {
    return min(share * ceil_div(count, shares_), count);
  }

  /// Calls f for each piece in a share's list, which has `lengths[share]` of them.
  template <class F>
  LANE_FN void for_listed(int share, const int32_t* lists, const int32_t* lengths,
                          const F& f) const {
    const int32_t* const list = lists + start_of(share, size_.pieces);
    for (int i = 0, length = get(lengths + share); i < length; ++i) f(get(list + i));
  }

  template <class F>
  LANE_FN void for_roots(int share, const F& f) const {
    for_listed(share, k_.roots, scratch_.roots, f);
  }

  LANE_FN int root_of(int piece) const {
    // A loop that seldom runs is seldom mispredicted.
    piece = get(k_.parents + get(k_.parents + get(k_.parents + piece)));
    for (int parent = 0; (parent = get(k_.parents + piece)) != piece;) piece = parent;
    return piece;
  }

  LANE_FN void start() {
    team_.items(1, [&](int /*only*/) { put(&scratch_.total, {}); });
    team_.items(shares_, [&](int share) {
      const int first = start_of(share, size_.pieces);
      const int end = start_of(share + 1, size_.pieces);
      Sums total{};
      for (int piece = first; piece < end; ++piece) {
        const PixelTally tally = get(k_.tallies + piece);
        const auto low = [](uint64_t word) { return static_cast<int64_t>(word & UINT32_MAX); };
        Sums sums{{low(tally.area_and_mass), low(tally.area_and_mass >> 32),
                   static_cast<int64_t>(tally.x), static_cast<int64_t>(tally.y)}};
        LANE_UNROLL for (int c = 0; c < kChannels; ++c) {
          sums[kColour + c] = low(tally.colour_and_squares[c]);
          sums[kSquares + c] = low(tally.colour_and_squares[c] >> 32);
        }
        LANE_UNROLL for (int i = 0; i < kSums; ++i) total[i] += sums[i];
        put(k_.sums + piece, sums);
        put(k_.parents + piece, piece);
        put(k_.roots + piece, piece);
      }
      add(&scratch_.total, total);
      put(&scratch_.roots[share], end - first);
      put(&scratch_.contacts[share],
          start_of(share + 1, size_.contacts) - start_of(share, size_.contacts));
    });
    const Moments total = moments_of(get(&scratch_.total));
    mean_weight_ = total.mass / total.area;
    space_weight_ = k_.rule.space_cost * static_cast<float>(k_.count) / total.area;
    team_.items(shares_, [&](int share) {
      if (share == 0) put(k_.result.total, total);
      for_roots(share, [&](int root) {
        place(root);
        put(k_.offers + root, kNoOffer);
      });
    });
  }

  // Ward's own size is the mass. A higher power evens out the masses, which is also more accurate.
  LANE_FN void place(int root) const {
    const Sums whole = get(k_.sums + root);
    const Moments sums = moments_of(whole);
    const float each = 1 / sums.area;
    put(k_.nodes + root,
        {{{sums.colour[0] * each, sums.colour[1] * each, sums.colour[2] * each}},
         1 / (sums.mass * square_root(sums.mass) * (k_.rule.is_strict != 0 ? sums.mass : 1)),
         sums.x * each,
         sums.y * each,
         square_root(sums.mass * each / mean_weight_),
         static_cast<int32_t>(whole[kArea])});
  }

  // Moves a share's contacts to the roots, and drops those within a region. A CPU, which has them
  // all, also drops the repeats that a small cache catches.
  LANE_FN int renew_contacts(Contact* contacts, int count) const {
    constexpr int kSlots = kMostShares == 1 ? 2048 : 1;
    Array<uint64_t, kSlots> seen{};
    int kept = 0;
    for (int i = 0; i < count; ++i) {
      const Contact old = get(contacts + i);
      const int a = get(k_.parents + old.first);
      const int b = get(k_.parents + old.second);
      const Contact contact{min(a, b), max(a, b)};
      const uint64_t pair =
          static_cast<uint64_t>(contact.first) << 32 | static_cast<uint32_t>(contact.second);
      uint64_t& slot =
          seen[static_cast<int>((contact.first * size_t{8} + contact.second) % kSlots)];
      put(contacts + kept, contact);
      kept += static_cast<int>(a != b) & static_cast<int>(slot != pair);
      slot = pair;
    }
    return kept;
  }

  LANE_FN void make_offer(int first, int second) const {
    // For the parts of one of the last frame's superpixels, as a share of the usual. Less keeps
    // more labels, and is slower to give a new object its own.
    constexpr float kCostOfRejoining = 0.008F;
    // Less would leave the superpixels where a density no longer wants them.
    constexpr float kStrictCostOfRejoining = 0.3F;

    const auto squared = [](float value) { return value * value; };
    const Node a = get(k_.nodes + first);
    const Node b = get(k_.nodes + second);
    const float colour = squared(a.colour[0] - b.colour[0]) + squared(a.colour[1] - b.colour[1]) +
                         squared(a.colour[2] - b.colour[2]);
    const float space = squared(a.x - b.x) + squared(a.y - b.y);
    // Space is measured in the spacing that the density asks for here. Colour counts for more where
    // that is close, or texture elsewhere would outbid the density.
    const float closeness = (a.closeness + b.closeness) / 2;
    float distance = (colour + space * space_weight_ * closeness) * closeness;
    if (const uint32_t* const past = k_.rule.past_labels;
        past != nullptr && FindPastLabels::label_in(get(past + first) ^ get(past + second)) == 0) {
      distance *= k_.rule.is_strict != 0 ? kStrictCostOfRejoining : kCostOfRejoining;
    }
    const bool is_smaller =
        key_of(a.inverse_size, shuffled(first)) > key_of(b.inverse_size, shuffled(second));
    const int smaller = is_smaller ? first : second;
    team_min(k_.offers + smaller,
             key_of(distance / (a.inverse_size + b.inverse_size), first ^ second ^ smaller));
  }

  LANE_FN void collect_offers() const {
    team_.items(shares_, [&](int share) {
      Contact* const contacts = k_.contacts + start_of(share, size_.contacts);
      const int count = renew_contacts(contacts, get(&scratch_.contacts[share]));
      put(&scratch_.contacts[share], count);
      if (share == 0) put(&scratch_.offers, 0);
      for (int i = 0; i < count; ++i) {
        const Contact contact = get(contacts + i);
        make_offer(contact.first, contact.second);
      }
    });
    team_.items(shares_, [&](int share) {
      int offers = 0;
      for_roots(share, [&](int root) {
        const uint64_t offer = get(k_.offers + root);
        offers += static_cast<int>(offer != kNoOffer);
        if (k_.rule.smallest_first == 0 || offer == kNoOffer) return;
        const auto mass = static_cast<float>(get(&k_.sums[root][kMass]));
        put(k_.offers + root, key_of(mass, static_cast<uint32_t>(offer)));
      });
      team_add(&scratch_.offers, offers);
    });
  }

  /// What orders the regions' offers. No two are equal.
  LANE_FN uint64_t rank_of(int root) const {
    return get(k_.offers + root) >> 32 << 32 | shuffled(root);
  }

  /// A rank that just `count` regions do not exceed, found a byte at a time.
  LANE_FN uint64_t highest_of_cheapest(int count) const {
    constexpr int kGroups = MergePieces::Scratch::kGroups;
    uint64_t known = 0;
    for (int shift = 56;; shift -= 8) {
      team_.items(kGroups * kGroups, [&](int i) { put(&scratch_.bins[i], 0); });
      team_.items(shares_, [&](int share) {
        for_roots(share, [&](int root) {
          const uint64_t bytes = rank_of(root) >> shift;
          team_add(&scratch_.bins[bytes & 0xFF], static_cast<int>(bytes >> 8 == known));
        });
      });
      team_.items(kGroups, [&](int i) {
        put(&scratch_.groups[i], sum(load<kGroups>(&scratch_.bins[i * kGroups])));
      });
      const auto skip = [&](const int32_t* counts) {
        int i = 0;
        for (; get(counts + i) < count; ++i) count -= get(counts + i);
        return i;
      };
      const int first = skip(scratch_.groups) * kGroups;
      const int bin = first + skip(&scratch_.bins[first]);
      known = known << 8 | static_cast<uint64_t>(bin);
      if (get(&scratch_.bins[bin]) == count) return ((known + 1) << shift) - 1;
    }
  }

  // Offers point from smaller to larger, so they form a forest, and each one taken is one merge.
  LANE_FN void take_offers(uint64_t highest_rank) const {
    team_.items(shares_, [&](int share) {
      const int first = start_of(share, size_.pieces);
      int staying = 0;
      int leaving = 0;
      for_roots(share, [&](int root) {
        const auto stays = static_cast<int>(rank_of(root) > highest_rank);
        put(k_.roots + first + staying, root);
        put(k_.merged + first + leaving, root);
        staying += stays;
        leaving += 1 - stays;
      });
      put(&scratch_.roots[share], staying);
      put(&scratch_.merged[share], leaving);
      point_at_offers(share);
    });
    team_.items(shares_, [&](int share) {
      for_listed(share, k_.merged, scratch_.merged, [&](int piece) {
        const int root = root_of(piece);
        put(k_.offers + piece, root);
        add(k_.sums + root, get(k_.sums + piece));
      });
    });
    team_.items(shares_, [&](int share) {
      point_at_offers(share);
      // The roots that have grown are listed first, since a CPU could not foresee a branch on that.
      int32_t* const grown = k_.merged + start_of(share, size_.pieces);
      int count = 0;
      for_roots(share, [&](int root) {
        put(grown + count, root);
        count += static_cast<int>(get(&k_.nodes[root].area) != get(&k_.sums[root][kArea]));
        put(k_.offers + root, kNoOffer);
      });
      for (int i = 0; i < count; ++i) place(get(grown + i));
    });
  }

  LANE_FN void point_at_offers(int share) const {
    for_listed(share, k_.merged, scratch_.merged, [&](int piece) {
      put(k_.parents + piece, static_cast<int32_t>(get(k_.offers + piece)));
    });
  }

  LANE_FN void number_regions() const {
    int32_t* const labels = k_.result.label_of_piece;
    team_.items(shares_, [&](int i) { put(&scratch_.merged[i], get(&scratch_.roots[i])); });
    exclusive_scan(team_, scratch_.scan, scratch_.merged, shares_);
    team_.items(shares_, [&](int share) {
      int label = get(&scratch_.merged[share]);
      for_roots(share, [&](int root) {
        put(k_.result.regions + label, moments_of(get(k_.sums + root)));
        put(k_.merged + root, label++);
      });
    });
    team_.items(size_.pieces, [&](int i) { put(labels + i, get(k_.merged + root_of(i))); });
  }

  const MergePieces& k_;
  const Team& team_;
  MergePieces::Scratch& scratch_;
  GraphSize size_;
  int shares_ = min(size_.pieces, kMostShares);
  float mean_weight_ = 0;
  float space_weight_ = 0;
};

LANE_FN void run(const MergePieces& k, Team team, MergePieces::Scratch& scratch) {
  Merging(k, team, scratch).run();
}
CELLULAR_KERNEL(MergePieces);

LANE_FN void run(const FitRegions& k, Item at) {
  const Moments total = get(k.merged.total);
  put(k.centres + at.x, fit_centre(get(k.merged.regions + at.x), total.mass / total.area, k.prior));
}
CELLULAR_KERNEL(FitRegions);

}  // namespace cellular::LANE_LAYER
