// Moves a test's data to and from an executor's memory.
#pragma once

#include <vector>

#include "runtime/workspace.h"
#include "support/pixels.h"

namespace cellular::testing {

template <class T>
T* upload(Workspace& workspace, const std::vector<T>& values) {
  T* const array = workspace.array<T>(values.size());
  workspace.executor().copy(array, values.data(), values.size());
  return array;
}

/// One layer for each channel.
template <class T>
Plane<T> upload(Workspace& workspace, const Pixels<T>& pixels) {
  const Plane<T> plane = workspace.plane<T>(pixels.width, pixels.height, pixels.channels);
  std::vector<T> row(pixels.width);
  for (int c = 0; c < pixels.channels; ++c) {
    for (int y = 0; y < pixels.height; ++y) {
      for (int x = 0; x < pixels.width; ++x) row[x] = pixels.at(x, y, c);
      workspace.executor().copy(plane.layer(c).row(y), row.data(), row.size());
    }
  }
  return plane;
}

template <class T>
std::vector<T> download(Executor& executor, const T* array, size_t count) {
  std::vector<T> values(count);
  executor.copy(values.data(), array, count);
  return values;
}

template <class T>
Pixels<std::remove_const_t<T>> download(Executor& executor, const Plane<T>& plane) {
  Pixels<std::remove_const_t<T>> pixels(plane.width, plane.height);
  for (int y = 0; y < plane.height; ++y) executor.copy(&pixels.at(0, y), plane.row(y), plane.width);
  return pixels;
}

}  // namespace cellular::testing
