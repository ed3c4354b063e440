// The runtime's functions for kernels and graphs.
#include <cstring>
#include <deque>
#include <utility>

#include "simulated/machine.h"

using cellular::CudaLayout;
using cellular::testing::insist;
using cellular::testing::Machine;

// A launch, with copies of its arguments.
struct CUgraphNode_st {
  explicit CUgraphNode_st(const cudaKernelNodeParams& given)
      : context(Machine::Lock()->context()),
        launch(Machine::Lock()->kernels.at(given.func)),
        arguments(launch.kernel_bytes) {
    constexpr unsigned kMostThreads = 1024;
    constexpr unsigned kMostRows = 65535;
    const dim3 blocks = given.gridDim;
    insist(given.blockDim.x * given.blockDim.y * given.blockDim.z <= kMostThreads &&
               blocks.y <= kMostRows && blocks.z <= kMostRows,
           "a launch that is too large");
    insist(given.sharedMemBytes <= context->shared_bytes[given.func], "too much shared memory");

    std::memcpy(arguments.data(), given.kernelParams[0], arguments.size());
    layout = *static_cast<const CudaLayout*>(given.kernelParams[1]);
    team_bytes = blocks.x * layout.team_bytes;
    insist(layout.spare_bytes == 0 ||
               launch.scratch_bytes + layout.spare_bytes <= given.sharedMemBytes,
           "spare memory that a block does not have");
    insist(launch.replay == nullptr || blocks.x <= Machine::kMultiprocessors,
           "blocks that wait for one another and cannot all be resident");
  }

  void enqueue(cudaStream_t stream) const {
    const Machine::Lock machine;
    insist(context == machine->context(), "another context's graph");
    insist(team_bytes == 0 || machine->block_of(layout.memory, team_bytes) != nullptr,
           "teams whose memory has been freed");
    insist(is_cooperative == (launch.replay != nullptr),
           "a barrier in a launch that is not cooperative");
    const std::string& broken = machine->broken_kernel;
    if (!broken.empty() && std::strstr(launch.name, broken.c_str()) != nullptr) return;
    if (std::exchange(machine->next_kernel_faults, false)) {
      return machine->enqueue(stream, [] { Machine::Lock()->fault = cudaErrorIllegalAddress; });
    }
    machine->enqueue(stream, [call = *this] {
      ++Machine::Lock()->counts.kernels_run;
      cellular::Launch now = call.launch;
      if (now.replay != nullptr) return now.replay(call.arguments.data(), call.context->executor);
      now.grid = call.layout.grid;
      now.kernel = call.arguments.data();
      now.arena_bytes = call.layout.arena_bytes;
      static_cast<cellular::Executor&>(call.context->executor).run(now);
    });
  }

  CUcontext context;
  cellular::Launch launch;
  std::vector<char> arguments;
  CudaLayout layout;
  size_t team_bytes;
  bool is_cooperative = false;
  size_t place = 0;  // In its graph.
};

struct CUgraph_st {
  std::deque<CUgraphNode_st> nodes;
};

struct CUgraphExec_st : CUgraph_st {};

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute /*which*/, int bytes) {
  const Machine::Lock machine;
  if (!machine->loads_kernels) return cudaErrorUnsupportedPtxVersion;
  insist(bytes <= machine->shared_bytes, "more shared memory than there is");
  machine->context()->shared_bytes[function] = bytes;
  return machine->outcome();
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* /*function*/,
                                                          int /*threads*/, size_t /*shared*/) {
  *blocks = 1;
  return Machine::Lock()->outcome();
}

namespace {

cudaError_t launch_singly(const cudaKernelNodeParams& parameters, cudaStream_t stream,
                          bool is_cooperative) {
  const Machine::Lock machine;
  if (!machine->loads_kernels) return cudaErrorUnsupportedPtxVersion;
  if (const cudaError_t error = machine->outcome(cudaErrorLaunchOutOfResources)) return error;
  CUgraphNode_st node(parameters);
  node.is_cooperative = is_cooperative;
  node.enqueue(stream);
  ++machine->counts.single_launches;
  return cudaSuccess;
}

}  // namespace

cudaError_t cudaLaunchKernel(const void* function, dim3 blocks, dim3 threads, void** arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  return launch_singly({const_cast<void*>(function), blocks, threads,
                        static_cast<unsigned>(shared_bytes), arguments, nullptr},
                       stream, false);
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 blocks, dim3 threads,
                                        void** arguments, size_t shared_bytes,
                                        cudaStream_t stream) {
  return launch_singly({const_cast<void*>(function), blocks, threads,
                        static_cast<unsigned>(shared_bytes), arguments, nullptr},
                       stream, true);
}

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned /*flags*/) {
  const Machine::Lock machine;
  if (const cudaError_t error = machine->outcome(cudaErrorMemoryAllocation)) return error;
  *graph = new CUgraph_st;
  ++machine->objects;
  return cudaSuccess;
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaKernelNodeParams* parameters) {
  const Machine::Lock machine;
  if (!machine->loads_kernels) return cudaErrorUnsupportedPtxVersion;
  if (const cudaError_t error = machine->outcome(cudaErrorMemoryAllocation)) return error;
  insist(graph->nodes.empty() ? count == 0 : count == 1 && *after == &graph->nodes.back(),
         "a graph that is no chain");
  *node = &graph->nodes.emplace_back(*parameters);
  (*node)->place = graph->nodes.size() - 1;
  return cudaSuccess;
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID which,
                                            const cudaKernelNodeAttrValue* value) {
  insist(which == cudaKernelNodeAttributeCooperative, "an attribute that it does not know");
  node->is_cooperative = value->cooperative != 0;
  return Machine::Lock()->outcome();
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  const Machine::Lock machine;
  if (const cudaError_t error = machine->outcome(cudaErrorMemoryAllocation)) return error;
  *executable = new CUgraphExec_st{*graph};
  ++machine->objects;
  ++machine->counts.graphs_built;
  return cudaSuccess;
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* parameters) {
  const Machine::Lock machine;
  if (const cudaError_t error = machine->outcome()) return error;
  CUgraphNode_st& updated = executable->nodes.at(node->place) = CUgraphNode_st(*parameters);
  updated.is_cooperative = node->is_cooperative;
  ++machine->counts.node_updates;
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  const Machine::Lock machine;
  if (machine->captures(stream)) return machine->spoil_capture();
  if (const cudaError_t error = machine->outcome()) return error;
  if (machine->ignores_graphs) return cudaSuccess;
  for (const CUgraphNode_st& node : executable->nodes) node.enqueue(stream);
  ++machine->counts.graph_launches;
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  --Machine::Lock()->objects;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  delete executable;
  --Machine::Lock()->objects;
  return cudaSuccess;
}
