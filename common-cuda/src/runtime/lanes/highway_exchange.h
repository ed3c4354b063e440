// The Highway lane layer, part 2: conversions, memory, and operations across lanes. lanes.h says
// what each does.
#pragma once

#include "runtime/lanes/vec.h"
#include "runtime/plane.h"

namespace cellular::LANE_LAYER {
namespace detail {

/// Lanes First to First + Count of v, as one register.
template <int Count, int First, class T, int N>
LANE_FN auto slice(Vec<T, N> v) {
  if constexpr (Count == v.kPartLanes) {
    return v.part[First / Count];
  } else {
    const auto twice = slice<2 * Count, First / (2 * Count) * (2 * Count)>(v);
    if constexpr (First % (2 * Count) == 0) {
      return hn::LowerHalf(hn::FixedTag<T, Count>(), twice);
    } else {
      return hn::UpperHalf(hn::FixedTag<T, Count>(), twice);
    }
  }
}

/// The same lanes, converted to another size.
template <class To, int Count, int First, class T, int N>
LANE_FN auto resized(Vec<T, N> v) {
  const hn::FixedTag<To, Count> tag;
  constexpr int kHalf = Count / 2;
  if constexpr (sizeof(To) > sizeof(T)) {
    return hn::PromoteTo(tag, slice<Count, First>(v));
  } else if constexpr (Count <= v.kPartLanes) {
    return hn::DemoteTo(tag, slice<Count, First>(v));
  } else if constexpr (sizeof(T) == 2) {
    return op::PackBytes(slice<kHalf, First>(v), slice<kHalf, First + kHalf>(v));
  } else {
    return hn::Combine(tag, resized<To, kHalf, First + kHalf>(v), resized<To, kHalf, First>(v));
  }
}

template <int Part = 0, class To, class T, int N>
LANE_FN void resize(Vec<T, N> from, Vec<To, N>& to) {
  constexpr int kCount = Vec<To, N>::kPartLanes;
  to.part[Part] = resized<To, kCount, Part * kCount>(from);
  if constexpr (Part + 1 < Vec<To, N>::kParts) resize<Part + 1>(from, to);
}

/// Room for the lanes of a vector that is only partly in the caller's memory.
template <class T, int Count>
struct Spill {
  alignas(64) T lanes[Count];

