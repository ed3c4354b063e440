#pragma once

#include "runtime/lane_probes.h"
#include "runtime/lanes/lanes.h"

namespace cellular::LANE_LAYER {

template <class T>
LANE_FN void run(const ArithmeticProbe<T>& k, Strip<T> at) {
  const T* const row = k.in.row(at.y);
  const auto a = at.load_exact(k.in);
  const auto b = at.load_exact(k.in.layer(1));
  int line = 0;
#define PROBE(name, applies, operation, definition)              \
  if constexpr (applies) at.store(k.out.layer(line), operation); \
  ++line;
  LANE_ARITHMETIC(PROBE)
#undef PROBE
}
CELLULAR_KERNEL(ArithmeticProbe<uint8_t>);
CELLULAR_KERNEL(ArithmeticProbe<int16_t>);
CELLULAR_KERNEL(ArithmeticProbe<uint16_t>);
CELLULAR_KERNEL(ArithmeticProbe<int32_t>);
CELLULAR_KERNEL(ArithmeticProbe<uint32_t>);
CELLULAR_KERNEL(ArithmeticProbe<float>);

template <int Channels, class T>
LANE_FN void reverse_channels(const InterleavingProbe<T>& k, Strip<T> at) {
  const auto in = load_interleaved<Channels, at.kWidth>(k.in.row(at.y) + at.x * Channels, at.count);
  auto out = in;
  for (int c = 0; c < Channels; ++c) out[c] = in[Channels - 1 - c];
  store_interleaved(k.out.layer(Channels - 2).row(at.y) + at.x * Channels, out, at.count);
}

template <class T>
LANE_FN void run(const InterleavingProbe<T>& k, Strip<T> at) {
  reverse_channels<2>(k, at);
  reverse_channels<3>(k, at);
  reverse_channels<4>(k, at);
  Plane<T> padded = k.out.layer(3);
  padded.width /= 4;
  at.store(padded, at.load(k.in), 5);
}
CELLULAR_KERNEL(InterleavingProbe<uint8_t>);
CELLULAR_KERNEL(InterleavingProbe<uint16_t>);
CELLULAR_KERNEL(InterleavingProbe<float>);

LANE_FN void run(const ExchangeProbe& k, Team team, ExchangeProbe::Scratch& scratch) {
  team.warps(kLanes, [&](int y) {
    const auto row = load(k.in + y * kLanes);
    ExchangeProbe::Scalars& out = k.out->scalars[y];
    put(&out.byte_sum, sum(convert<uint8_t>(row & 255)));
    put(&out.short_sum, sum(convert<int16_t>(row >> 16)));
    put(&out.lowest, lowest(row));
    const auto shorts = convert<int16_t>(row >> 16) + Vec<int16_t>::index();
    put(&out.lowest_short, lowest(shorts));
    put(&out.lowest_unsigned, lowest(as<uint16_t>(shorts)));
    put(&out.extracted, extract(row, y));
    put(&out.pooled, sum(differ4_pooled(row, 0x11223344)));
    const uint64_t odd = bits((row & 1) == 1);
    put(&out.odd, odd);
    put(&out.first_bit, first_bit(odd));
    put(&out.bit_count, any(row != row) ? -1 : count_bits(odd));
    put(&out.between, bits(lanes_between<int16_t>(y - 4, 2 * y - 9)));
    store_split(k.out->halves[y][0], k.out->halves[y][1], convert<float>(row >> 16));
    const auto a = load(k.wide_in + y * kLanes);
    const auto b = load(k.wide_in + (y + 1) * kLanes);
    store(k.out->wide[y], select(a > b, (a + b) >> 1, min(a, 5) - max(b, a >> 40)));
  });
  team.warps(1, [&](int /*only*/) {
    for (int y = 0; y < kLanes; ++y)
      store(scratch.square[y], convert<uint8_t>(load(k.in + y * kLanes) & 255));
    sync_lanes();
    transpose(scratch.square[0], k.out->transposed[0], kLanes);
    const auto wide = load(k.wide_in);
    store(k.out->swapped[0], swap_lanes<1>(wide));
    store(k.out->swapped[1], swap_lanes<2>(wide));
    store(k.out->swapped[2], swap_lanes<4>(wide));
    store(k.out->swapped[3], swap_lanes<8>(wide));
    store(k.out->swapped[4], swap_lanes<16>(wide));
  });
  team.items(kLanes, [&](int y) {
    put(&k.out->scalars[y].private_sum, sum(load<8>(k.in + y * kLanes + 3) >> 8));
    atomic_add(&k.out->atomic_sum, get(k.in + y));
    atomic_min(&k.out->atomic_least, get(k.in + y));
    team_add(&k.out->team_sum, y);
    atomic_or(&k.out->atomic_bits, 3U << y % 5 * 4);
  });
}
CELLULAR_KERNEL(ExchangeProbe);

}  // namespace cellular::LANE_LAYER
