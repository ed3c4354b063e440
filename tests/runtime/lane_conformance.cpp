#include "runtime/lane_conformance.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <vector>

#include "runtime/arguments.h"
#include "runtime/lane_probes.h"
#include "runtime/random.h"
#include "runtime/workspace.h"

namespace cellular::testing {
namespace {

using Faults = std::set<std::string>;

// No multiple of any register's width, so that every layer has a partial strip.
constexpr int kWidth = 77;
constexpr int kHeight = 12;

template <class T>
int64_t saturated(int64_t value) {
  return std::clamp<int64_t>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
}

float product(float a, float b) { return a * b; }
uint64_t product(int64_t a, int64_t b) {
  return static_cast<uint64_t>(a) * static_cast<uint64_t>(b);
}
int table_entry(int64_t index) { return static_cast<int>(250 - index * index); }

int64_t mean_in_place(int64_t a, int64_t b, int shift) { return (a + b + 1) / 2 << shift; }
int64_t difference(int64_t a, int64_t b, int /*shift*/) { return std::abs(a - b); }
int64_t signed_product(int64_t a, int64_t b, int /*shift*/) { return a * (b < 128 ? b : b - 256); }
int64_t bytewise(int64_t a, int64_t b, int64_t (*term)(int64_t, int64_t, int)) {
  int64_t total = 0;
  for (int shift = 0; shift < 32; shift += 8)
    total += term(a >> shift & 255, b >> shift & 255, shift);
  return total;
}
int64_t least_halves(int64_t a, int64_t b) {
  return std::min(a / 65536, b / 65536) * 65536 + std::min(a % 65536, b % 65536);
}
int32_t four_bytes(const void* row, int offset) {
  int32_t word = 0;
  std::memcpy(&word, static_cast<const char*>(row) + offset, sizeof word);
  return word;
}

// Half are at the ends of T's range or near 0, so that every pair of those meets.
template <class T>
std::vector<T> awkward_values(size_t count) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values(count);
  for (size_t i = 0; i < count; ++i) {
    const uint64_t bits = random_bits(sizeof(T), 0, 0, i);
    const bool special = bits >> 63 != 0;
    if constexpr (kFloat<T>) {
      constexpr std::array<float, 6> kSpecial{0.F, -0.F, 1.F, Limits::denorm_min(), 4e4F, -4e4F};
      values[i] =
          special ? kSpecial[bits % 6] : static_cast<float>(static_cast<int16_t>(bits)) / 77;
    } else {
      const std::array<T, 6> ends{0, 1, Limits::min(), Limits::max(), Limits::max() / 2 + 1, T(-2)};
      values[i] = special ? ends[bits % 6] : static_cast<T>(bits);
    }
  }
  return values;
}

// A plane of the executor's, and a copy of it on the host, slack included.
template <class T>
struct Mirror {
  Mirror(Workspace& workspace, int width, int layers)
      : executor(workspace.executor()),
        device(workspace.plane<T>(width, kHeight, layers)),
        values(awkward_values<T>(layers * device.layer_pitch)),
        host(device) {
    host.data = values.data() + kSlack;
    executor.copy(device.data - kSlack, values.data(), values.size());
  }
  void fetch() { executor.copy(values.data(), device.data - kSlack, values.size()); }

