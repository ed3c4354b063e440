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
  /// All that the window has, or the identity alone.
  Symmetries(const StackWindow& window, bool all);

  int samples() const { return samples_; }
  int count() const { return count_; }

  Pattern least(Pattern p) const { return count_ == 1 ? p : least_of(orbit(p)); }

  /// Calls f with the pattern under each symmetry, so `count()` times, and perhaps with repeats.
  template <class F>
  void for_orbit(Pattern p, const F& f) const {
    if (count_ == 1) return f(p);
    const Orbit all = orbit(p);
    for (int i = 0; i < count_; ++i) f(all[i]);
  }

 private:
  static constexpr int kMost = 8;
  /// A pattern under each symmetry. A smaller group repeats the identity.
  using Orbit = std::array<Pattern, kMost>;

  Orbit orbit(Pattern p) const {
    Orbit all{};
    for (int byte = 0; byte < 4; ++byte) all = merged(all, by_byte_[byte][p >> (8 * byte) & 0xFF]);
    return all;
  }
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
