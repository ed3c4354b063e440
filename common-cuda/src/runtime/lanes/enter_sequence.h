// The CUDA kernel that runs a Sequence. Its file includes this first, and then the files of the
// steps' kernels, which are compiled alone elsewhere.
#pragma once

#include <cooperative_groups.h>

#include "runtime/lanes/lanes.h"
#include "runtime/sequence.h"

#undef CELLULAR_KERNEL
#define CELLULAR_KERNEL(...) static_assert(true)
#define CELLULAR_SEQUENCE(S) template void enter_sequence<S>(CudaLauncher&)

namespace cellular::warp {

/// In each block. More would leave a thread too few registers for the largest steps.
inline constexpr int kSequenceWarps = 8;

// Neighbouring warps go to different blocks, so that a step of a few warps uses as many
// multiprocessors.
template <class K>
LANE_FN void run_step(const K& kernel, Grid grid, char* shared) {
  const int first = threadIdx.y * gridDim.x + blockIdx.x;
  const int warps = kSequenceWarps * gridDim.x;
  const int rows = grid.height * grid.layers;
  if constexpr (TeamKernel<K>) {
    run_teams(kernel, grid, shared);
  } else if constexpr (StripKernel<K>) {
    const int across = ceil_div(grid.width, kWarpWidth<K>);
    for (int i = first; i < across * rows; i += warps) {
      run_strip(kernel, grid, i % across, i / across % grid.height, i / across / grid.height);
    }
  } else {
    for (int i = first * kLanes + threadIdx.x; i < grid.width * rows; i += warps * kLanes) {
      const int row = i / grid.width;
      run(kernel, Item{i % grid.width, row % grid.height, row / grid.height});
    }
  }
}

template <class S>
__global__ void __launch_bounds__(kLanes* kSequenceWarps, 1)
    steps(const __grid_constant__ S sequence, const CudaLayout /*layout*/) {
  extern __shared__ __align__(kAlignment) char shared[];
  sequence.for_each([&](const auto& kernel, Grid grid) { run_step(kernel, grid, shared); },
                    [] { cooperative_groups::this_grid().sync(); });
}

template <class S>
void enter_sequence(CudaLauncher& launcher) {
  const auto* const function = reinterpret_cast<const void*>(steps<S>);
  const int blocks = launcher.resident_blocks(function, kLanes * kSequenceWarps, S::kSharedBytes);
  launcher.start({function, {blocks}, {kLanes, kSequenceWarps}, S::kSharedBytes, {}, true});
}

}  // namespace cellular::warp