  Executor& executor;
  Plane<T> device;
  std::vector<T> values;
  Plane<T> host;
};

template <class T>
void compare(const char* name, T actual, T expected, Faults& faults) {
  using Bits = std::array<char, sizeof(T)>;
  if (std::bit_cast<Bits>(actual) == std::bit_cast<Bits>(expected)) return;
  faults.insert(text(name, " on ",
                     kFloat<T>             ? "float"
                     : std::is_signed_v<T> ? "int"
                                           : "uint",
                     8 * sizeof(T)));
}

template <class T>
void check_arithmetic(Workspace& workspace, Faults& faults) {
  constexpr int kLines = 64;
  const Mirror<T> in(workspace, kWidth, 2);
  Mirror<T> out(workspace, kWidth, kLines);
  workspace.executor().launch(ArithmeticProbe<T>{in.device, out.device, ByteTable::of(table_entry)},
                              {kWidth, kHeight});
  out.fetch();
  for (int i = 0; i < kWidth * kHeight; ++i) {
    const int x = i % kWidth;
    const int y = i / kWidth;
    const T* const row = in.host.row(y);
    const std::conditional_t<kFloat<T>, float, int64_t> a = row[x];
    const decltype(a) b = in.host.layer(1).row(y)[x];
    int line = 0;
#define CHECK(name, applies, operation, definition)                                    \
  if constexpr (applies) {                                                             \
    compare(name, out.host.layer(line).row(y)[x], static_cast<T>(definition), faults); \
  }                                                                                    \
  ++line;
    LANE_ARITHMETIC(CHECK)
#undef CHECK
  }
}

template <class T>
void check_interleaving(Workspace& workspace, Faults& faults) {
  const Mirror<T> in(workspace, 4 * kWidth, 4);
  Mirror<T> out(workspace, 4 * kWidth, 4);
  workspace.executor().launch(InterleavingProbe<T>{in.device, out.device}, {kWidth, kHeight});
  out.fetch();
  // Both planes started alike, so `in` also tells what must not have been written.
  for (int y = 0; y < kHeight; ++y) {
    for (int x = -8; x < 4 * kWidth + 8; ++x) {
      const auto untouched = [&](int layer) { return in.host.layer(layer).row(y)[x]; };
      for (int c = 2; c <= 4; ++c) {
        const bool inside = x >= 0 && x < c * kWidth;
        const T expected = inside ? in.host.row(y)[x / c * c + c - 1 - x % c] : untouched(c - 2);
        compare("interleaving", out.host.layer(c - 2).row(y)[x], expected, faults);
      }
      const bool inside = x >= -5 && x < kWidth + 5;
      compare("margin", out.host.layer(3).row(y)[x],
              inside ? in.host.row(y)[std::clamp(x, 0, kWidth - 1)] : untouched(3), faults);
    }
  }
}

void check_row(const int32_t* row, int y, const ExchangeProbe::Results& out, Faults& faults) {
  ExchangeProbe::Scalars expected{};
  expected.lowest_short = expected.lowest_unsigned = INT32_MAX;
  for (int x = 0; x < kLanes; ++x) {
    const auto shifted = static_cast<int16_t>((row[x] >> 16) + x);
    expected.lowest_short = min(expected.lowest_short, int32_t{shifted});
    expected.lowest_unsigned = min(expected.lowest_unsigned, shifted & 0xFFFF);
    expected.byte_sum += row[x] & 255;
    expected.short_sum += row[x] >> 16;
    expected.pooled += static_cast<int32_t>(bytewise(row[x], 0x11223344, difference));
    expected.private_sum += x >= 3 && x < 11 ? row[x] >> 8 : 0;
    expected.odd |= static_cast<uint32_t>(row[x] & 1) << x;
    expected.between |= x >= y - 4 && x < 2 * y - 9 ? 1U << x : 0;
    compare("transpose", out.transposed[x][y], static_cast<uint8_t>(row[x]), faults);
    compare("store_split", out.halves[y][x % 2][x / 2], static_cast<float>(row[x] >> 16), faults);
  }
  const ExchangeProbe::Scalars& actual = out.scalars[y];
  compare("sum of bytes", actual.byte_sum, expected.byte_sum, faults);
  compare("sum of shorts", actual.short_sum, expected.short_sum, faults);
  compare("differ4_pooled", actual.pooled, expected.pooled, faults);
  compare("an item's vector", actual.private_sum, expected.private_sum, faults);
  compare("bits", actual.odd, expected.odd, faults);
  compare("lanes_between", actual.between, expected.between, faults);
  compare("lowest", actual.lowest, *std::min_element(row, row + kLanes), faults);
  compare("lowest of shorts", actual.lowest_short, expected.lowest_short, faults);
  compare("lowest of unsigned shorts", actual.lowest_unsigned, expected.lowest_unsigned, faults);
  compare("extract", actual.extracted, row[y], faults);
  compare("first_bit", actual.first_bit, std::countr_zero(expected.odd), faults);
  compare("count_bits", actual.bit_count, std::popcount(expected.odd), faults);
}

void check_wide(const std::vector<int64_t>& in, const ExchangeProbe::Results& out, Faults& faults) {
  for (int i = 0; i < kLanes * kLanes; ++i) {
    const int64_t a = in[i];
    const int64_t b = in[i + kLanes];
    const int64_t expected = a > b ? (a + b) >> 1 : std::min<int64_t>(a, 5) - std::max(b, a >> 40);
    compare("arithmetic", out.wide[i / kLanes][i % kLanes], expected, faults);
  }
  for (int i = 0; i < 5 * kLanes; ++i) {
    const int lane = i % kLanes;
    compare("swap_lanes", out.swapped[i / kLanes][lane], in[lane ^ 1 << i / kLanes], faults);
  }
}

void check_exchange(Workspace& workspace, Faults& faults) {
  const std::vector<int32_t> in = awkward_values<int32_t>(kLanes * kLanes);
  std::vector<int64_t> wide = awkward_values<int64_t>((kLanes + 1) * kLanes);
  for (int64_t& value : wide) value /= 4;
  ExchangeProbe::Results out{};
  Executor& executor = workspace.executor();
  auto* const device_in = workspace.array<int32_t>(in.size());
  auto* const device_out = workspace.array<ExchangeProbe::Results>(1);
  auto* const device_wide = workspace.array<int64_t>(wide.size());
  executor.copy(device_wide, wide.data(), wide.size());
  executor.copy(device_in, in.data(), in.size());
  executor.copy(device_out, &out, 1);
  executor.launch(ExchangeProbe{device_in, device_wide, device_out}, {});
  executor.copy(&out, device_out, 1);

  for (int y = 0; y < kLanes; ++y) check_row(&in[y * kLanes], y, out, faults);
  check_wide(wide, out, faults);
  compare("atomic_or", out.atomic_bits, 0x33333U, faults);
  const auto end = in.begin() + kLanes;
  compare("atomic_add", out.atomic_sum, std::accumulate(in.begin(), end, int64_t{0}), faults);
  compare("atomic_min", out.atomic_least, *std::min_element(in.begin(), end), faults);
  compare("team_add", out.team_sum, kLanes * (kLanes - 1) / 2, faults);
}

}  // namespace

std::set<std::string> nonconforming_lane_operations(Executor& executor) {
  Faults faults;
  Workspace workspace(executor);
  check_arithmetic<uint8_t>(workspace, faults);
  check_arithmetic<int16_t>(workspace, faults);
  check_arithmetic<uint16_t>(workspace, faults);
  check_arithmetic<int32_t>(workspace, faults);
  check_arithmetic<uint32_t>(workspace, faults);
  check_arithmetic<float>(workspace, faults);
  check_interleaving<uint8_t>(workspace, faults);
  check_interleaving<uint16_t>(workspace, faults);
  check_interleaving<float>(workspace, faults);
  check_exchange(workspace, faults);
  return faults;
}

}  // namespace cellular::testing
