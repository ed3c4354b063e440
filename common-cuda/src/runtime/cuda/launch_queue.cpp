#include "runtime/cuda/launch_queue.h"

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/cuda/status.h"

namespace cellular::cuda {
namespace {

// Launching a graph costs about as much as launching a few kernels.
constexpr size_t kShortestGraph = 4;
// The GPU has nothing to do while a run is collected.
constexpr size_t kLongestRun = 512;
constexpr size_t kMostRuns = 16;
// A stream whose frames take turns between two sets of planes gets a graph for each, once more
// than one call in this many differs.
constexpr size_t kMostVariants = 2;
constexpr size_t kSameVariant = 8;

// A call as CUDA wants it. It points into itself.
class Parameters {
 public:
  Parameters(const CudaKernel& kernel, const std::vector<char>& arguments)
      : pointers_{const_cast<char*>(arguments.data()), const_cast<CudaLayout*>(&kernel.layout)} {
    const auto dimensions = [](Grid grid) { return dim3(grid.width, grid.height, grid.layers); };
    node.func = const_cast<void*>(kernel.function);
    node.gridDim = dimensions(kernel.blocks);
    node.blockDim = dimensions(kernel.threads);
    node.sharedMemBytes = kernel.shared_bytes;
    node.kernelParams = pointers_.data();
  }
  Parameters(const Parameters&) = delete;
  Parameters& operator=(const Parameters&) = delete;

  cudaKernelNodeParams node{};

 private:
  std::array<void*, 2> pointers_;
};

}  // namespace

void LaunchQueue::add(const Launch& launch, const CudaKernel& kernel) {
  if (waiting_ == calls_.size()) calls_.emplace_back();
  Call& call = calls_[waiting_];
  call.kernel = kernel;
  call.name = launch.name;
  // Padding that differs costs only a needless update. GCC 12.2's __builtin_clear_padding
  // would clear members too.
  const auto* const bytes = static_cast<const char*>(launch.kernel);
  call.arguments.assign(bytes, bytes + launch.kernel_bytes);
  if (++waiting_ == kLongestRun) send();
}

void LaunchQueue::send() {
  if (waiting_ < kShortestGraph || is_capturing()) return send_singly();
  Run* const run = recall();
  if (run == nullptr) {
    remember();
    return send_singly();
  }
  if (!run->executable) build(*run);
  update(*run);
  check(cudaGraphLaunch(run->executable.get(), stream_), "launch a graph");
  waiting_ = 0;
}

void LaunchQueue::send_singly() {
  for (size_t i = 0, count = std::exchange(waiting_, 0); i < count; ++i) {
    const Parameters call(calls_[i].kernel, calls_[i].arguments);
    const cudaKernelNodeParams& node = call.node;
    const auto start =
        calls_[i].kernel.is_cooperative ? cudaLaunchCooperativeKernel : cudaLaunchKernel;
    const cudaError_t status = start(node.func, node.gridDim, node.blockDim, node.kernelParams,
                                     node.sharedMemBytes, stream_);
    if (status != cudaSuccess) check(status, text("launch ", calls_[i].name));
  }
}

// An application may be making a graph of its own, which cannot take the launch of another.
bool LaunchQueue::is_capturing() const {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(stream_, &status), "look at the stream");
  return status != cudaStreamCaptureStatusNone;
}

LaunchQueue::Run* LaunchQueue::recall() {
  const auto same_function = [](const Call& a, const Call& b) {
    return a.kernel.function == b.kernel.function;
  };
  auto nearest = runs_.end();
  size_t fewest_changes = SIZE_MAX;
  size_t variants = 0;
  for (auto run = runs_.begin(); run != runs_.end(); ++run) {
    if (run->calls.size() != waiting_) continue;
    if (!std::equal(run->calls.begin(), run->calls.end(), calls_.begin(), same_function)) continue;
    ++variants;
    size_t changes = 0;
    for (size_t i = 0; i < waiting_; ++i) changes += run->calls[i] == calls_[i] ? 0 : 1;
    if (changes < fewest_changes) nearest = run;
    fewest_changes = min(fewest_changes, changes);
  }
  if (variants < kMostVariants && fewest_changes > waiting_ / kSameVariant) return nullptr;
  runs_.splice(runs_.begin(), runs_, nearest);
  return &runs_.front();
}

// A graph that is still running outlives its handle.
void LaunchQueue::remember() {
  runs_.push_front({{calls_.begin(), calls_.begin() + static_cast<ptrdiff_t>(waiting_)}});
  if (runs_.size() > kMostRuns) runs_.pop_back();
}

// From the waiting calls: the run's own may point to memory that has since been freed.
void LaunchQueue::build(Run& run) const {
  cudaGraph_t graph = nullptr;
  check(cudaGraphCreate(&graph, 0), "create a graph");
  run.graph.reset(graph);
  run.nodes.resize(waiting_);
  for (size_t i = 0; i < waiting_; ++i) {
    run.calls[i] = calls_[i];
    const Parameters call(calls_[i].kernel, calls_[i].arguments);
    check(cudaGraphAddKernelNode(&run.nodes[i], graph, i > 0 ? &run.nodes[i - 1] : nullptr,
                                 i > 0 ? 1 : 0, &call.node),
          "add to a graph");
    if (!calls_[i].kernel.is_cooperative) continue;
    cudaKernelNodeAttrValue value{};
    value.cooperative = 1;
    check(cudaGraphKernelNodeSetAttribute(run.nodes[i], cudaKernelNodeAttributeCooperative, &value),
          "add to a graph");
  }
  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiate(&executable, graph, 0), "prepare a graph");
  run.executable.reset(executable);
}

// Launches of the graph that are already queued keep their arguments.
void LaunchQueue::update(Run& run) const {
  for (size_t i = 0; i < waiting_; ++i) {
    if (run.calls[i] == calls_[i]) continue;
    const Parameters call(calls_[i].kernel, calls_[i].arguments);
    check(cudaGraphExecKernelNodeSetParams(run.executable.get(), run.nodes[i], &call.node),
          "update a graph");
    run.calls[i] = calls_[i];
  }
}

}  // namespace cellular::cuda
