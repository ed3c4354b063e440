// What Highway 0.16, which Ubuntu 22.04 has, lacks of version 1, from the compiler's own shuffles.
#pragma once

#include <hwy/highway.h>

#include <utility>

#include "runtime/lanes/layer.h"

namespace cellular::LANE_LAYER::op {

namespace hn = hwy::HWY_NAMESPACE;

/// The lanes that `From(lane, lanes)` names, where those of `b` are counted after those of `a`.
template <auto From, class V>
LANE_FN V shuffled(V a, V b) {
  using Lane = Unsigned<sizeof(hn::TFromV<V>)>;
  using Raw [[gnu::vector_size(sizeof a.raw)]] = Lane;
  constexpr int kUsed = hn::MaxLanes(hn::DFromV<V>());
  // A short vector takes only the first lanes of its register.
  constexpr int kHeld = sizeof(Raw) / sizeof(Lane);
  constexpr auto source = [](int lane) {
    return From(lane % kUsed, kUsed) / kUsed * kHeld + From(lane % kUsed, kUsed) % kUsed;
  };
  return [&]<int... I>(std::integer_sequence<int, I...>) __attribute__((always_inline)) {
#ifdef __clang__
    return V{decltype(a.raw)(__builtin_shufflevector(Raw(a.raw), Raw(b.raw), source(I)...))};
#else
    return V{decltype(a.raw)(__builtin_shuffle(Raw(a.raw), Raw(b.raw), Raw{Lane{source(I)}...}))};
#endif
  }
  (std::make_integer_sequence<int, kHeld>());
}

template <int First>
constexpr int alternate(int lane, int) {
  return First + 2 * lane;
}
template <int Half>
constexpr int zipped(int lane, int lanes) {
  return (Half * lanes + lane) % 2 * lanes + (Half * lanes + lane) / 2;
}

template <class D, class V>
LANE_FN V ConcatEven(D, V high, V low) {
  return shuffled<alternate<0>>(low, high);
}
template <class D, class V>
LANE_FN V ConcatOdd(D, V high, V low) {
  return shuffled<alternate<1>>(low, high);
}

template <class D, class T, class V>
LANE_FN void LoadInterleaved2(D tag, const T* from, V& a, V& b) {
  const V low = hn::LoadU(tag, from);
  const V high = hn::LoadU(tag, from + hn::Lanes(tag));
  a = op::ConcatEven(tag, high, low);
  b = op::ConcatOdd(tag, high, low);
}

template <class D, class T, class V>
LANE_FN void LoadInterleaved4(D tag, const T* from, V& a, V& b, V& c, V& d) {
  V ac_low, bd_low, ac_high, bd_high;
  op::LoadInterleaved2(tag, from, ac_low, bd_low);
  op::LoadInterleaved2(tag, from + 2 * hn::Lanes(tag), ac_high, bd_high);
  a = op::ConcatEven(tag, ac_high, ac_low);
  b = op::ConcatEven(tag, bd_high, bd_low);
  c = op::ConcatOdd(tag, ac_high, ac_low);
  d = op::ConcatOdd(tag, bd_high, bd_low);
}

template <class D, class T, class V>
LANE_FN void StoreInterleaved2(V a, V b, D tag, T* to) {
  hn::StoreU(shuffled<zipped<0>>(a, b), tag, to);
  hn::StoreU(shuffled<zipped<1>>(a, b), tag, to + hn::Lanes(tag));
}

template <class D, class T, class V>
LANE_FN void StoreInterleaved4(V a, V b, V c, V d, D tag, T* to) {
  op::StoreInterleaved2(shuffled<zipped<0>>(a, c), shuffled<zipped<0>>(b, d), tag, to);
  op::StoreInterleaved2(shuffled<zipped<1>>(a, c), shuffled<zipped<1>>(b, d), tag,
                        to + 2 * hn::Lanes(tag));
}

// A shuffle of three vectors is one of the first two, and one that fills in from the third.

template <auto From>
constexpr int from_two(int lane, int lanes) {
  return From(lane, lanes) % (2 * lanes);
}
template <auto From>
constexpr int from_third(int lane, int lanes) {
  return From(lane, lanes) < 2 * lanes ? lane : From(lane, lanes) - lanes;
}
template <auto From, class V>
LANE_FN V shuffled(V a, V b, V c) {
  return shuffled<from_third<From>>(shuffled<from_two<From>>(a, b), c);
}

template <int First>
constexpr int every_third(int lane, int) {
  return First + 3 * lane;
}
template <int Third>
constexpr int plaited(int lane, int lanes) {
  return (Third * lanes + lane) % 3 * lanes + (Third * lanes + lane) / 3;
}

template <class D, class T, class V>
LANE_FN void LoadInterleaved3(D tag, const T* from, V& a, V& b, V& c) {
  const V low = hn::LoadU(tag, from);
  const V middle = hn::LoadU(tag, from + hn::Lanes(tag));
  const V high = hn::LoadU(tag, from + 2 * hn::Lanes(tag));
  a = shuffled<every_third<0>>(low, middle, high);
  b = shuffled<every_third<1>>(low, middle, high);
  c = shuffled<every_third<2>>(low, middle, high);
}

template <class D, class T, class V>
LANE_FN void StoreInterleaved3(V a, V b, V c, D tag, T* to) {
  hn::StoreU(shuffled<plaited<0>>(a, b, c), tag, to);
  hn::StoreU(shuffled<plaited<1>>(a, b, c), tag, to + hn::Lanes(tag));
  hn::StoreU(shuffled<plaited<2>>(a, b, c), tag, to + 2 * hn::Lanes(tag));
}

}  // namespace cellular::LANE_LAYER::op
