// The scalar lane layers, part 2: conversions, memory, and operations across lanes. lanes.h says
// what each does.
#pragma once

#include "runtime/lanes/layer.h"
#include "runtime/lanes/vec.h"
#include "runtime/plane.h"

namespace cellular::LANE_LAYER {
namespace detail {

template <int N, class T>
LANE_FN T read(const T* from, int lane) {
  checks::read(from, sizeof(T), N == kLanes ? lane : checks::kEveryLane);
  return *from;
}
template <int N, class T>
LANE_FN void write(T* to, T value, int lane) {
  checks::write(to, sizeof(T), N == kLanes ? lane : checks::kEveryLane);
  *to = value;
}

/// A GPU moves 16 bytes at most, from a multiple of their number.
template <size_t Bytes>
inline constexpr size_t kWidestAccess = Bytes % 16 == 0 ? 16 : Bytes & ~(Bytes - 1);

/// Neighbouring values, which are moved in as few accesses as their size and place allow.
template <class T, int Count>
struct alignas(kWidestAccess<Count * sizeof(T)>) Packet {
  T value[Count];

  static LANE_FN bool fits(const T* first) {
    return alignof(Packet) > sizeof(T) && reinterpret_cast<uintptr_t>(first) % alignof(Packet) == 0;
  }

  /// Both move the first `count` values.
  template <int N>
  static LANE_FN Packet read(const T* from, int count, bool is_aligned, int lane) {
    Packet packet{};
    if (is_aligned && count >= Count) {
      for (size_t i = 0; i < Count; i += alignof(Packet) / sizeof(T))
        checks::read(from + i, alignof(Packet), N == kLanes ? lane : checks::kEveryLane);
      packet = *reinterpret_cast<const Packet*>(from);
    } else {
      LANE_UNROLL for (int i = 0; i < Count; ++i) {
        if (i < count) packet.value[i] = detail::read<N>(from + i, lane);
      }
    }
    return packet;
  }

  template <int N>
  LANE_FN void write(T* to, int count, bool is_aligned, int lane) const {
    if (is_aligned && count >= Count) {
      checks::write(to, sizeof *this, N == kLanes ? lane : checks::kEveryLane);
      *reinterpret_cast<Packet*>(to) = *this;
    } else {
      LANE_UNROLL for (int i = 0; i < Count; ++i) {
        if (i < count) detail::write<N>(to + i, value[i], lane);
      }
    }
  }
};

/// The words at `from`, which need not be aligned. It reads the aligned words that they touch.
template <int Count>
LANE_FN Array<uint32_t, Count> read_words(const void* from, int lane) {
  const auto skip = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(from) % 4);
  const auto word = [&](int i) {
    const uint8_t* const first = static_cast<const uint8_t*>(from) - skip + 4 * i;
    checks::read(first, 4, lane);
    uint32_t found;
    __builtin_memcpy(&found, __builtin_assume_aligned(first, 4), 4);
    return found;
  };
  Array<uint32_t, Count> words;
  uint32_t low = word(0);
  LANE_UNROLL for (int i = 0; i < Count; ++i) {
    const uint32_t high = i + 1 < Count || skip != 0 ? word(i + 1) : 0;
#ifdef LANES_WARP
    words[i] = __funnelshift_r(low, high, 8 * skip);
#else
    words[i] = static_cast<uint32_t>((uint64_t{high} << 32 | low) >> (8 * skip));
#endif
    low = high;
  }
  return words;
}

/// Lane i of vector c is from[(i >> Shift) * Channels + c].
template <int Channels, int Shift, int N, class T>
LANE_FN Array<Vec<T, N>, Channels> load_packets(const T* from, int count) {
  Array<Vec<T, N>, Channels> v;
  if constexpr (kIsPrivate<N>) {
    using Run = Packet<T, (N >> Shift) * Channels>;
    // Longer vectors of words are items', whose places differ, so that a warp would go both ways.
    const bool is_aligned = (sizeof(T) < 4 || N == kFit<uint8_t>)&&Run::fits(from);
    const Run run =
        Run::template read<N>(from, ((count + Shift) >> Shift) * Channels, is_aligned, 0);
    LANE_UNROLL for (int i = 0; i < N * Channels; ++i) {
      v[i / N].part[i % N] = run.value[(i % N >> Shift) * Channels + i / N];
    }
  } else {
    using Pixel = Packet<T, Channels>;
    LANE_FOR_PARTS(i, v[0]) {
      const int lane = lane_of<N>(i);
      const bool is_wanted = count >= N || lane >> Shift << Shift < count;
      const Pixel pixel = is_wanted ? Pixel::template read<N>(from + (lane >> Shift) * Channels,
                                                              Channels, Pixel::fits(from), lane)
                                    : Pixel{};
      LANE_UNROLL for (int c = 0; c < Channels; ++c) v[c].part[i] = pixel.value[c];
    }
  }
  return v;
}

/// The same for every lane, where the words at either end may be read whole.
template <int Channels, int Shift, int N, class T>
LANE_FN Array<Vec<T, N>, Channels> load_packets(const T* from) {
  constexpr int kBytes = (N >> Shift) * Channels * sizeof(T);
  if constexpr (kIsPrivate<N> && sizeof(T) < 4 && kBytes % 4 == 0) {
    const auto words = read_words<kBytes / 4>(from, checks::kEveryLane);
    Array<Vec<T, N>, Channels> v;
    LANE_UNROLL for (int i = 0; i < N * Channels; ++i) {
      const int byte = ((i % N >> Shift) * Channels + i / N) * sizeof(T);
      v[i / N].part[i % N] = static_cast<T>(words[byte / 4] >> (byte % 4 * 8));
    }
    return v;
  } else {
    return load_packets<Channels, Shift, N>(from, N);
  }
}

#ifdef LANES_WARP
inline constexpr unsigned kWholeWarp = 0xFFFFFFFF;
#endif

template <class Total, class T, int N, class Combine>
LANE_FN Total reduce(Vec<T, N> v, Combine combine) {
  Total total = v.part[0];
  LANE_FOR_PARTS(i, v) total = i > 0 ? combine(total, v.part[i]) : total;
#ifdef LANES_WARP
  LANE_UNROLL for (int distance = kSpread<N> ? N / 2 : 0; distance > 0; distance /= 2) {
    total = combine(total, __shfl_xor_sync(kWholeWarp, total, distance));
  }
#endif
  return total;
}

}  // namespace detail

