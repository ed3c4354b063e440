// Kernels that expose each lane operation, so that its results can be held against its definition.
#pragma once

#include "runtime/kernel.h"
#include "runtime/plane.h"

// X(name, the types T that have it, the operation on vectors a and b, its definition on numbers).
// clang-format off
#define LANE_ARITHMETIC(X)                                                                       \
  X("+", true, a + b, a + b)                                                                     \
  X("-", true, a - b, a - b)                                                                     \
  X("scalar - vector", true, 7 - b, 7 - b)                                                       \
  X("*", sizeof(T) > 1, a * b, product(a, b))                                                    \
  X("unfused * +", kFloat<T>, a * b + a, product(a, b) + a)                                      \
  X("/", kFloat<T>, a / (abs(b) + 1), a / (std::abs(b) + 1))                                     \
  X("square_root", kFloat<T>, square_root(abs(a)), std::sqrt(std::abs(a)))                       \
  X("&", !kFloat<T>, a & b, a & b)                                                               \
  X("|", !kFloat<T>, a | b, a | b)                                                               \
  X("^", !kFloat<T>, a ^ b, a ^ b)                                                               \
  X("~", !kFloat<T>, ~a, ~a)                                                                     \
  X("<<", !kFloat<T>, a << 3, a * 8)                                                             \
  X(">>", !kFloat<T>, a >> 3, (a - (a & 7)) / 8)                                                 \
  X("min", true, min(a, b), a < b ? a : b)                                                       \
  X("max", true, max(a, b), a > b ? a : b)                                                       \
  X("min and max of NaN", kFloat<T>, min(a / a, b) + max(b / b, a),                              \
    (a == 0 || b < 1 ? b : 1) + (b == 0 || a > 1 ? a : 1))                                       \
  X("clamp", true, clamp(a, 3, 90), a < 3 ? 3 : a > 90 ? 90 : a)                                 \
  X("abs", std::is_signed_v<T>, abs(a), std::abs(a))                                             \
  X("apart", std::is_unsigned_v<T>, apart(a, b), std::abs(a - b))                                \
  X("add_sat", sizeof(T) < 4, add_sat(a, b), saturated<T>(a + b))                                \
  X("sub_sat", sizeof(T) < 4, sub_sat(a, b), saturated<T>(a - b))                                \
  X("mean", sizeof(T) < 4 && std::is_unsigned_v<T>, mean(a, b), (a + b + 1) / 2)                 \
  X("mul_q15", (kIs<T, int16_t>), mul_q15(a, b | 1), (a * (b | 1) + 16384) >> 15)                \
  X("single_bit", (kIs<T, uint32_t>), single_bit(a & 31), int64_t{1} << (a & 31))                \
  X("count_ones", sizeof(T) == 1, count_ones(a), std::popcount(uint64_t(a)))                     \
  X("lookup", sizeof(T) == 1, lookup(k.table, a >> 3), table_entry(a < 128 ? a / 8 : 15))        \
  X("mean4", (kIs<T, int32_t>), mean4(a, b), bytewise(a, b, mean_in_place))                      \
  X("differ4", (kIs<T, int32_t>), differ4(a, b), bytewise(a, b, difference))                     \
  X("dot4", (kIs<T, int32_t>), dot4(a, (b & 0x3F3F3F3F) | 0xC000),                               \
    bytewise(a, (b & 0x3F3F3F3F) | 0xC000, signed_product))                                      \
  X("min2", (kIs<T, uint32_t>), min2(a, b), least_halves(a, b))                                  \
  X("add_min2", (kIs<T, uint32_t>), add_min2(a & 0x7FFF7FFF, b >> 1 & 0x7FFF7FFF, b),            \
    least_halves((a & 0x7FFF7FFF) + (b >> 1 & 0x7FFF7FFF), b))                                   \
  X("load beside", true, max(at.load(k.in, -1), at.load(k.in, 2)),                               \
    max(row[x - 1], row[x + 2]))                                                                 \
  X("==", true, keep(a == b, a + 1), a == b ? a + 1 : 0)                                         \
  X("!=", true, keep(a != b, a + 1), a != b ? a + 1 : 0)                                         \
  X("<", true, select(a < b, a, 5), a < b ? a : 5)                                               \
  X(">", true, select(a > b, a, 5), a > b ? a : 5)                                               \
  X("<=", true, select(a <= b, a, 5), a <= b ? a : 5)                                            \
  X(">=", true, select(a >= b, a, 5), a >= b ? a : 5)                                            \
  X("mask & | !", true, select(((a < b) & (a > 9)) | !(b < 99), a, b),                           \
    (a < b && a > 9) || b >= 99 ? a : b)                                                         \
  X("all_bits", !kFloat<T>, all_bits<T>(a < b), a < b ? -1 : 0)                                  \
  X("index", true, at.template columns<T>(), x)                                                  \
  X("as", (kIs<T, int16_t>), as<T>(as<uint16_t>(a) >> 1), (a & 0xFFFF) / 2)                      \
  X("convert through uint8_t", !kFloat<T>, convert<T>(convert<uint8_t>(a)),                      \
    saturated<uint8_t>(a))                                                                       \
  X("convert through uint16_t", sizeof(T) == 4 && !kFloat<T>, convert<T>(convert<uint16_t>(a)),  \
    saturated<uint16_t>(a))                                                                      \
  X("convert through int16_t", std::is_signed_v<T>, convert<T>(convert<int16_t>(a)),             \
    saturated<int16_t>(int64_t(a)))                                                              \
  X("convert through int32_t", sizeof(T) < 4, convert<T>(convert<int32_t>(a) * 3),               \
    saturated<T>(a * 3))                                                                         \
  X("convert through float", (kIs<T, int32_t>), convert<T>(convert<float>(a >> 1) * 0.75F),      \
    int64_t(float(a >> 1) * 0.75F))                                                              \
  X("load_doubled", true, load_doubled<at.kWidth>(row + at.x / 2, at.count), row[x / 2])         \
  X("gather", sizeof(T) == 4, gather(row, at.columns() * 5 & 63), row[x * 5 & 63])               \
  X("gather4", (kIs<T, int32_t>), gather4(row, at.columns() * 3), four_bytes(row, x * 3))
