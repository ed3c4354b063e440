// For tests that hold one kernel against an oracle, on every lane layer.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <list>

#include "runtime/random.h"
#include "support/executors.h"
#include "support/planes.h"

namespace cellular::testing {

/// Each value is f(x, y, layer).
template <class T, class F>
Pixels<T> computed(Size size, int layers, const F& f) {
  Pixels<T> pixels(size.width, size.height, layers);
  for (const auto [x, y] : positions(size)) {
    for (int c = 0; c < layers; ++c) pixels.at(x, y, c) = static_cast<T>(f(x, y, c));
  }
  return pixels;
}

/// Whole numbers from `low` to `high`, times `unit`.
template <class T>
Pixels<T> uniform(Size size, int layers, int low, int high, uint32_t seed, double unit = 1) {
  return computed<T>(size, layers, [&](int x, int y, int c) {
    return (low + static_cast<int>(random_bits(seed, c, x, y) % (high + 1 - low))) * unit;
  });
}

/// One lane layer's executor, with memory for a test's planes.
class Bench {
 public:
  explicit Bench(NamedExecutor on) : name(std::move(on.name)), executor(std::move(on.executor)) {}

  template <class K>
  void launch(const K& kernel, Size size = {1, 1}, int layers = 1) {
    executor->launch(kernel, {size.width, size.height, layers});
  }

  template <class T>
  Plane<T> blank(Size size, int layers = 1) {
    return workspace.plane<T>(size.width, size.height, layers);
  }

  template <class T>
  Plane<T> plane(const Pixels<T>& pixels) {
    return upload(workspace, pixels);
  }

  template <class T>
  T* array(const std::vector<T>& values) {
    return upload(workspace, values);
  }

  /// Names the first value that is off by more than `tolerance`.
  template <class Stored, class T>
  ::testing::AssertionResult holds(Plane<Stored> plane, const Pixels<T>& expected,
                                   double tolerance = 0) const {
    const auto found = download(*executor, plane, expected.channels);
    for (size_t i = 0; i < expected.values.size(); ++i) {
      if (std::abs(static_cast<double>(found.values.at(i)) - expected.values[i]) <= tolerance)
        continue;
      const size_t pixel = i / expected.channels;
      return ::testing::AssertionFailure()
             << text(name, " has ", +found.values[i], " for ", +expected.values[i], " at ",
                     pixel % expected.width, ',', pixel / expected.width, " in layer ",
                     i % expected.channels);
    }
    return ::testing::AssertionSuccess();
  }

  std::string name;
  std::shared_ptr<Executor> executor;
  Workspace workspace{*executor};
};

inline std::list<Bench> benches() {
  std::list<Bench> all;
  for (const NamedExecutor& each : every_lane_layer()) all.emplace_back(each);
  return all;
}

}  // namespace cellular::testing
