// A simulated NVIDIA driver and CUDA runtime, behind CUDA's own C functions. The real CUDA executor
// and GStreamer's real CUDA library run on it, and the checked executor runs their kernels.
//
// It is as lazy as CUDA may be: queued work runs only when something waits for it, so a missing
// wait gives a wrong result. The host crashes if it touches device memory. A call that CUDA
// forbids, such as one with another context's stream or one in a forked child, aborts the program
// with a message.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "cellular/export.h"

namespace cellular::testing {

struct SimulatedGpu {
  // The machine.
  int driver_version =
      99000;  ///< 0 for none. SIMULATED_DRIVER_VERSION sets it for a whole program.
  std::vector<int> architectures{120, 120};
  std::int64_t memory_bytes = std::int64_t{1} << 29;
  int shared_bytes = 99 << 10;  ///< For a block.
  /// Whether the application's streams, which are the non-blocking ones, claim to be.
  bool is_capturing = false;
  /// False stands for PTX that is too new for the driver.
  bool loads_kernels = true;
  /// Kernels whose names contain it do nothing. SIMULATED_BROKEN_KERNEL sets it for a whole
  /// program.
  std::string broken_kernel{};
  bool ignores_graphs = false;
  /// If set, the next kernel faults. No work runs after that, and every call for some fails.
  bool next_kernel_faults = false;
  /// If positive, it counts down the calls that can fail, and the one that reaches 0 does.
  int calls_to_a_failure = 0;

  struct Counts {
    int single_launches = 0;
    int graph_launches = 0;
    int graphs_built = 0;
    int node_updates = 0;
    int kernels_run = 0;
    int waits = 0;  ///< For a whole stream.
    int pageable_copies = 0;
    int spoilt_captures = 0;
    std::int64_t uploaded_bytes = 0;
    std::int64_t downloaded_bytes = 0;
  };
  Counts counts;

  // What exists now.
  int objects = 0;  ///< Blocks of memory, streams, events and graphs.
  std::int64_t used_bytes = 0;
  std::vector<int> contexts;  ///< The device of each.
};

/// Lets `f` read or change the state, while no other thread is in a call.
CELLULAR_API void with_simulated_gpu(const std::function<void(SimulatedGpu&)>& f);

inline SimulatedGpu simulated_gpu() {
  SimulatedGpu copy;
  with_simulated_gpu([&](const SimulatedGpu& gpu) { copy = gpu; });
  return copy;
}

/// Ends the primary contexts, and restores the machine and the counts. The core forgets what it
/// knew of the old one.
CELLULAR_API void reset_simulated_gpu();

}  // namespace cellular::testing
