#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "stack/definition.h"

namespace cellular {

/// A group of flips and rotations that map a window onto itself, as they act on patterns. The
/// patterns that it maps into one another are an orbit, and the least stands for them all.
class Symmetries {
 public:
  static constexpr int kMost = 8;
  /// A pattern under each symmetry. A smaller group repeats the identity.
  using Orbit = std::array<Pattern, kMost>;

  /// All that the window has, or the identity alone.
  Symmetries(const StackWindow& window, bool all);

  int samples() const { return samples_; }
  int count() const { return count_; }

  Orbit orbit(Pattern p) const {
    Orbit all{};
    for (int byte = 0; byte < 4; ++byte) all = merged(all, by_byte_[byte][p >> (8 * byte) & 0xFF]);
    return all;
  }

  Pattern least(Pattern p) const { return count_ == 1 ? p : least_of(orbit(p)); }

  /// least(p with `sample` set), given p's orbit.
  Pattern least_with(const Orbit& orbit, int sample) const {
    if (count_ == 1) return orbit[0] | Pattern{1} << sample;
    return least_of(merged(orbit, by_byte_[sample / 8][1 << sample % 8]));
  }

  void insert_orbit(PatternSet& set, Pattern p) const {
    const Orbit all = orbit(p);
    for (int i = 0; i < count_; ++i) set.insert(all[i]);
  }

 private:
  static Orbit merged(Orbit a, const Orbit& b) {
    for (int i = 0; i < kMost; ++i) a[i] |= b[i];
    return a;
  }
  static Pattern least_of(const Orbit& orbit) {
    Pattern least = orbit[0];
    for (const Pattern p : orbit) least = std::min(least, p);
    return least;
  }

  int samples_;
  int count_ = 0;
  /// The orbits of the patterns that lie within one byte.
  std::vector<std::array<Orbit, 256>> by_byte_{4};
};

}  // namespace cellular
