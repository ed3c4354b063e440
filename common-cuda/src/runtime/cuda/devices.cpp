// What GPUs there are, and why one cannot be used. Nothing here makes a context.
#include "runtime/cuda/status.h"
#include "runtime/cuda_executor.h"

namespace cellular {
namespace {

// As 1000 times the major version plus 10 times the minor; 0 if there is no driver.
int driver_version() {
  int version = 0;
  return cudaDriverGetVersion(&version) == cudaSuccess ? version : 0;
}

struct DeviceCount {
  int count = 0;
  std::string obstacle{};  ///< If there are none.
};

DeviceCount count_devices() {
  if (std::string ending = cuda::why_ended(); !ending.empty()) return {0, std::move(ending)};
  const int version = driver_version();
  if (version == 0) return {0, "no NVIDIA driver is installed, so there is no GPU to use"};
  cuda::watch_for_forks();
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess) return {count};
  cudaGetLastError();
  if (status != cudaErrorInsufficientDriver) {
    return {0, text("no GPU can be used: ", cudaGetErrorString(status))};
  }
  return {0, text("the NVIDIA driver is too old: it supports CUDA ", version / 1000, '.',
                  version % 1000 / 10, ", and this build needs ", CUDART_VERSION / 1000, ".0")};
}

int architecture_of(int device) {
  return 10 * cuda::attribute(cudaDevAttrComputeCapabilityMajor, device) +
         cuda::attribute(cudaDevAttrComputeCapabilityMinor, device);
}

}  // namespace

bool has_cuda_driver() { return is_cuda_left_in_parent() || driver_version() != 0; }

std::string why_no_cuda(int device) try {
  const auto [count, obstacle] = count_devices();
  if (!obstacle.empty()) return obstacle;
  if (device < 0 || device >= count) {
    return text("there is no CUDA device ", device, "; the GPUs are numbered 0 to ", count - 1);
  }
  const int architecture = architecture_of(device);
  if (architecture >= CELLULAR_OLDEST_CUDA_ARCH) return {};
  return text("GPU ", device, " is sm_", architecture, ", and this build needs sm_",
              CELLULAR_OLDEST_CUDA_ARCH, " or later");
} catch (const BackendError& error) {
  return error.what();
}

std::vector<CudaDevice> cuda_devices() {
  std::vector<CudaDevice> devices;
  for (int id = 0, count = count_devices().count; id < count; ++id) {
    cudaDeviceProp properties{};
    cuda::check(cudaGetDeviceProperties(&properties, id), "describe the device");
    devices.push_back({id, properties.name, architecture_of(id), properties.multiProcessorCount,
                       static_cast<int64_t>(properties.totalGlobalMem), why_no_cuda(id)});
  }
  return devices;
}

}  // namespace cellular
