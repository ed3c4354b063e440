#include <cmath>
#include <limits>
#include <optional>

#include "stack/training/solvers.h"

namespace cellular {
namespace {

// Where symmetry `index` of the square takes each sample, if it keeps them all in the window.
std::optional<std::vector<int>> destinations(const StackWindow& window, int index) {
  std::vector<int> moved;
  for (StackSample s : window.samples) {
    if ((index & 1) != 0) s.dx = -s.dx;
    if ((index & 2) != 0) s.dy = -s.dy;
    if ((index & 4) != 0) std::swap(s.dx, s.dy);
    const auto found = std::find(window.samples.begin(), window.samples.end(), s);
    if (found == window.samples.end()) return std::nullopt;
    moved.push_back(static_cast<int>(found - window.samples.begin()));
  }
  return moved;
}

// Room for counting each gain twice, and for adding the base error to that.
constexpr double kMostError = 0x1p60;

// In a negative image, a pattern's complement has the opposite gain.
Gains folded(const Gains& gains, const Symmetries& symmetries, bool with_negatives) {
  PatternSet patterns(symmetries.samples());
  const auto for_each_copy = [&](const auto& add) {
    for (const Gain& gain : gains) {
      add(symmetries.least(gain.pattern), gain.amount);
      if (with_negatives) add(symmetries.least(patterns.full() ^ gain.pattern), -gain.amount);
    }
  };
  for_each_copy([&](Pattern p, int64_t) { patterns.insert(p); });
  const PatternIndex index(patterns);
  std::vector<int64_t> amounts(index.size());
  for_each_copy([&](Pattern p, int64_t amount) { amounts[index[p]] += amount; });
  return sparse_gains(index, amounts);
}

}  // namespace

Symmetries::Symmetries(const StackWindow& window, bool all)
    : samples_(static_cast<int>(window.samples.size())) {
  std::vector<std::vector<int>> group;
  for (int index = 0; index < (all ? kMost : 1); ++index) {
    if (auto moved = destinations(window, index)) group.push_back(std::move(*moved));
  }
  count_ = static_cast<int>(group.size());

  for (int i = 0; i < kMost; ++i) {
    const std::vector<int>& moved = group[i < count_ ? i : 0];
    for (int sample = 0; sample < samples_; ++sample) {
      for (Pattern byte = 0; byte < 256; ++byte) {
        by_byte_[sample / 8][byte][i] |= (byte >> sample % 8 & 1) << moved[sample];
      }
    }
  }
}

double Solution::gap() const {
  if (gain == bound) return 0;
  const int64_t least_error = error - (bound - gain);
  if (least_error <= 0) return std::numeric_limits<double>::infinity();
  return static_cast<double>(bound - gain) / static_cast<double>(least_error);
}

std::string percent(double gap) { return text(std::ceil(gap * 100'000) / 1000, '%'); }

Problem::Problem(Gains observed, int64_t error_of_minimum, const StackWindow& window,
                 StackSymmetry symmetry)
    : symmetries(window, symmetry != StackSymmetry::none),
      gains(std::move(observed)),
      base_error(error_of_minimum) {
  double magnitude = std::abs(static_cast<double>(base_error));
  for (const Gain& gain : gains) magnitude += std::abs(static_cast<double>(gain.amount));
  if (magnitude > kMostError) reject_overflow();

  if (symmetry == StackSymmetry::full) {
    // The minimum of a negative is the negative of the maximum.
    base_error *= 2;
    for (const Gain& gain : gains) base_error -= gain.amount;
  }
  if (symmetry != StackSymmetry::none) {
    gains = folded(gains, symmetries, symmetry == StackSymmetry::full);
  }
}

// It keeps the sources that were taken and the sinks that were refused, so it gains no less.
Solution Problem::solution(const PatternSet& left_out, int64_t bound) const {
  PatternSet table(symmetries.samples());
  PatternSet refused = table;
  for (const Gain& gain : gains) {
    symmetries.for_orbit(gain.pattern, [&](Pattern p) {
      const bool is_taken = !left_out.contains(p);
      if (is_taken == (gain.amount > 0)) (is_taken ? table : refused).insert(p);
    });
  }
  table.add_supersets();
  refused.add_subsets();
  const PatternSet majority = PatternSet::majority(table.samples());
  for (size_t i = 0; i < table.words().size(); ++i) {
    table.words()[i] |= majority.words()[i] & ~refused.words()[i];
  }

  // The mean over the symmetries, since the iteration's table need not have them all.
  __extension__ __int128 total = 0;
  for (const Gain& gain : gains) {
    symmetries.for_orbit(gain.pattern,
                         [&](Pattern p) { total += table.contains(p) ? gain.amount : 0; });
  }
  const auto gain = static_cast<int64_t>(total / symmetries.count());
  return {std::move(table), gain, bound, base_error - gain};
}

}  // namespace cellular
