// The CUDA kernels that call `run`, and their launch geometry. Included by lanes.h.
//
// threadIdx.x is always the lane, and threadIdx.y the warp.
#pragma once

#include "runtime/kernel.h"
#include "runtime/lanes/shapes.h"

/// Compiles a kernel for this lane layer. It goes after the kernel's `run`, in the same namespace.
#define CELLULAR_KERNEL(...) template void enter<__VA_ARGS__>(CudaLauncher&)

namespace cellular::LANE_LAYER {

inline constexpr int kStripWarps = 8;
inline constexpr int kItemWarps = 2;  // Few, since a block lasts as long as its slowest item.
/// Every supported GPU gives a block this much shared memory.
inline constexpr size_t kSharedEverywhere = 64 * 1024;

/// 0 leaves the number of registers to ptxas.
template <class K>
__host__ __device__ constexpr int blocks_for_registers([[maybe_unused]] int threads) {
  constexpr int kRegisterFile = 65536;
  if constexpr (requires { K::kRegisters; }) return kRegisterFile / (threads * K::kRegisters);
  return 0;
}

/// The pixels of a row that a warp takes: one strip, or one for each thread.
template <class K, int Width = kFit<typename K::Shape::Lane>>
inline constexpr int kWarpWidth = kIsPrivate<Width> ? kLanes* Width : Width;

template <class K>
LANE_FN void run_strip(const K& kernel, Grid grid, int warp, int y, int layer) {
  using S = Strip<typename K::Shape::Lane>;
  const int x = warp * kWarpWidth<K> + (kIsPrivate<S::kWidth> ? threadIdx.x * S::kWidth : 0);
  if (x >= grid.width || y >= grid.height) return;
  run(kernel, S{x, y, layer, min(S::kWidth, grid.width - x)});
}

template <class K>
__global__ void __launch_bounds__(kLanes* kStripWarps, blocks_for_registers<K>(kLanes* kStripWarps))
    strips(const __grid_constant__ K kernel, const CudaLayout layout) {
  run_strip(kernel, layout.grid, blockIdx.x, blockIdx.y * blockDim.y + threadIdx.y, blockIdx.z);
}

template <class K>
__global__ void __launch_bounds__(kLanes* kItemWarps, blocks_for_registers<K>(kLanes* kItemWarps))
    items(const __grid_constant__ K kernel, const CudaLayout layout) {
  const Grid grid = layout.grid;
  const int64_t index = (int64_t{blockIdx.x} * kItemWarps + threadIdx.y) * kLanes + threadIdx.x;
  if (index >= int64_t{grid.width} * grid.height) return;
  const auto small = static_cast<uint32_t>(index);
  run(kernel, Item{static_cast<int>(small % grid.width), static_cast<int>(small / grid.width),
                   static_cast<int>(blockIdx.y)});
}

// The resident blocks loop over the teams, so that only they need an arena.
template <class K>
LANE_FN void run_teams(const K& kernel, Grid grid, char* scratch, char* arena = nullptr,
                       int spare_bytes = 0) {
  for (int i = blockIdx.x; i < grid.width * grid.height * grid.layers; i += gridDim.x) {
    const int row = i / grid.width;
    run(kernel, Team{i % grid.width, row % grid.height, row / grid.height, arena, spare_bytes},
        *reinterpret_cast<typename K::Shape::Scratch*>(scratch));
  }
}

template <class K, bool InShared>
__global__ void __launch_bounds__(kLanes* K::Shape::kWarps,
                                  blocks_for_registers<K>(kLanes* K::Shape::kWarps))
    teams(const __grid_constant__ K kernel, const CudaLayout layout) {
  extern __shared__ __align__(kAlignment) char shared[];
  char* const arena = layout.memory + blockIdx.x * layout.team_bytes;
  run_teams(kernel, layout.grid, InShared ? shared : arena + layout.arena_bytes, arena,
            layout.spare_bytes);
}

/// A block's share of a multiprocessor's memory beyond its scratch, among as many blocks as the
/// registers, the scratch and the number of teams allow. It has no use for more than its arena.
template <class K>
size_t spare_bytes_of([[maybe_unused]] const CudaLauncher& launcher) {
  if constexpr (requires { K::kTakesSpareMemory; }) {
    constexpr size_t kReserved = 1024;  // By the driver, for each block.
    const Launch& launch = launcher.launch();
    const size_t all = launcher.shared_limit() + kReserved;
    const size_t each = launch.scratch_bytes + kReserved;
    const size_t blocks =
        min(min<size_t>(all / each, blocks_for_registers<K>(kLanes * K::Shape::kWarps)),
            ceil_div(launch.units(), launcher.multiprocessors()));
    return min(all / blocks - each, launch.arena_bytes) / kAlignment * kAlignment;
  } else {
    return 0;
  }
}

template <class K, bool InShared>
void start_teams(CudaLauncher& launcher) {
  const Launch& launch = launcher.launch();
  const auto* const function = reinterpret_cast<const void*>(teams<K, InShared>);
  const size_t spare_bytes = InShared ? spare_bytes_of<K>(launcher) : 0;
  const size_t shared_bytes = InShared ? launch.scratch_bytes + spare_bytes : 0;
  const int resident = launcher.resident_blocks(function, kLanes * K::Shape::kWarps, shared_bytes);
  const size_t team_bytes = launch.arena_bytes + (InShared ? 0 : launch.scratch_bytes);
  const auto blocks =
      static_cast<int>(team_bytes == 0 ? launch.units() : min(launch.units(), resident));
  const CudaLayout layout{launch.grid, launcher.team_memory(blocks * team_bytes), team_bytes,
                          launch.arena_bytes, static_cast<int>(spare_bytes)};
  launcher.start({function, {blocks}, {kLanes, K::Shape::kWarps}, shared_bytes, layout});
}

template <class K>
void enter(CudaLauncher& launcher) {
  [[maybe_unused]] const Grid grid = launcher.launch().grid;
  if constexpr (StripKernel<K>) {
    const int warps = min(kStripWarps, grid.height);
    launcher.start(
        {reinterpret_cast<const void*>(strips<K>),
         {ceil_div(grid.width, kWarpWidth<K>), ceil_div(grid.height, warps), grid.layers},
         {kLanes, warps},
         0,
         {grid}});
  } else if constexpr (!TeamKernel<K>) {
    const int64_t blocks = ceil_div(int64_t{grid.width} * grid.height, kLanes * kItemWarps);
    launcher.start({reinterpret_cast<const void*>(items<K>),
                    {static_cast<int>(blocks), grid.layers},
                    {kLanes, kItemWarps},
                    0,
                    {grid}});
  } else if constexpr (sizeof(typename K::Shape::Scratch) <= kSharedEverywhere) {
    start_teams<K, true>(launcher);
  } else if (launcher.launch().scratch_bytes <= launcher.shared_limit()) {
    start_teams<K, true>(launcher);
  } else {
    start_teams<K, false>(launcher);
  }
}

}  // namespace cellular::LANE_LAYER
