#include "stack/training/observe.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>

#include "stack/definition.h"

namespace cellular {
namespace {

// Up to this many samples each thread has its own table. Larger tables are shared, and are so
// large that threads seldom meet in them.
constexpr int kMaxPrivateSamples = 16;

// Pixels whose windows are sorted together, so that the compiler can vectorise across them.
constexpr int kBatch = 64;
// A key is a sample's value above its index. As a float it is exact, and has a vector min and max
// in the baseline instruction set.
constexpr int kIndexBits = 5;
constexpr int kIndexMask = (1 << kIndexBits) - 1;
using Keys = std::array<float, kBatch>;
using Errors = std::array<int, kBatch>;

// Batcher's merge exchange, for any number of keys.
std::vector<std::pair<int, int>> sorting_network(int count) {
  std::vector<std::pair<int, int>> exchanges;
  const auto top = static_cast<int>(std::bit_ceil(static_cast<unsigned>(count)) / 2);
  for (int p = top; p > 0; p /= 2) {
    for (int q = top, r = 0, d = p; d > 0; d = q - p, q /= 2, r = p) {
      for (int i = 0; i + d < count; ++i) {
        if ((i & p) == r) exchanges.emplace_back(i, i + d);
      }
    }
  }
  return exchanges;
}

/// All the levels between two neighbouring values of a sorted window share one pattern, and having
/// that pattern in the table lifts the output from the lower value to the higher. So any cost of
/// the output, gate and all, splits exactly into a gain for each pattern.
class Observer {
 public:
  Observer(const Lesson& lesson, const StackWindow& window, const StackGate& gate)
      : samples_(window.samples),
        network_(sorting_network(static_cast<int>(samples_.size()))),
        gate_(GateLimits::of(gate, lesson.range)),
        is_squared_(lesson.loss == StackLoss::mse) {}

  /// Calls add(pattern, gain), and returns the row's base error.
  template <class Add>
  int64_t observe_row(const Example& example, int y, const Add& add) const {
    const ptrdiff_t start = ptrdiff_t{y} * example.width;
    int64_t base_error = 0;
    std::array<Keys, kMaxStackSamples> keys;
    for (int left = 0; left < example.width; left += kBatch) {
      const int count = std::min(kBatch, example.width - left);
      sort_windows(example, left, y, keys);
      const auto errors_at = [&](size_t rank) {
        return errors_of(keys[rank], example.noisy + start + left, example.clean + start + left,
                         count);
      };
      Errors lower = errors_at(0);
      for (int i = 0; i < count; ++i) base_error += saving(lower[i], 0);
      std::array<Pattern, kBatch> patterns;
      patterns.fill((Pattern{1} << samples_.size()) - 1);
      for (size_t rank = 1; rank < samples_.size(); ++rank) {
        const Errors higher = errors_at(rank);
        for (int i = 0; i < count; ++i) {
          patterns[i] ^= Pattern{1} << (static_cast<int>(keys[rank - 1][i]) & kIndexMask);
          add(patterns[i], saving(lower[i], higher[i]));
        }
        lower = higher;
      }
    }
    return base_error;
  }

 private:
  void sort_windows(const Example& example, int left, int y,
                    std::array<Keys, kMaxStackSamples>& keys) const {
    for (size_t s = 0; s < samples_.size(); ++s) {
      const ptrdiff_t row_index = std::clamp(y + samples_[s].dy, 0, example.height - 1);
      const uint16_t* const row = example.noisy + row_index * example.width;
      const int first = left + samples_[s].dx;
      const auto fetch = [&](const auto& column) {
        for (int i = 0; i < kBatch; ++i) {
          keys[s][i] = static_cast<float>(row[column(first + i)] << kIndexBits | int(s));
        }
      };
      if (first >= 0 && first + kBatch <= example.width) {
        fetch([](int x) { return x; });
      } else {
        fetch([&](int x) { return std::clamp(x, 0, example.width - 1); });
      }
    }
    for (const auto& [a, b] : network_) {
      const Keys first = keys[a];
      const Keys second = keys[b];
      for (int i = 0; i < kBatch; ++i) keys[a][i] = min(first[i], second[i]);
      for (int i = 0; i < kBatch; ++i) keys[b][i] = max(first[i], second[i]);
    }
  }

  // How far each pixel would be from its clean value, were the filter to give its key's value.
  Errors errors_of(const Keys& keys, const uint16_t* inputs, const uint16_t* clean,
                   int count) const {
    Errors errors;
    for (int i = 0; i < count; ++i) {
      const int input = inputs[i];
      const int filtered = static_cast<int>(keys[i]) >> kIndexBits;
      const bool keeps =
          (abs(filtered - input) <= gate_.within) |
          (static_cast<unsigned>(input - gate_.first_kept) < static_cast<unsigned>(gate_.kept));
      errors[i] = abs((keeps ? input : filtered) - clean[i]);
    }
    return errors;
  }

  int64_t saving(int64_t error_before, int64_t error_after) const {
    return (error_before - error_after) * (is_squared_ ? error_before + error_after : 1);
  }

  std::vector<StackSample> samples_;
  std::vector<std::pair<int, int>> network_;
  GateLimits gate_;
  bool is_squared_;
};

}  // namespace

Observations observe(HostExecutor& executor, const Lesson& lesson, const StackWindow& window,
                     const StackGate& gate) {
  const Observer observer(lesson, window, gate);
  const auto samples = static_cast<int>(window.samples.size());
  const bool is_shared = samples > kMaxPrivateSamples;
  std::vector<std::vector<int64_t>> tables(is_shared ? 1 : executor.workers());
  for (std::vector<int64_t>& table : tables) table.resize(size_t{1} << samples);

  double base_error = 0;
  for (const Example& example : lesson.examples) {
    std::atomic<int64_t> example_error = 0;
    const int64_t row_cost = int64_t{5} * samples * example.width;
    executor.share_out(example.height, row_cost, [&](int worker, int64_t begin, int64_t end) {
      int64_t* const table = tables[is_shared ? 0 : worker].data();
      const auto add = [&](Pattern p, int64_t gain) { table[p] += gain; };
      const auto add_shared = [&](Pattern p, int64_t gain) {
        if (gain != 0) __atomic_fetch_add(table + p, gain, __ATOMIC_RELAXED);
      };
      for (auto y = static_cast<int>(begin); y < end; ++y) {
        if (!lesson.folds.contain(y)) continue;
        example_error += is_shared ? observer.observe_row(example, y, add_shared)
                                   : observer.observe_row(example, y, add);
      }
    });
    base_error += static_cast<double>(example_error);
  }

  std::vector<int64_t>& total = tables.front();
  for (size_t i = 1; i < tables.size(); ++i) {
    std::transform(total.begin(), total.end(), tables[i].begin(), total.begin(), std::plus<>());
  }
  return {sparse_gains(total), base_error};
}

}  // namespace cellular
