#pragma once

#include "stack/windows-inl.h"

namespace cellular::LANE_LAYER {

/// As `gated`, for the keys of floats.
template <int N>
LANE_FN Vec<uint32_t, N> gated_floats(const GateLimits& gate, Vec<uint32_t, N> input,
                                      Vec<uint32_t, N> filtered) {
  const auto finite = [](Vec<uint32_t, N> keys) {
    return values_of<float>(clamp(keys, kLowestFiniteKey, kHighestFiniteKey));
  };
  const auto keeps = (abs(finite(input) - finite(filtered)) <= gate.float_within) |
                     (input - gate.first_kept < gate.kept);
  return select(keeps, input, filtered);
}

template <class T, int N>
LANE_FN void store_gated(const StagePass<T>& pass, int x, int y, Vec<KeyOf<T>, N> filtered) {
  const int count = min(N, pass.to.width - x);
  const auto input = keys_of(load<N>(pass.from.row(y) + x, count));
  if constexpr (std::is_same_v<T, float>) {
    store(pass.to.row(y) + x, values_of<T>(gated_floats(pass.gate, input, filtered)), count);
  } else {
    store(pass.to.row(y) + x, gated(pass.gate, input, filtered), count);
  }
}

using Patterns = Strip<uint16_t>::Of<uint32_t>;

/// Element b has, as bit i, bit b of `byte_of(i)`.
template <class T, class ByteOf>
LANE_FN Array<Patterns, 8> bit_planes(const StagePass<T>& pass, const ByteOf& byte_of) {
  // Byte j of word k takes sample 8j + k, so that transposing each 8 by 8 bits gives the planes.
  Array<Patterns, 8> words;
  LANE_UNROLL for (int k = 0; k < 8; ++k) words[k] = 0;
  LANE_UNROLL for (int i = 0; i < StagePass<T>::kMaxSamples; ++i) {
    if (i >= pass.sample_count) break;
    words[i % 8] |= byte_of(pass.samples[i]) << (i / 8 * 8);
  }
  LANE_UNROLL for (int round = 0; round < 3; ++round) {
    const int distance = 1 << round;
    const uint32_t low_bits = 0xFFFFFFFFU / ((1U << distance) + 1);
    LANE_UNROLL for (int k = 0; k < 8; ++k) {
      if ((k & distance) != 0) continue;
      const Patterns differ = ((words[k] >> distance) ^ words[k + distance]) & low_bits;
      words[k + distance] ^= differ;
      words[k] ^= differ << distance;
    }
  }
  return words;
}

/// The bit planes of the byte at bit `shift` of each sample of the strip's windows.
template <class T>
LANE_FN Array<Patterns, 8> window_planes(const StagePass<T>& pass, Strip<uint16_t> at, int shift) {
  constexpr int kWidth = Strip<uint16_t>::kWidth;
  const auto byte_of = [&](Vec<T, kWidth> v) {
    const Patterns wide = convert<uint32_t>(keys_of(v));
    return sizeof(T) == 1 ? wide : (wide >> shift) & 0xFF;
  };
  const bool is_inside = at.x >= pass.reach_x &&
                         at.x + kWidth + pass.reach_x + kOverhang <= pass.from.width &&
                         at.y >= pass.reach_y && at.y + pass.reach_y < pass.from.height;
  if (is_inside) {
    const ptrdiff_t centre = at.y * pass.from.pitch + at.x;
    return bit_planes(
        pass, [&](const auto& s) { return byte_of(load<kWidth>(s.frame + (centre + s.offset))); });
  }
  return bit_planes(
      pass, [&](const auto& s) { return byte_of(load_sample<kWidth>(pass, s, at.x, at.y)); });
}

// The output is the highest level at which the thresholded window is in the table. The samples that
// reach the next level to try are those that exceed the bits found so far, and those that match
// them and have the next bit set.
template <class T>
LANE_FN void run(const SearchTable<T>& k, Strip<uint16_t> at) {
  Patterns exceeding = 0;
  Patterns reaching = ~0U;
  Patterns level = 0;
  for (int shift = 8 * (sizeof(T) - 1); shift >= 0; shift -= 8) {
#ifdef LANES_WARP
    // Samples are read again for each byte. nvcc would otherwise keep them all, and spill.
    asm volatile("" ::: "memory");
#endif
    const Array<Patterns, 8> planes = window_planes(k.pass, at, shift);
    LANE_UNROLL for (int bit = 7; bit >= 0; --bit) {
      const Patterns pattern = exceeding | (reaching & planes[bit]);
      const auto is_set = gather_bits(k.table, pattern);
      reaching = select(is_set, pattern, reaching);
      exceeding = select(is_set, exceeding, pattern);
      level = select(is_set, level + (1U << (shift + bit)), level);
    }
  }
  store_gated(k.pass, at.x, at.y, convert<KeyOf<T>>(level));
}
CELLULAR_KERNEL(SearchTable<uint8_t>);
CELLULAR_KERNEL(SearchTable<uint16_t>);
CELLULAR_KERNEL(SearchTable<float>);

template <class T>
LANE_FN void run(const InterpretProgram<T>& k, Team team,
                 typename InterpretProgram<T>::Scratch& scratch) {
  constexpr int kWidth = InterpretProgram<T>::kWidth;
  const StagePass<T>& pass = k.pass;
  const int left = team.x * kWidth;
  const int used = min(kWidth, pass.to.width - left);
  team.warps(1, [&](int /*warp*/) {
    for (int x = 0; x < used; x += kLanes) {
      store(&scratch.slots[ProgramStep::kBlack][x], Vec<KeyOf<T>>(0));
      store(&scratch.slots[ProgramStep::kWhite][x], Vec<KeyOf<T>>(kHighest<KeyOf<T>>));
    }
    for (int i = 0; i < pass.sample_count; ++i) {
      for (int x = 0; x < used; x += kLanes) {
        store(&scratch.samples[i][x],
              keys_of(load_sample<kLanes>(pass, pass.samples[i], left + x, team.y)));
      }
    }
    ProgramStep step{};
    for (int i = 0; i < k.step_count; ++i) {
      step = get(k.steps + i);
      for (int x = 0; x < used; x += kLanes) {
        store(&scratch.slots[step.result][x],
              clamp(load(&scratch.samples[step.sample][x]), load(&scratch.slots[step.low][x]),
                    load(&scratch.slots[step.high][x])));
      }
    }
    for (int x = 0; x < used; x += kLanes) {
      store_gated(pass, left + x, team.y, load(&scratch.slots[step.result][x]));
    }
  });
}
CELLULAR_KERNEL(InterpretProgram<uint8_t>);
CELLULAR_KERNEL(InterpretProgram<uint16_t>);
CELLULAR_KERNEL(InterpretProgram<float>);

template <int Channels = 1, class T, class Wider>
LANE_FN void run(const SplitChannels<T, Wider>& k, Strip<Wider> at) {
  if (k.channels == Channels) {
    const auto values = load_interleaved<Channels, Strip<Wider>::kWidth>(
        k.from.row(at.y) + at.x * Channels, at.count);
    LANE_UNROLL for (int c = 0; c < Channels; ++c) {
      if (k.to[c]) at.store(k.to[c], convert<Wider>(values[c]));
    }
  } else if constexpr (Channels < 4) {
    run<Channels + 1>(k, at);
  }
}
CELLULAR_KERNEL(SplitChannels<uint8_t>);
CELLULAR_KERNEL(SplitChannels<uint16_t>);
CELLULAR_KERNEL(SplitChannels<float>);
CELLULAR_KERNEL(SplitChannels<uint8_t, uint16_t>);

template <int Channels = 1, class T>
LANE_FN void run(const MergeChannels<T>& k, Strip<T> at) {
  if (k.channels == Channels) {
    Array<Vec<T, Strip<T>::kWidth>, Channels> values;
    LANE_UNROLL for (int c = 0; c < Channels; ++c) values[c] = at.load_exact(k.from[c]);
    store_interleaved(k.to.row(at.y) + at.x * Channels, values, at.count);
  } else if constexpr (Channels < 4) {
    run<Channels + 1>(k, at);
  }
}
CELLULAR_KERNEL(MergeChannels<uint8_t>);
CELLULAR_KERNEL(MergeChannels<uint16_t>);
CELLULAR_KERNEL(MergeChannels<float>);

using PairBytes = Array<Strip<uint8_t>::Of<uint8_t>, 4>;

/// Turns YUYV into UYVY, and back.
LANE_FN PairBytes swap_luma_and_chroma(const PairBytes& bytes) {
  return {bytes[1], bytes[0], bytes[3], bytes[2]};
}

LANE_FN void run(const SplitPairs& k, Strip<uint8_t> at) {
  const PairBytes bytes = load_interleaved<4, at.kWidth>(k.from.row(at.y) + 4 * at.x, at.count);
  const PairBytes yuyv = k.luma_first ? bytes : swap_luma_and_chroma(bytes);
  store_interleaved(k.to[0].row(at.y) + 2 * at.x,
                    Array<Strip<uint8_t>::Of<uint8_t>, 2>{yuyv[0], yuyv[2]}, at.count);
  at.store(k.to[1], yuyv[1]);
  at.store(k.to[2], yuyv[3]);
}
CELLULAR_KERNEL(SplitPairs);

LANE_FN void run(const MergePairs& k, Strip<uint8_t> at) {
  const auto luma = load_interleaved<2, at.kWidth>(k.from[0].row(at.y) + 2 * at.x, at.count);
  const auto is_whole = lanes_between<uint8_t, at.kWidth>(0, k.from[0].width / 2 - at.x);
  const PairBytes yuyv{luma[0], at.load(k.from[1]), select(is_whole, luma[1], luma[0]),
                       at.load(k.from[2])};
  store_interleaved(k.to.row(at.y) + 4 * at.x, k.luma_first ? yuyv : swap_luma_and_chroma(yuyv),
                    at.count);
}
CELLULAR_KERNEL(MergePairs);

}  // namespace cellular::LANE_LAYER