template <class To, class T, int N>
LANE_FN Vec<To, N> convert(Vec<T, N> v) {
  Vec<To, N> result;
  if constexpr (sizeof(To) >= sizeof(T)) {
    LANE_FOR_PARTS(i, v) result.part[i] = static_cast<To>(v.part[i]);
  } else if constexpr (std::is_unsigned_v<T>) {
    LANE_FOR_PARTS(i, v) result.part[i] = static_cast<To>(min<T>(v.part[i], kHighest<To>));
  } else {
    LANE_FOR_PARTS(i, v)
    result.part[i] = static_cast<To>(op::saturate<To>(static_cast<int32_t>(v.part[i])));
  }
  return result;
}

template <class T>
LANE_FN T get(const T* from) {
  return detail::read<1>(from, 0);
}
template <class T>
LANE_FN void put(T* to, Like<T> value) {
  detail::write<1>(to, value, 0);
}

template <int Channels, int N = kLanes, class T, class... Count>
LANE_FN Array<Vec<T, N>, Channels> load_interleaved(const T* from, Count... count) {
  return detail::load_packets<Channels, 0, N>(from, count...);
}

template <class T, int N, int Channels>
LANE_FN void store_interleaved(T* to, const Array<Vec<T, N>, Channels>& v, int count = N) {
  if constexpr (kIsPrivate<N>) {
    detail::Packet<T, N * Channels> run;
    LANE_UNROLL for (int i = 0; i < N * Channels; ++i) {
      run.value[i] = v[i % Channels].part[i / Channels];
    }
    run.template write<N>(to, count * Channels, run.fits(to), 0);
  } else {
    LANE_FOR_PARTS(i, v[0]) {
      const int lane = lane_of<N>(i);
      if (count < N && lane >= count) continue;
      detail::Packet<T, Channels> pixel;
      LANE_UNROLL for (int c = 0; c < Channels; ++c) pixel.value[c] = v[c].part[i];
      pixel.template write<N>(to + lane * Channels, Channels, pixel.fits(to), lane);
    }
  }
}

template <int Channels, int N = kLanes, class T, class... Count>
LANE_FN Array<Vec<T, N>, Channels> load_groups_doubled(const T* from, Count... count) {
  return detail::load_packets<Channels, 1, N>(from, count...);
}

template <class T, int N>
LANE_FN void store_split(T* even, T* odd, Vec<T, N> v) {
  LANE_FOR_PARTS(i, v) {
    const int lane = lane_of<N>(i);
    detail::write<N>((lane % 2 == 0 ? even : odd) + lane / 2, v.part[i], lane);
  }
}

template <int N, class T>
LANE_FN void fill(T* to, Like<T> value, int count) {
  if constexpr (kIsPrivate<N>) {
    for (int i = 0; i < count; ++i) put(to + i, value);
  } else {
    store_interleaved(to, Array<Vec<T>, 1>{value}, count);
  }
}

template <class T, int N>
LANE_FN Vec<T, N> gather(const T* from, Vec<int32_t, N> index) {
  Vec<T, N> v;
  LANE_FOR_PARTS(i, v) v.part[i] = detail::read<N>(from + index.part[i], lane_of<N>(i));
  return v;
}

template <int N>
LANE_FN Vec<int32_t, N> gather4(const void* from, Vec<int32_t, N> offset) {
  LANE_FOR_PARTS(i, offset) {
    const uint8_t* const first = static_cast<const uint8_t*>(from) + offset.part[i];
    const int lane = N == kLanes ? lane_of<N>(i) : checks::kEveryLane;
    offset.part[i] = static_cast<int32_t>(detail::read_words<1>(first, lane)[0]);
  }
  return offset;
}

