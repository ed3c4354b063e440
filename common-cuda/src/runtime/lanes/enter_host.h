// The loops that run a share of a launch on one CPU thread. Included by lanes.h.
#pragma once

#include "runtime/lanes/shapes.h"

/// Compiles a kernel for this lane layer. It goes after the kernel's `run`, in the same namespace.
#define CELLULAR_KERNEL(...) template void enter<__VA_ARGS__>(const HostShare&)

#ifdef LANES_HIGHWAY
// Kernels are written with lambdas, and a vector that is passed to a real call goes through memory.
#define LANE_ENTRY [[gnu::flatten]]
#else
#define LANE_ENTRY
#endif

namespace cellular::LANE_LAYER {

template <class K>
LANE_ENTRY void enter(const HostShare& share) {
  // Copies, which the compiler knows that no store can change.
  const K kernel = *static_cast<const K*>(share.kernel);
  const Grid grid = share.grid;
  const int across = StripKernel<K> ? 1 : grid.width;

  const int64_t first_row = share.begin / across;
  auto x = static_cast<int>(share.begin % across);
  auto y = static_cast<int>(first_row % grid.height);
  auto layer = static_cast<int>(first_row / grid.height);
  for (int64_t left = share.end - share.begin; left > 0; --left) {
    if constexpr (StripKernel<K>) {
      using S = Strip<typename K::Shape::Lane>;
      checks::in_any_order(ceil_div(grid.width, S::kWidth), checks::Scope::group, [&](int i) {
        run(kernel, S{i * S::kWidth, y, layer, min(S::kWidth, grid.width - i * S::kWidth)});
      });
    } else if constexpr (TeamKernel<K>) {
      checks::begin(checks::Scope::group);
      run(kernel, Team{x, y, layer, share.arena, share.spare_bytes},
          *static_cast<typename K::Shape::Scratch*>(share.scratch));
    } else {
      checks::begin(checks::Scope::group);
      run(kernel, Item{x, y, layer});
    }
    if (++x < across) continue;
    x = 0;
    if (++y < grid.height) continue;
    y = 0;
    ++layer;
  }
}

}  // namespace cellular::LANE_LAYER
