// The driver's functions that the core and GStreamer's CUDA library call.
#include <cstdio>

#include "simulated/machine.h"

using cellular::testing::insist;
using cellular::testing::Machine;

namespace {

// The runtime's codes are the driver's.
CUresult result_of(cudaError_t status) { return static_cast<CUresult>(status); }

void* pointer_at(CUdeviceptr address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

// Unlike the runtime, the driver makes no context by itself.
void require_context() { insist(!Machine::context_stack().empty(), "a call with no context"); }

}  // namespace

CUresult cuInit(unsigned /*flags*/) {
  Machine::start();
  return Machine::Lock()->driver_version > 0 ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuGetErrorString(CUresult error, const char** text) {
  *text = cudaGetErrorString(static_cast<cudaError_t>(error));
  return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char** text) { return cuGetErrorString(error, text); }

CUresult cuDriverGetVersion(int* version) { return result_of(cudaDriverGetVersion(version)); }

CUresult cuDeviceGetCount(int* count) { return result_of(cudaGetDeviceCount(count)); }

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  *device = ordinal;
  const bool exists = ordinal < std::ssize(Machine::Lock()->architectures);
  return exists ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char* name, int length, CUdevice /*device*/) {
  std::snprintf(name, length, "Simulated GPU");
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice /*device*/) {
  *value = which == CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT ? 512 : 0;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  const Machine::Lock machine;
  if (machine->fails() || machine->memory_bytes == 0) return CUDA_ERROR_OUT_OF_MEMORY;
  *context = machine->primary_context(device);
  return CUDA_SUCCESS;
}

CUresult cuCtxCreate_v2(CUcontext* context, unsigned /*flags*/, CUdevice device) {
  const Machine::Lock machine;
  if (machine->memory_bytes == 0) return CUDA_ERROR_OUT_OF_MEMORY;
  return cuCtxPushCurrent(*context = machine->create_context(device));
}

CUresult cuCtxDestroy(CUcontext context) {
  Machine::Lock()->destroy_context(context);
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
  Machine::context_stack().push_back(context);
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  require_context();
  if (context != nullptr) *context = Machine::context_stack().back();
  Machine::context_stack().pop_back();
  return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  *context = Machine::context_stack().empty() ? nullptr : Machine::context_stack().back();
  return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice* device) {
  require_context();
  *device = Machine::context_stack().back()->device;
  return CUDA_SUCCESS;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  std::swap(*mode, Machine::capture_mode());
  return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void* answer, CUpointer_attribute question, CUdeviceptr pointer) {
  const Machine::Lock machine;
  if (machine->fails()) return CUDA_ERROR_UNKNOWN;
  const Machine::Block* const block = machine->block_of(pointer_at(pointer));
  if (block == nullptr) return CUDA_ERROR_INVALID_VALUE;
  if (question == CU_POINTER_ATTRIBUTE_MEMORY_TYPE) {
    *static_cast<unsigned*>(answer) = block->is_pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
    return CUDA_SUCCESS;
  }
  if (question == CU_POINTER_ATTRIBUTE_IS_MANAGED) {
    *static_cast<unsigned*>(answer) = 0;
    return CUDA_SUCCESS;
  }
  *static_cast<CUdeviceptr*>(answer) = pointer;
  return block->owner == machine->context() ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemAllocPitch(CUdeviceptr* address, size_t* pitch, size_t width, size_t height,
                         unsigned /*element_bytes*/) {
  require_context();
  *pitch = cellular::round_up(width, 512);
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, *pitch * height);
  *address = reinterpret_cast<CUdeviceptr>(memory);
  return result_of(status);
}

CUresult cuMemAllocHost(void** memory, size_t bytes) {
  require_context();
  return result_of(cudaMallocHost(memory, bytes));
}

CUresult cuMemFree(CUdeviceptr address) { return result_of(cudaFree(pointer_at(address))); }
CUresult cuMemFreeHost(void* memory) { return result_of(cudaFreeHost(memory)); }

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* copy, CUstream stream) {
  require_context();
  insist(copy->srcXInBytes + copy->srcY + copy->dstXInBytes + copy->dstY == 0, "offsets in a copy");
  return result_of(cudaMemcpy2DAsync(
      copy->dstMemoryType == CU_MEMORYTYPE_HOST ? copy->dstHost : pointer_at(copy->dstDevice),
      copy->dstPitch,
      copy->srcMemoryType == CU_MEMORYTYPE_HOST ? copy->srcHost : pointer_at(copy->srcDevice),
      copy->srcPitch, copy->WidthInBytes, copy->Height, cudaMemcpyDefault, stream));
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D* copy) {
  const CUresult result = cuMemcpy2DAsync(copy, nullptr);
  return result == CUDA_SUCCESS ? cuStreamSynchronize(nullptr) : result;
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  require_context();
  return result_of(cudaStreamCreateWithFlags(stream, flags));
}

CUresult cuStreamDestroy(CUstream stream) { return result_of(cudaStreamDestroy(stream)); }

CUresult cuStreamSynchronize(CUstream stream) {
  require_context();
  return result_of(cudaStreamSynchronize(stream));
}
