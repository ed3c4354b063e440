#pragma once

#include <list>
#include <vector>

#include "runtime/cuda/status.h"
#include "runtime/kernel.h"

namespace cellular::cuda {

/// Collects launches, and sends a run of them that it has seen before as one CUDA graph. The frames
/// of a stream repeat their runs, apart from the few kernels that touch the caller's views.
///
/// Graphs are built node by node, since capturing a blocking stream would break whatever another
/// thread of the application does on the default one.
class LaunchQueue {
 public:
  explicit LaunchQueue(cudaStream_t stream) : stream_(stream) {}

  /// Copies the arguments.
  void add(const Launch& launch, const CudaKernel& kernel);

  /// If this throws, launches may be left for `send_singly`.
  void send();
  /// Without a graph. It leaves none, even if it throws.
  void send_singly();

 private:
  struct Call {
    CudaKernel kernel;
    const char* name;
    std::vector<char> arguments;

    bool operator==(const Call&) const = default;
  };

  /// A run of calls. It gets its graph when it comes again.
  struct Run {
    std::vector<Call> calls;
    Owned<cudaGraph_t> graph{};
    Owned<cudaGraphExec_t> executable{};
    std::vector<cudaGraphNode_t> nodes{};
  };

  bool is_capturing() const;
  /// The known run to launch the waiting calls with, now first in the list; or null.
  Run* recall();
  void remember();
  void build(Run& run) const;
  void update(Run& run) const;

  cudaStream_t stream_;
  std::vector<Call> calls_;  ///< Beyond `waiting_` they are kept only for their memory.
  size_t waiting_ = 0;
  std::list<Run> runs_;  ///< The most recently used first.
};

}  // namespace cellular::cuda
