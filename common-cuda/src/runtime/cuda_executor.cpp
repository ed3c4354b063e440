#include "runtime/cuda_executor.h"

#include <cuda_runtime_api.h>

#include <optional>
#include <unordered_map>

#include "runtime/arguments.h"
#include "runtime/cuda_launcher.h"
#include "runtime/workspace.h"

namespace cellular {
namespace {

void check(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Else the next launch would report it again.
  throw BackendError(text("CUDA failed to ", action, ": ", cudaGetErrorString(status)));
}

int attribute(cudaDeviceAttr which, int device) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, device), "describe the device");
  return value;
}

// Makes a device current for a scope. If it already is, the caller's context stays current too.
class OnDevice {
 public:
  explicit OnDevice(int device) : device_(device) {
    check(cudaGetDevice(&previous_), "find the current device");
    if (previous_ != device_) check(cudaSetDevice(device_), "select the device");
  }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() {
    if (previous_ != device_) cudaSetDevice(previous_);
  }

 private:
  int device_;
  int previous_ = 0;
};

bool is_host_memory(const void* pointer) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, pointer), "look up a pointer");
  return attributes.type != cudaMemoryTypeDevice;
}

class CudaExecutor final : public Executor, private CudaLauncher {
 public:
  explicit CudaExecutor(const Execution& execution)
      : device_(execution.cuda_device),
        multiprocessors_(attribute(cudaDevAttrMultiProcessorCount, device_)),
        shared_limit_(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device_)),
        stream_(static_cast<cudaStream_t>(execution.cuda_stream)),
        owns_stream_(stream_ == nullptr) {
    const OnDevice scope(device_);
    // A blocking stream, so that it follows what the caller has queued on the default one.
    if (owns_stream_) check(cudaStreamCreate(&stream_), "create a stream");
  }

  ~CudaExecutor() override {
    team_memory_.reset();
    if (owns_stream_) cudaStreamDestroy(stream_);
  }

  Backend backend() const override { return Backend::cuda; }
  Memory memory() const override { return Memory::device; }

  void* allocate(size_t bytes) override {
    const OnDevice scope(device_);
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes), text("allocate ", bytes, " bytes"));
    // Overhanging lanes read slack that nothing writes, which initcheck would report.
    const cudaError_t status = cudaMemsetAsync(memory, 0, bytes, stream_);
    if (status != cudaSuccess) release(memory);
    check(status, "clear memory");
    return memory;
  }

  // cudaFree waits for the work that may still use the memory.
  void release(void* memory) noexcept override { cudaFree(memory); }

  void fill(void* memory, uint8_t value, size_t bytes) override {
    const OnDevice scope(device_);
    check(cudaMemsetAsync(memory, value, bytes, stream_), "fill memory");
  }

  void copy(const Transfer& transfer) override {
    const OnDevice scope(device_);
    check(cudaMemcpy2DAsync(transfer.to, transfer.to_pitch, transfer.from, transfer.from_pitch,
                            transfer.row_bytes, transfer.rows, cudaMemcpyDefault, stream_),
          "copy memory");
    if (is_host_memory(transfer.to) || is_host_memory(transfer.from)) wait();
  }

  void finish() override {
    const OnDevice scope(device_);
    if (owns_stream_) wait();
  }

 private:
  void wait() { check(cudaStreamSynchronize(stream_), "run the queued work"); }

  void run(const Launch& launch) override {
    const OnDevice scope(device_);
    launch_ = &launch;
    launch.cuda(*this);
  }

  const Launch& launch() const override { return *launch_; }
  size_t shared_limit() const override { return shared_limit_; }

  int resident_blocks(const void* function, int threads, size_t shared_bytes) override {
    int& blocks = blocks_per_multiprocessor_[function];
    if (blocks == 0) {
      check(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 static_cast<int>(shared_bytes)),
            "reserve shared memory");
      check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, threads, shared_bytes),
            "size a launch");
    }
    return max(blocks, 1) * multiprocessors_;
  }

  char* team_memory(size_t bytes) override { return team_memory_->reserve<char>(bytes); }

  void start(const void* function, Grid blocks, Grid threads, size_t shared_bytes,
             void** arguments) override {
    const auto dimensions = [](Grid grid) { return dim3(grid.width, grid.height, grid.layers); };
    const cudaError_t status = cudaLaunchKernel(function, dimensions(blocks), dimensions(threads),
                                                arguments, shared_bytes, stream_);
    if (status != cudaSuccess) check(status, text("launch ", launch_->name));
  }

  int device_;
  int multiprocessors_;
  size_t shared_limit_;
  cudaStream_t stream_;
  bool owns_stream_;
  const Launch* launch_ = nullptr;
  std::unordered_map<const void*, int> blocks_per_multiprocessor_;
  std::optional<Buffer> team_memory_{std::in_place, *this};
};

}  // namespace

std::string why_no_cuda(int device) {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    return "no NVIDIA driver is installed, so there is no GPU to use";
  }
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    cudaGetLastError();
    return text("no GPU can be used: ", cudaGetErrorString(status));
  }
  if (device < 0 || device >= count) {
    return text("there is no CUDA device ", device, "; the GPUs are numbered 0 to ", count - 1);
  }
  const int major = attribute(cudaDevAttrComputeCapabilityMajor, device);
  const int minor = attribute(cudaDevAttrComputeCapabilityMinor, device);
  if (10 * major + minor < CELLULAR_OLDEST_CUDA_ARCH) {
    return text("GPU ", device, " is sm_", major, minor, ", and this build needs sm_",
                CELLULAR_OLDEST_CUDA_ARCH, " or later");
  }
  return {};
}

std::shared_ptr<Executor> make_cuda_executor(const Execution& execution) {
  const std::string obstacle = why_no_cuda(execution.cuda_device);
  if (!obstacle.empty()) throw BackendError(obstacle);
  return std::make_shared<CudaExecutor>(execution);
}

}  // namespace cellular