// clang-format on

namespace cellular {

template <class T, class U>
inline constexpr bool kIs = std::is_same_v<T, U>;
template <class T>
inline constexpr bool kFloat = kIs<T, float>;

/// Layer n of `out` is the nth line of LANE_ARITHMETIC, on layers 0 and 1 of `in`.
template <class T>
struct ArithmeticProbe {
  using Shape = Strips<T>;
  Plane<const T> in;
  Plane<T> out;
  ByteTable table;
};

/// Layer c - 2 of `out` has the pixels of `in`, taken as c channels, with the channels reversed.
/// Layer 3 is `in` with a margin of 5.
template <class T>
struct InterleavingProbe {
  using Shape = Strips<T>;
  Plane<const T> in;
  Plane<T> out;
};

/// Operations across lanes, on a square of kLanes values a side.
struct ExchangeProbe {
  struct Scratch {
    alignas(16) uint8_t square[kLanes][kLanes];
  };
  /// For each row.
  struct Scalars {
    int32_t byte_sum, short_sum, lowest, lowest_short, lowest_unsigned, extracted, pooled,
        private_sum, first_bit, bit_count;
    uint32_t odd, between;
  };
  struct Results {
    alignas(16) uint8_t transposed[kLanes][kLanes];
    float halves[kLanes][2][kLanes / 2];
    Scalars scalars[kLanes];
    int64_t wide[kLanes][kLanes];  ///< Of arithmetic on 64 bits.
    int64_t swapped[5][kLanes];    ///< The first row of `wide_in`, by each distance.
    int64_t atomic_sum;
    int32_t atomic_least;
    int32_t team_sum;
    uint32_t atomic_bits;
  };
  using Shape = Teams<Scratch, 3>;
  const int32_t* in;
  const int64_t* wide_in;  ///< A row more than a square.
  Results* out;
};

}  // namespace cellular
