// The lane layer: what a kernel file includes. vec.h has the operations within a lane, and shapes.h
// has Strip, Item and Team. Control flow must be the same in all lanes, and they exchange values
// only through these operations, which each layer defines:
//
//   convert<To>(v)            Widens, or narrows with saturation. Floats truncate, and must fit
//                             an int32_t. Signed types widen to signed types only.
//   get(p), put(p, value)     One scalar. Use them, not *p, so that the checked executor sees it.
//   load_interleaved<C, N>(p) Lane i of vector c is p[i * C + c], for C up to 4.
//   store_interleaved(p, vs)  The reverse.
//   load_groups_doubled<C, N>(p) Lane i of vector c is p[i / 2 * C + c].
//   store_split(even, odd, v) Lane i goes to even[i / 2] or odd[i / 2].
//   fill<N>(p, value, count)  Up to kLanes copies, by a strip of N lanes.
//   gather(p, index)          Lane i is p[index[i]]; four bytes.
//   gather4(p, offset)        Lane i is the four bytes at p + offset[i], at any alignment. It may
//                             touch four more on either side.
//   lookup(table, index)      Lane i is table[min(index[i], 15)].
//   extract(v, lane)          One lane, as a scalar.
//   swap_lanes<D>(v)          Lane i is v's lane i ^ D, for a power of two D; four or eight bytes.
//   sum(v), lowest(v)         Over the lanes; integers, and for `lowest` not bytes.
//   bits(mask)                Bit i is lane i.
//   transpose(from, to, pitch) A square of kLanes bytes a side, with rows aligned to 8. Other
//                             lanes read what a lane wrote, so `from` needs a sync first.
//   sync_lanes()              Lets lanes read what other lanes have stored.
//
// Where a load or a store takes a `count`, lanes from there on touch no memory, and load 0.
// A load with no `count` may touch kOverhang bytes more on either side.
#pragma once

#ifdef LANES_HIGHWAY
#include "runtime/lanes/highway_exchange.h"
#else
#include "runtime/lanes/scalar_exchange.h"
#endif

namespace cellular::LANE_LAYER {

inline constexpr int kOverhang = 3;

template <int N = kLanes, class T, class... Count>
LANE_FN Vec<T, N> load(const T* from, Count... count) {
  return load_interleaved<1, N>(from, count...)[0];
}

/// Lane i is from[i / 2].
template <int N = kLanes, class T, class... Count>
LANE_FN Vec<T, N> load_doubled(const T* from, Count... count) {
  return load_groups_doubled<1, N>(from, count...)[0];
}

template <class T, int N>
LANE_FN void store(T* to, Vec<T, N> v, int count = N) {
  store_interleaved(to, Array<Vec<T, N>, 1>{v}, count);
}

#ifdef LANES_HIGHWAY
namespace detail {
template <class T>
[[gnu::noinline]] void replicate(T* to, int count, const T* row, int first, int width) {
  for (int i = 0; i < count; ++i) to[i] = row[clamp(first + i, 0, width - 1)];
}
}  // namespace detail
#endif

/// Lane i is row[first + i], or the nearer end of the row if that is outside its `width` elements.
template <int N = kLanes, class T>
LANE_FN Vec<T, N> load_replicated(const T* row, int first, int width) {
#ifdef LANES_HIGHWAY
  if (first >= 0 && first + N <= width) return load<N>(row + first);
  detail::Spill<T, N> spill;
  detail::replicate(spill.lanes, N, row, first, width);
  return load<N>(spill.lanes);
#else
  if (kIsPrivate<N> && first >= kOverhang && first + N + kOverhang <= width) {
    return load<N>(row + first);
  }
  Vec<T, N> v;
  LANE_FOR_PARTS(i, v) {
    const int lane = lane_of<N>(i);
    v.part[i] = detail::read<N>(row + clamp(first + lane, 0, width - 1), lane);
  }
  return v;
#endif
}

/// Lane i is bit index[i] of an array, counted from the lowest bit of the first word.
template <int N>
LANE_FN Mask<4, N> gather_bits(const uint32_t* words, Vec<uint32_t, N> index) {
  Vec<uint32_t, N> word = gather(words, as<int32_t>(index >> 5));
  const Vec<uint32_t, N> to_sign = ~index & 31;
  LANE_FOR_PARTS(i, word) word.part[i] = word.part[i] << to_sign.part[i];
  return as<int32_t>(word) < 0;
}

template <int Bytes, int N>
LANE_FN bool any(Mask<Bytes, N> mask) {
  return bits(mask) != 0;
}

/// The lanes from `first` up to `end`, which may both be out of range.
template <class T, int N = kLanes>
LANE_FN Mask<sizeof(T), N> lanes_between(int first, int end) {
  using Index = Vec<Unsigned<sizeof(T)>, N>;
  first = clamp(first, 0, N);
  return Index::index() - first < clamp(end, first, N) - first;
}

template <class V>
LANE_FN V median_of_three(V a, V b, V c) {
  return max(min(a, b), min(max(a, b), c));
}

/// For scalars and for vectors.
template <class V>
LANE_FN V median_of_nine(const Array<V, 9>& v) {
  const auto low = [&](int i) { return min(min(v[i], v[i + 1]), v[i + 2]); };
  const auto middle = [&](int i) { return median_of_three(v[i], v[i + 1], v[i + 2]); };
  const auto high = [&](int i) { return max(max(v[i], v[i + 1]), v[i + 2]); };
  return median_of_three(max(max(low(0), low(3)), low(6)),
                         median_of_three(middle(0), middle(3), middle(6)),
                         min(min(high(0), high(3)), high(6)));
}

/// The index of the lowest set bit of a value that is not 0.
LANE_FN int first_bit(uint64_t value) {
#ifdef LANES_WARP
  return __ffsll(static_cast<long long>(value)) - 1;
#else
  return __builtin_ctzll(value);
#endif
}

template <class Word, class F>
LANE_FN void for_set_bits(Word word, const F& f) {
  for (; word != 0; word &= word - 1) f(first_bit(word));
}

template <int N>
LANE_FN Vec<uint16_t, N> with_bytes_swapped_if(bool swaps, Vec<uint16_t, N> values) {
  return swaps ? values << 8 | values >> 8 : values;
}

LANE_FN int count_bits(uint64_t value) {
#ifdef LANES_WARP
  return __popcll(value);
#else
  return __builtin_popcountll(value);
#endif
}

/// Tells a CPU that `address`, which need not be valid, will soon be read.
LANE_FN void prefetch([[maybe_unused]] const void* address) {
#ifdef LANES_HIGHWAY
  __builtin_prefetch(address);
#endif
}

}  // namespace cellular::LANE_LAYER

#include "runtime/lanes/atomics.h"
#include "runtime/lanes/shapes.h"
#ifdef LANES_WARP
#include "runtime/lanes/enter_cuda.h"
#else
#include "runtime/lanes/enter_host.h"
#endif
