// Min-sum inference along the rows or the columns of one cell, in saturating bytes. This is a CPU's
// form, in which each lane follows one of them as a chain. packed_passes-inl.h has a GPU's.
#pragma once

#include "dls/cell_search.h"
#include "runtime/lanes/lanes.h"

namespace cellular::LANE_LAYER {

using Costs = Vec<uint8_t>;

/// A vector for each position along the chains and each candidate.
struct Volume {
  uint8_t* bytes;
  int pitch;  ///< From one position to the next.

#ifdef LANES_OF_A_GPU
  /// The excess puts the candidates that a warp reads at once into different banks.
  static constexpr int kLabelPitch = kLanes * kLanes + 8;

  static LANE_FN Volume of(int index, int count, const Team& team, CellScratch& scratch) {
    const int size = count * kLabelPitch;
    const bool fits = (index + 1) * size <= CellScratch::kVolumeBytes + team.spare_bytes;
    return {(fits ? scratch.volumes : static_cast<uint8_t*>(team.arena)) + index * size, kLanes};
  }
#else
  static constexpr int kLabelPitch = kLanes;

  static LANE_FN Volume of(int index, int count, const Team& team, CellScratch& /*scratch*/) {
    const int pitch = (count | 1) * kLanes;  // Odd, to spread the positions over the cache.
    return {static_cast<uint8_t*>(team.arena) + index * pitch * kLanes, pitch};
  }
#endif

  LANE_FN uint8_t* at(int position, int candidate = 0) const {
    return bytes + (position * pitch + candidate * kLabelPitch);
  }
};

enum : int { kForward, kBackward };

/// What a pass reads for a position and a candidate.
template <class Value>
struct PassInputs {
  Value unary;
  Value data = 0;
  Value opposite = 0;  ///< The message the other way.
};

struct Passes {
  using Value = Costs;

  /// A position and a candidate, in any volume.
  struct Place {
    ptrdiff_t offset;

    LANE_FN Costs load(const uint8_t* volume) const { return LANE_LAYER::load(volume + offset); }
    LANE_FN void store(uint8_t* volume, Costs v) const { LANE_LAYER::store(volume + offset, v); }
  };

  const Chains& chains;
  const FrontierCosts& frontier_costs;
  const Candidates& candidates;
  int count;
  int pitch;  ///< The volumes'.

  /// Sends a message along each chain. `fetch(place)` reads the PassInputs, and `believe(place,
  /// inputs, message)` adds the message that arrives there to them.
  template <class Fetch, class Believe>
  LANE_FN void send(int way, const Fetch& fetch, const Believe& believe) const {
    const int step = way == kForward ? 1 : -1;
    Array<Costs, kMaxCandidates> carried;
    for (int k = 0; k < count; ++k) carried[k] = load(frontier_costs[way][k]);
    for (int i = way == kForward ? 0 : kLanes - 1; i >= 0 && i < kLanes; i += step) {
      const ptrdiff_t first = i * pitch;
      const Costs cap = load(chains.caps[i + 1 - way]);

      // The lower envelope of cones of the ramp's slope: one scan up the labels, and one down.
      Costs least = 255;
      Costs envelope = 255;
      for (int k = 0; k < count; ++k) {
        const Place place{first + k * Volume::kLabelPitch};
        const Costs belief = believe(place, fetch(place), carried[k]);
        least = min(least, belief);
        carried[k] = envelope = min(belief, add_sat(envelope, load(candidates.gap[k])));
      }
      for (int k = count - 1; k >= 0; --k) {
        envelope = min(carried[k], add_sat(envelope, load(candidates.gap[k + 1])));
        carried[k] = min(envelope - least, cap);
      }
    }
  }

  /// Goes forward through the beliefs that a backward pass has left, and stores the code of the
  /// best label at each position. Ties go to the lower label.
  LANE_FN void choose(const CellSearch& search, const uint8_t* beliefs, uint8_t* codes) const {
    const ByteTable ramp = search.ramp;
    Costs above = 0;
    for (int i = 0; i < kLanes; ++i) {
      const Costs cap = load(chains.caps[i]);
      const uint8_t* const first = beliefs + i * pitch;
      Costs best = 255;
      Costs choice = 0;
      for (int k = 0; k < count; ++k) {
        const Costs code = load(candidates.code[k]);
        const Costs edge =
            i > 0 ? min(lookup(ramp, apart(above, code)), cap) : load(frontier_costs[kForward][k]);
        const Costs lower = min(best, add_sat(load(first + k * Volume::kLabelPitch), edge));
        choice = select(lower == best, choice, code);
        best = lower;
      }
      store(codes + i * kLanes, above = choice);
    }
  }
};

}  // namespace cellular::LANE_LAYER
