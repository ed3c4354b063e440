#include "runtime/cuda/context.h"

#include "runtime/cuda/status.h"
#include "runtime/cuda_executor.h"

namespace cellular::cuda {
namespace {

// The driver is not linked, so that the library loads without one.
struct Driver {
  // Converts to any function. The version is one in which each had the form that <cuda.h> declares.
  struct EntryPoint {
    template <class Function>
    operator Function*() const {
      constexpr unsigned kVersion = 12000;
      void* found = nullptr;
      check(cudaGetDriverEntryPointByVersion(name, &found, kVersion, cudaEnableDefault, nullptr),
            text("find ", name));
      if (found == nullptr) throw BackendError(text("the NVIDIA driver has no ", name));
      return reinterpret_cast<Function*>(found);
    }
    const char* name;
  };

  CUresult (*find_device)(CUdevice*, int) = EntryPoint{"cuDeviceGet"};
  CUresult (*retain_primary)(CUcontext*, CUdevice) = EntryPoint{"cuDevicePrimaryCtxRetain"};
  CUresult (*current_context)(CUcontext*) = EntryPoint{"cuCtxGetCurrent"};
  CUresult (*current_device)(CUdevice*) = EntryPoint{"cuCtxGetDevice"};
  CUresult (*push)(CUcontext) = EntryPoint{"cuCtxPushCurrent"};
  CUresult (*pop)(CUcontext*) = EntryPoint{"cuCtxPopCurrent"};
  CUresult (*ask_of_pointer)(void*, CUpointer_attribute,
                             CUdeviceptr) = EntryPoint{"cuPointerGetAttribute"};
  CUresult (*exchange_capture_mode)(CUstreamCaptureMode*) = EntryPoint{
      "cuThreadExchangeStreamCaptureMode"};

  // The two APIs number their errors alike.
  void require(CUresult result, std::string_view action) const {
    check(static_cast<cudaError_t>(result), action);
  }

  // Returns false for a pointer of which the driver knows no such thing.
  bool look_up(void* answer, CUpointer_attribute question, const void* pointer) const {
    const CUresult result =
        ask_of_pointer(answer, question, reinterpret_cast<CUdeviceptr>(pointer));
    if (result != CUDA_ERROR_INVALID_VALUE) require(result, "look up a pointer");
    return result == CUDA_SUCCESS;
  }
};

const Driver& driver() {
  static const Driver functions;
  return functions;
}

CUdevice device_of(CUcontext context) {
  const InContext scope(context);
  CUdevice device = 0;
  driver().require(driver().current_device(&device), "find a context's device");
  return device;
}

}  // namespace

CUcontext choose_context(const Execution& execution) {
  CUdevice device = 0;
  driver().require(driver().find_device(&device, execution.cuda_device), "find the device");
  auto* context = static_cast<CUcontext>(execution.cuda_context);
  if (context != nullptr) {
    if (device_of(context) == device) return context;
    reject("cuda_context is not on cuda_device, which is GPU ", execution.cuda_device);
  }
  driver().require(driver().current_context(&context), "find the current context");
  if (context != nullptr && device_of(context) == device) return context;
  driver().require(driver().retain_primary(&context, device),
                   text("start on GPU ", execution.cuda_device));
  return context;
}

InContext::InContext(CUcontext context) {
  if (is_cuda_left_in_parent()) throw BackendError(why_ended());
  driver().require(driver().push(context), "enter its context");
}

InContext::~InContext() {
  CUcontext popped = nullptr;
  driver().pop(&popped);
}

RelaxedCapture::RelaxedCapture() {
  driver().require(driver().exchange_capture_mode(&other_), "work beside a capture");
}

RelaxedCapture::~RelaxedCapture() { driver().exchange_capture_mode(&other_); }

Residence residence_of(const void* pointer) {
  unsigned type = 0;
  if (!driver().look_up(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, pointer)) {
    return Residence::pageable;
  }
  // The host may touch managed memory as soon as a copy returns, as it may pinned memory.
  unsigned is_managed = 0;
  driver().look_up(&is_managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, pointer);
  return type == CU_MEMORYTYPE_HOST || is_managed != 0 ? Residence::pinned : Residence::device;
}

bool is_reachable(const void* pointer) {
  CUdeviceptr address = 0;
  return driver().look_up(&address, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, pointer);
}

}  // namespace cellular::cuda
