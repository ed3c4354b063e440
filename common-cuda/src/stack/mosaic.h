#pragma once

#include <array>

#include "runtime/workspace.h"
#include "stack/kernels.h"

namespace cellular {

/// A copy of a raw image whose colours repeat every two pixels, with a plane for each of the four
/// places in that pattern. The image is at least two pixels a side.
template <class T>
class Mosaic {
 public:
  static constexpr int kColours = 4;

  Mosaic(Workspace& workspace, Plane<const T> image)
      : executor_(workspace.executor()), whole_(workspace.plane<T>(image.width, image.height)) {
    // The copy has slack, in which the last pair of an odd row ends.
    executor_.launch(SplitChannels<T>{image, {whole_}, 1}, grid_of(whole_));
    for (int y = 0; y < 2; ++y) {
      const Plane<T> rows = pairs_from_row(y);
      Plane<T>& even = colours[2 * y] = workspace.plane<T>(rows.width, rows.height);
      Plane<T>& odd = colours[2 * y + 1] = workspace.plane<T>(image.width / 2, rows.height);
      executor_.launch(SplitChannels<T>{rows, {even, odd}, 2}, grid_of(rows));
    }
  }

  /// The image again, from whatever planes of the workspace `colours` has by now.
  Plane<T> joined() const {
    for (int y = 0; y < 2; ++y) {
      const Plane<T> rows = pairs_from_row(y);
      executor_.launch(MergeChannels<T>{{colours[2 * y], colours[2 * y + 1]}, rows, 2},
                       grid_of(rows));
    }
    return whole_;
  }

  std::array<Plane<T>, kColours> colours;

 private:
  Plane<T> pairs_from_row(int first) const {
    return {whole_.row(first), ceil_div(whole_.width, 2), ceil_div(whole_.height - first, 2),
            2 * whole_.pitch};
  }

  Executor& executor_;
  Plane<T> whole_;
};

}  // namespace cellular
