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

/// The channels of a pixel. A GPU moves them in one access, if their size and place allow.
template <class T, int Channels>
struct alignas(Channels == 3 ? sizeof(T) : Channels * sizeof(T)) Packet {
  T channel[Channels];

  static LANE_FN bool fits(const T* first) {
    return Channels % 2 == 0 && reinterpret_cast<uintptr_t>(first) % alignof(Packet) == 0;
  }

  template <int N>
  static LANE_FN Packet read(const T* from, bool is_aligned, int lane) {
    Packet packet;
    if (is_aligned) {
      checks::read(from, sizeof packet, N == kLanes ? lane : checks::kEveryLane);
      packet = *reinterpret_cast<const Packet*>(from);
    } else {
      LANE_UNROLL for (int c = 0; c < Channels; ++c) packet.channel[c] =
          detail::read<N>(from + c, lane);
    }
    return packet;
  }

  template <int N>
  LANE_FN void write(T* to, bool is_aligned, int lane) const {
    if (is_aligned) {
      checks::write(to, sizeof *this, N == kLanes ? lane : checks::kEveryLane);
      *reinterpret_cast<Packet*>(to) = *this;
    } else {
      LANE_UNROLL for (int c = 0; c < Channels; ++c) detail::write<N>(to + c, channel[c], lane);
    }
  }
};

/// Lane i of vector c is from[(i >> Shift) * Channels + c].
template <int Channels, int Shift, int N, class T>
LANE_FN Array<Vec<T, N>, Channels> load_packets(const T* from, int count) {
  using Pixel = Packet<T, Channels>;
  Array<Vec<T, N>, Channels> v;
  LANE_FOR_PARTS(i, v[0]) {
    const int lane = lane_of<N>(i);
    const bool is_wanted = count >= N || lane >> Shift << Shift < count;
    const Pixel pixel = is_wanted ? Pixel::template read<N>(from + (lane >> Shift) * Channels,
                                                            Pixel::fits(from), lane)
                                  : Pixel{};
    LANE_UNROLL for (int c = 0; c < Channels; ++c) v[c].part[i] = pixel.channel[c];
  }
  return v;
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

template <int Channels, int N = kLanes, class T>
LANE_FN Array<Vec<T, N>, Channels> load_interleaved(const T* from, int count = N) {
  return detail::load_packets<Channels, 0, N>(from, count);
}

template <class T, int N, int Channels>
LANE_FN void store_interleaved(T* to, const Array<Vec<T, N>, Channels>& v, int count = N) {
  LANE_FOR_PARTS(i, v[0]) {
    const int lane = lane_of<N>(i);
    if (count < N && lane >= count) continue;
    detail::Packet<T, Channels> pixel;
    LANE_UNROLL for (int c = 0; c < Channels; ++c) pixel.channel[c] = v[c].part[i];
    pixel.template write<N>(to + lane * Channels, pixel.fits(to), lane);
  }
}

template <int Channels, int N = kLanes, class T>
LANE_FN Array<Vec<T, N>, Channels> load_groups_doubled(const T* from, int count = N) {
  return detail::load_packets<Channels, 1, N>(from, count);
}

template <class T, int N>
LANE_FN void store_split(T* even, T* odd, Vec<T, N> v) {
  LANE_FOR_PARTS(i, v) {
    const int lane = lane_of<N>(i);
    detail::write<N>((lane % 2 == 0 ? even : odd) + lane / 2, v.part[i], lane);
  }
}

template <class T>
LANE_FN void fill(T* to, Like<T> value, int count) {
  store_interleaved(to, Array<Vec<T>, 1>{value}, count);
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
    // A GPU loads aligned words only.
    const uint8_t* const first = static_cast<const uint8_t*>(from) + offset.part[i];
    const auto skip = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(first) % 4);
    uint32_t words[2];
    checks::read(first - skip, sizeof words, lane_of<N>(i));
#ifdef LANES_WARP
    words[0] = reinterpret_cast<const uint32_t*>(first - skip)[0];
    words[1] = reinterpret_cast<const uint32_t*>(first - skip)[1];
    offset.part[i] = __funnelshift_r(words[0], words[1], 8 * skip);
#else
    __builtin_memcpy(words, first - skip, sizeof words);
    offset.part[i] = static_cast<int32_t>(((uint64_t{words[1]} << 32) | words[0]) >> (8 * skip));
#endif
  }
  return offset;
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
  return v.part[lane];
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
  struct alignas(16) Row {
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
