// The runtime's functions for devices, memory, streams and events.
#include <cstdio>
#include <optional>
#include <string_view>

#include "simulated/machine.h"

using cellular::testing::insist;
using cellular::testing::Machine;

struct CUevent_st {
  std::optional<Machine::Mark> mark;
};

namespace {

cudaError_t allocate(void** memory, size_t bytes, bool is_pinned) {
  const Machine::Lock machine;
  *memory = nullptr;
  if (machine->is_allocation_unsafe()) return machine->spoil_capture();
  if (const cudaError_t error = machine->outcome(cudaErrorMemoryAllocation)) return error;
  *memory = machine->allocate(bytes, is_pinned);
  return *memory != nullptr ? cudaSuccess : cudaErrorMemoryAllocation;
}

}  // namespace

const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
    case cudaErrorMemoryAllocation: return "out of memory";
    case cudaErrorIllegalAddress: return "an illegal memory access was encountered";
    case cudaErrorUnsupportedPtxVersion:
      return "the PTX was compiled with an unsupported toolchain";
    default: return "a simulated failure";
  }
}

cudaError_t cudaGetLastError() { return cudaSuccess; }

cudaError_t cudaDriverGetVersion(int* version) {
  *version = Machine::Lock()->driver_version;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  const Machine::Lock machine;
  if (machine->driver_version / 1000 < CUDART_VERSION / 1000) return cudaErrorInsufficientDriver;
  Machine::start();
  if (machine->architectures.empty() || machine->fails()) return cudaErrorNoDevice;
  *count = static_cast<int>(machine->architectures.size());
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int device) {
  const Machine::Lock machine;
  const int architecture = machine->architectures.at(device);
  const std::map<cudaDeviceAttr, int> values{
      {cudaDevAttrComputeCapabilityMajor, architecture / 10},
      {cudaDevAttrComputeCapabilityMinor, architecture % 10},
      {cudaDevAttrMultiProcessorCount, Machine::kMultiprocessors},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, machine->shared_bytes}};
  *value = values.at(which);
  return machine->fails() ? cudaErrorUnknown : cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  *properties = {};
  std::snprintf(properties->name, sizeof properties->name, "Simulated GPU %d", device);
  properties->totalGlobalMem = Machine::Lock()->memory_bytes;
  return cudaDeviceGetAttribute(&properties->multiProcessorCount, cudaDevAttrMultiProcessorCount,
                                device);
}

cudaError_t cudaSetDevice(int device) {
  Machine::context_stack() = {Machine::Lock()->primary_context(device)};
  return cudaSuccess;
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* symbol, void** function,
                                             unsigned /*version*/, unsigned long long /*flags*/,
                                             cudaDriverEntryPointQueryResult* /*result*/) {
#define ENTRY_POINT(name) \
  { #name, reinterpret_cast < void*>(name) }
  const std::map<std::string_view, void*> functions{
      {"cuCtxCreate", reinterpret_cast<void*>(cuCtxCreate_v2)},
      ENTRY_POINT(cuCtxDestroy),
      ENTRY_POINT(cuDeviceGet),
      ENTRY_POINT(cuDevicePrimaryCtxRetain),
      ENTRY_POINT(cuCtxGetCurrent),
      ENTRY_POINT(cuCtxGetDevice),
      ENTRY_POINT(cuCtxPushCurrent),
      ENTRY_POINT(cuCtxPopCurrent),
      ENTRY_POINT(cuThreadExchangeStreamCaptureMode),
      ENTRY_POINT(cuPointerGetAttribute)};
#undef ENTRY_POINT
  *function = functions.at(symbol);
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** memory, size_t bytes) { return allocate(memory, bytes, false); }
cudaError_t cudaMallocHost(void** memory, size_t bytes) { return allocate(memory, bytes, true); }

cudaError_t cudaFree(void* memory) {
  const Machine::Lock machine;
  if (machine->is_allocation_unsafe()) machine->spoil_capture();
  machine->free(memory);
  return machine->fault;
}

cudaError_t cudaFreeHost(void* memory) { return cudaFree(memory); }

cudaError_t cudaMemsetAsync(void* memory, int value, size_t bytes, cudaStream_t stream) {
  const Machine::Lock machine;
  if (const cudaError_t error = machine->outcome()) return error;
  const Machine::Block* const block = machine->block_of(memory, bytes);
  insist(block != nullptr && block->owner == machine->context(), "a fill of foreign memory");
  machine->enqueue(stream, [=, context = block->owner] {
    context->executor.fill(memory, static_cast<uint8_t>(value), bytes);
  });
  return cudaSuccess;
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  const Machine::Lock machine;
  if (const cudaError_t error = machine->outcome()) return error;
  const Machine::Block* const device_side =
      machine->block_of(kind == cudaMemcpyHostToDevice ? to : from);
  insist(kind == cudaMemcpyDefault || (device_side != nullptr && !device_side->is_pinned),
         "a copy in the wrong direction");
  machine->enqueue_copy(
      stream, {to, static_cast<ptrdiff_t>(to_pitch), from, static_cast<ptrdiff_t>(from_pitch),
               width, static_cast<int>(height)});
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  const Machine::Lock machine;
  if (const cudaError_t error = machine->outcome(cudaErrorMemoryAllocation)) return error;
  *stream = machine->create_stream(flags != cudaStreamNonBlocking);
  return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, 0); }

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  Machine::Lock()->destroy_stream(stream);
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const Machine::Lock machine;
  if (machine->captures(stream)) return machine->spoil_capture();
  machine->wait_for(stream);
  return machine->outcome();
}

cudaError_t cudaDeviceSynchronize() {
  const Machine::Lock machine;
  if (machine->is_capturing) return machine->spoil_capture();
  ++machine->counts.waits;
  machine->run_all_in(machine->context());
  return machine->outcome();
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  const Machine::Lock machine;
  *status = machine->captures(stream) ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
  return machine->outcome();
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  const Machine::Lock machine;
  if (const cudaError_t error = machine->outcome(cudaErrorMemoryAllocation)) return error;
  *event = new CUevent_st;
  ++machine->objects;
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  --Machine::Lock()->objects;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  const Machine::Lock machine;
  if (const cudaError_t error = machine->outcome()) return error;
  event->mark = machine->mark(stream);
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  const Machine::Lock machine;
  if (const cudaError_t error = machine->outcome()) return error;
  if (!event->mark) return cudaSuccess;
  machine->enqueue(stream, [mark = *event->mark] { Machine::Lock()->run_up_to(mark); });
  return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  const Machine::Lock machine;
  if (event->mark) machine->run_up_to(*event->mark);
  return machine->outcome();
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t /*start*/, cudaEvent_t /*end*/) {
  *milliseconds = 0;
  return cudaSuccess;
}
