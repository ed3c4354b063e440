// Random numbers with no state, so that they do not depend on the order in which work is done.
#pragma once

#include "runtime/portable.h"

namespace cellular {

/// The finaliser of SplitMix64: a bijection in which every input bit affects every output bit.
CELLULAR_INLINE constexpr uint64_t scramble(uint64_t z) {
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
  return z ^ (z >> 31);
}

/// 64 random bits for draw number `draw` of a cell in a round.
CELLULAR_INLINE constexpr uint64_t random_bits(uint32_t seed, uint32_t round, uint32_t cell,
                                               uint32_t draw) {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  const uint64_t stream = scramble(((uint64_t{seed} << 32) | round) + kGoldenRatio);
  return scramble(stream + ((uint64_t{cell} << 32) | draw) * kGoldenRatio);
}

}  // namespace cellular