// Only for a GPU's forms of kernels: two bytes at an even offset, as the halves of a lane. Lanes
// outside the mask touch no memory, and load 0.

LANE_FN Vec<uint32_t> load_pairs(const uint8_t* from, Vec<int32_t> offset, Mask<4> mask) {
  Vec<uint32_t> v = 0;
  LANE_FOR_PARTS(i, v) {
    if (!mask.part[i]) continue;
    const auto* const pair = reinterpret_cast<const uint16_t*>(from + offset.part[i]);
    const uint32_t bytes = detail::read<kLanes>(pair, lane_of<kLanes>(i));
#ifdef LANES_WARP
    v.part[i] = __byte_perm(bytes, 0, 0x4140);
#else
    v.part[i] = (bytes | bytes << 8) & 0xFF00FF;
#endif
  }
  return v;
}

LANE_FN void store_pairs(uint8_t* to, Vec<int32_t> offset, Mask<4> mask, Vec<uint32_t> v) {
  LANE_FOR_PARTS(i, v) {
    if (!mask.part[i]) continue;
#ifdef LANES_WARP
    const uint32_t bytes = __byte_perm(v.part[i], 0, 0x20);
#else
    const uint32_t bytes = v.part[i] | v.part[i] >> 8;
#endif
    detail::write<kLanes>(reinterpret_cast<uint16_t*>(to + offset.part[i]),
                          static_cast<uint16_t>(bytes), lane_of<kLanes>(i));
  }
}

template <int N>
LANE_FN Vec<uint8_t, N> lookup(const ByteTable& table, Vec<uint8_t, N> index) {
  LANE_FOR_PARTS(i, index) {
    const int at = min<int>(index.part[i], ByteTable::kSize - 1);
#ifdef LANES_WARP
    const uint32_t low = __byte_perm(table.words[0], table.words[1], at);
    const uint32_t high = __byte_perm(table.words[2], table.words[3], at & 7);
    index.part[i] = static_cast<uint8_t>(at < 8 ? low : high);
#else
    index.part[i] = static_cast<uint8_t>(table.words[at / 4] >> (at % 4 * 8));
#endif
  }
  return index;
}

template <class T, int N>
LANE_FN T extract(Vec<T, N> v, int lane) {
#ifdef LANES_WARP
  if constexpr (kSpread<N>) return __shfl_sync(detail::kWholeWarp, +v.part[0], lane);
#endif
  // A GPU cannot index its registers.
  auto found = v.part[0];
  LANE_FOR_PARTS(i, v) found = i == lane ? v.part[i] : found;
  return found;
}

template <int Distance, class T>
LANE_FN Vec<T> swap_lanes(Vec<T> v) {
  Vec<T> swapped;
#ifdef LANES_WARP
  swapped.part[0] = __shfl_xor_sync(detail::kWholeWarp, v.part[0], Distance);
#else
  LANE_FOR_PARTS(i, v) swapped.part[i] = v.part[i ^ Distance];
#endif
  return swapped;
}

template <class T, int N>
LANE_FN int32_t sum(Vec<T, N> v) {
  return detail::reduce<int32_t>(v, [](int32_t a, int32_t b) { return op::Add(a, b); });
}

template <class T, int N>
LANE_FN T lowest(Vec<T, N> v) {
  return detail::reduce<T>(v, [](T a, T b) { return min(a, b); });
}

template <int Bytes, int N>
LANE_FN uint64_t bits(Mask<Bytes, N> mask) {
#ifdef LANES_WARP
  if constexpr (kSpread<N>) return __ballot_sync(detail::kWholeWarp, mask.part[0]);
#endif
  uint64_t all = 0;
  LANE_FOR_PARTS(i, mask) all |= uint64_t{mask.part[i]} << i;
  return all;
}

// Each lane reads a row and writes a column.
LANE_FN void transpose(const uint8_t* from, uint8_t* to, ptrdiff_t pitch) {
  struct alignas(8) Row {
    uint32_t words[kLanes / 4];
  };
  for (int i = 0; i < Vec<uint8_t>::kParts; ++i) {
    const int lane = lane_of<kLanes>(i);
    checks::read(from + lane * pitch, sizeof(Row), lane);
    Row row;
    __builtin_memcpy(&row, __builtin_assume_aligned(from + lane * pitch, alignof(Row)), sizeof row);
    LANE_UNROLL for (int x = 0; x < kLanes; ++x) {
      const auto byte = static_cast<uint8_t>(row.words[x / 4] >> (x % 4 * 8));
      detail::write<kLanes>(to + x * pitch + lane, byte, lane);
    }
  }
}

LANE_FN void sync_lanes() {
#ifdef LANES_WARP
  __syncwarp();
#endif
  checks::begin(checks::Scope::lanes);
}

}  // namespace cellular::LANE_LAYER