  [[gnu::noinline]] const T* filled(const T* from, int count) {
    __builtin_memset(lanes, 0, sizeof lanes);
    __builtin_memcpy(lanes, from, count * sizeof(T));
    return lanes;
  }
  [[gnu::noinline]] void drain(T* to, int count) const {
    __builtin_memcpy(to, lanes, count * sizeof(T));
  }
};

}  // namespace detail

template <class To, class T, int N>
LANE_FN Vec<To, N> convert(Vec<T, N> v) {
  Vec<To, N> result;
  if constexpr (std::is_same_v<To, T>) {
    result = v;
  } else if constexpr (sizeof(To) == sizeof(T)) {
    static_assert(std::is_floating_point_v<To> || std::is_floating_point_v<T>, "use as<To>");
    LANE_FOR_PARTS(i, v) result.part[i] = hn::ConvertTo(typename Vec<To, N>::Tag(), v.part[i]);
  } else if constexpr (std::is_floating_point_v<To> || std::is_floating_point_v<T>) {
    result = convert<To>(convert<int32_t>(v));
  } else if constexpr (sizeof(To) < sizeof(T) && std::is_unsigned_v<T>) {
    result = convert<To>(as<std::make_signed_t<T>>(min(v, kHighest<To>)));
  } else {
    detail::resize(v, result);
  }
  return result;
}

template <class T>
LANE_FN T get(const T* from) {
  return *from;
}
template <class T>
LANE_FN void put(T* to, Like<T> value) {
  *to = value;
}

template <int Channels, int N = kLanes, class T>
LANE_FN Array<Vec<T, N>, Channels> load_interleaved(const T* from, int count = N) {
  detail::Spill<T, Channels * N> spill;
  if (count < N) [[unlikely]] {
    from = spill.filled(from, Channels * count);
  }
  const typename Vec<T, N>::Tag tag;
  Array<Vec<T, N>, Channels> v;
  LANE_FOR_PARTS(i, v[0]) {
    const T* const p = from + i * Channels * v[0].kPartLanes;
    if constexpr (Channels == 1) {
      v[0].part[i] = hn::LoadU(tag, p);
    } else if constexpr (Channels == 2) {
      op::LoadInterleaved2(tag, p, v[0].part[i], v[1].part[i]);
    } else if constexpr (Channels == 3) {
      op::LoadInterleaved3(tag, p, v[0].part[i], v[1].part[i], v[2].part[i]);
    } else {
      op::LoadInterleaved4(tag, p, v[0].part[i], v[1].part[i], v[2].part[i], v[3].part[i]);
    }
  }
  return v;
}

template <class T, int N, int Channels>
LANE_FN void store_interleaved(T* to, const Array<Vec<T, N>, Channels>& v, int count = N) {
  const auto store_all = [&](T * all) __attribute__((always_inline)) {
    const typename Vec<T, N>::Tag tag;
    LANE_FOR_PARTS(i, v[0]) {
      T* const p = all + i * Channels * v[0].kPartLanes;
      if constexpr (Channels == 1) {
        hn::StoreU(v[0].part[i], tag, p);
      } else if constexpr (Channels == 2) {
        op::StoreInterleaved2(v[0].part[i], v[1].part[i], tag, p);
      } else if constexpr (Channels == 3) {
        op::StoreInterleaved3(v[0].part[i], v[1].part[i], v[2].part[i], tag, p);
      } else {
        op::StoreInterleaved4(v[0].part[i], v[1].part[i], v[2].part[i], v[3].part[i], tag, p);
      }
    }
  };
  if (count >= N) [[likely]]
    return store_all(to);
  detail::Spill<T, Channels * N> spill;
  store_all(spill.lanes);
  spill.drain(to, Channels * count);
}

template <int Channels, int N = kLanes, class T>
LANE_FN Array<Vec<T, N>, Channels> load_groups_doubled(const T* from, int count = N) {
  using Wide = Unsigned<2 * sizeof(T)>;
  const auto halves = load_interleaved<Channels, N / 2>(from, (count + 1) / 2);
  Array<Vec<T, N>, Channels> v;
  LANE_UNROLL for (int c = 0; c < Channels; ++c) {
    auto pairs = convert<Wide>(as<Unsigned<sizeof(T)>>(halves[c]));
    pairs |= pairs << (8 * sizeof(T));
    LANE_FOR_PARTS(i, v[c]) v[c].part[i] = v[c].from_bits(pairs.part[i]);
  }
  return v;
}

template <class T, int N>
LANE_FN void store_split(T* even, T* odd, Vec<T, N> v) {
  const typename Vec<T, N>::Tag tag;
  const hn::Half<decltype(tag)> half;
  LANE_FOR_PARTS(i, v) {
    const int at = i * v.kPartLanes / 2;
    hn::StoreU(hn::LowerHalf(half, op::ConcatEven(tag, v.part[i], v.part[i])), half, even + at);
    hn::StoreU(hn::LowerHalf(half, op::ConcatOdd(tag, v.part[i], v.part[i])), half, odd + at);
  }
}

template <int N, class T>
LANE_FN void fill(T* to, Like<T> value, int count) {
  for (int i = 0; i < count; ++i) to[i] = value;
}

template <class T, int N>
LANE_FN Vec<T, N> gather(const T* from, Vec<int32_t, N> index) {
  Vec<T, N> v;
  LANE_FOR_PARTS(i, v) v.part[i] = hn::GatherIndex(typename Vec<T, N>::Tag(), from, index.part[i]);
  return v;
}

template <int N>
LANE_FN Vec<int32_t, N> gather4(const void* from, Vec<int32_t, N> offset) {
  LANE_FOR_PARTS(i, offset) {
    offset.part[i] = hn::GatherOffset(typename Vec<int32_t, N>::Tag(),
                                      static_cast<const int32_t*>(from), offset.part[i]);
  }
  return offset;
}

template <int N>
LANE_FN Vec<uint8_t, N> lookup(const ByteTable& table, Vec<uint8_t, N> index) {
  const auto entries = hn::LoadDup128(hn::FixedTag<uint8_t, max(16, index.kPartLanes)>(),
                                      reinterpret_cast<const uint8_t*>(&table));
  index = min(index, ByteTable::kSize - 1);
  LANE_FOR_PARTS(i, index) index.part[i] = hn::TableLookupBytes(entries, index.part[i]);
  return index;
}

template <class T, int N>
LANE_FN T extract(Vec<T, N> v, int lane) {
  detail::Spill<T, N> spill;
  store_interleaved(spill.lanes, Array<Vec<T, N>, 1>{v});
  return spill.lanes[lane];
}

template <int Distance, class T>
LANE_FN Vec<T> swap_lanes(Vec<T> v) {
  Vec<T> swapped;
  if constexpr (Distance >= Vec<T>::kPartLanes) {
    LANE_FOR_PARTS(i, v) swapped.part[i] = v.part[i ^ Distance / Vec<T>::kPartLanes];
  } else {
    const typename Vec<T>::Tag tag;
    const hn::RebindToUnsigned<decltype(tag)> index;
    const auto order =
        hn::IndicesFromVec(tag, hn::Xor(hn::Iota(index, 0), hn::Set(index, Distance)));
    LANE_FOR_PARTS(i, v) swapped.part[i] = hn::TableLookupLanes(v.part[i], order);
  }
  return swapped;
}

template <class T, int N>
LANE_FN int32_t sum(Vec<T, N> v) {
  if constexpr (sizeof(T) == 1 && N >= 16) {
    Vec<int32_t, N / 4> words;
    LANE_FOR_PARTS(i, v) words.part[i] = words.from_bits(hn::SumsOf8(v.part[i]));
    return sum(words);
  } else if constexpr (sizeof(T) < 4) {
    return sum(convert<int32_t>(v));
  } else {
    auto total = v.part[0];
    LANE_FOR_PARTS(i, v) total = i > 0 ? op::Add(total, v.part[i]) : total;
    return hn::GetLane(hn::SumOfLanes(typename Vec<T, N>::Tag(), total));
  }
}

template <class T, int N>
LANE_FN T lowest(Vec<T, N> v) {
#if HWY_MAJOR == 0
  // Its MinOfLanes mistakes the signs of 16-bit lanes.
  if constexpr (sizeof(T) == 2) return static_cast<T>(lowest(convert<int32_t>(v)));
#endif
  auto least = v.part[0];
  LANE_FOR_PARTS(i, v) least = op::Min(least, v.part[i]);
  return hn::GetLane(hn::MinOfLanes(typename Vec<T, N>::Tag(), least));
}

template <int Bytes, int N>
LANE_FN uint64_t bits(Mask<Bytes, N> mask) {
  uint64_t all = 0;
  LANE_FOR_PARTS(i, mask) {
    uint64_t some = 0;
    hn::StoreMaskBits(typename Mask<Bytes, N>::Tag(), mask.part[i],
                      reinterpret_cast<uint8_t*>(&some));
    all |= some << (i * mask.kPartLanes);
  }
  return all;
}

// Four rounds of interleaving transpose each 16 by 16 block.
LANE_FN void transpose(const uint8_t* from, uint8_t* to, ptrdiff_t pitch) {
  constexpr int kBlock = 16;
  using Tag = Vec<uint8_t>::Tag;
  const hn::FixedTag<uint8_t, kBlock> block;
  for (int left = 0; left < kLanes; left += kBlock) {
    for (int top = 0; top < kLanes; top += Vec<uint8_t>::kPartLanes) {
      Array<hn::Vec<Tag>, kBlock> rows;
      LANE_UNROLL for (int i = 0; i < kBlock; ++i) {
        const uint8_t* const row = from + (top + i) * pitch + left;
#if HWY_MAX_BYTES == 16
        rows[i] = hn::LoadU(block, row);
#else
        rows[i] = hn::Combine(Tag(), hn::LoadU(block, row + kBlock * pitch), hn::LoadU(block, row));
#endif
      }
      LANE_UNROLL for (int round = 0; round < 4; ++round) {
        const auto before = rows;
        LANE_UNROLL for (int i = 0; i < kBlock / 2; ++i) {
          rows[2 * i] = hn::InterleaveLower(Tag(), before[i], before[i + kBlock / 2]);
          rows[2 * i + 1] = hn::InterleaveUpper(Tag(), before[i], before[i + kBlock / 2]);
        }
      }
      LANE_UNROLL for (int i = 0; i < kBlock; ++i) {
        hn::StoreU(rows[i], Tag(), to + (left + i) * pitch + top);
      }
    }
  }
}

LANE_FN void sync_lanes() {}

}  // namespace cellular::LANE_LAYER
