// Moves a test's data to and from an executor's memory, for tests of single kernels.
#pragma once

#include <vector>

#include "runtime/arguments.h"
#include "runtime/workspace.h"
#include "support/pixels.h"

namespace cellular::testing {

struct Position {
  int x;
  int y;
};

/// In raster order.
inline std::vector<Position> positions(Size size) {
  std::vector<Position> all;
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) all.push_back({x, y});
  }
  return all;
}

template <class T>
T* upload(Workspace& workspace, const std::vector<T>& values) {
  T* const array = workspace.array<T>(values.size());
  workspace.executor().copy(array, values.data(), values.size());
  return array;
}

template <class T>
std::vector<T> download(Executor& executor, const T* array, size_t count) {
  std::vector<T> values(count);
  executor.copy(values.data(), array, count);
  return values;
}

/// Each channel becomes a layer, with a replicated margin.
template <class T>
Plane<T> upload(Workspace& workspace, const Pixels<T>& pixels) {
  constexpr int kMargin = 32;
  const Plane<T> plane = workspace.plane<T>(pixels.width, pixels.height, pixels.channels);
  std::vector<T> row(pixels.width + 2 * kMargin);
  for (const auto [c, y] : positions({pixels.channels, pixels.height})) {
    for (int x = -kMargin; x < pixels.width + kMargin; ++x)
      row[x + kMargin] = pixels.clamped(x, y, c);
    workspace.executor().copy(plane.layer(c).row(y) - kMargin, row.data(), row.size());
  }
  return plane;
}

/// Each layer becomes a channel.
template <class Stored, class T = std::remove_const_t<Stored>>
Pixels<T> download(Executor& executor, Plane<Stored> plane, int layers = 1) {
  Pixels<T> pixels(plane.width, plane.height, layers);
  std::vector<T> row(plane.width);
  for (const auto [c, y] : positions({layers, plane.height})) {
    executor.copy(row.data(), plane.layer(c).row(y), row.size());
    for (int x = 0; x < plane.width; ++x) pixels.at(x, y, c) = row[x];
  }
  return pixels;
}

}  // namespace cellular::testing
