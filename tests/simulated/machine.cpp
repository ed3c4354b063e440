#include "simulated/machine.h"

#include <pthread.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "runtime/capability.h"
#include "runtime/cuda/status.h"
#include "runtime/host_executor.h"

namespace cellular::testing {
namespace {

using Kind = CUstream_st::Kind;

bool is_forked = false;

bool is_default(CUstream stream) { return stream == nullptr || stream == cudaStreamLegacy; }

void refuse_forked_child() { insist(!is_forked, "a call from a forked child"); }

// Whether work in one waits for earlier work in the other.
bool are_ordered(const CUstream_st& a, const CUstream_st& b) {
  if (a.context != b.context) return false;
  const auto meets_legacy = [](Kind first, Kind second) {
    return first == Kind::legacy && second == Kind::blocking;
  };
  return a.id == b.id || meets_legacy(a.kind, b.kind) || meets_legacy(b.kind, a.kind);
}

}  // namespace

void insist(bool condition, const char* misuse) {
  if (condition) return;
  std::fprintf(stderr, "The simulated GPU met %s.\n", misuse);
  std::abort();
}

void with_simulated_gpu(const std::function<void(SimulatedGpu&)>& f) { f(*Machine::Lock()); }

void reset_simulated_gpu() {
  forget_trials();
  cuda::forget_fault();
  Machine::Lock()->reset();
}

Machine::Machine() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe)
  if (const char* version = std::getenv("SIMULATED_DRIVER_VERSION")) {
    driver_version = std::stoi(version);
  }
  // NOLINTNEXTLINE(concurrency-mt-unsafe)
  if (const char* name = std::getenv("SIMULATED_BROKEN_KERNEL")) broken_kernel = name;
}

// Never destroyed, as libraries call CUDA while the program exits.
Machine& Machine::instance() {
  refuse_forked_child();
  static auto* const machine = new Machine;
  return *machine;
}

void Machine::start() {
  [[maybe_unused]] static const int watching =
      pthread_atfork(nullptr, nullptr, [] { is_forked = true; });
}

cudaError_t Machine::outcome(cudaError_t failure) {
  if (fault != cudaSuccess) return fault;
  return fails() ? failure : cudaSuccess;
}

bool Machine::captures(CUstream stream) const {
  return is_capturing && !is_default(stream) && stream->kind == Kind::independent;
}

bool Machine::is_allocation_unsafe() const {
  return is_capturing && capture_mode() != CU_STREAM_CAPTURE_MODE_RELAXED;
}

cudaError_t Machine::spoil_capture() {
  ++counts.spoilt_captures;
  return cudaErrorStreamCaptureUnsupported;
}

void Machine::reset() {
  context_stack().clear();
  for (const auto& [device, primary] : std::exchange(primaries_, {})) destroy_context(primary);
  fault = cudaSuccess;
  SimulatedGpu& state = *this;
  state = {.counts = {}, .objects = objects, .used_bytes = used_bytes, .contexts = contexts};
}

CUcontext Machine::create_context(int device) {
  contexts.push_back(device);
  return new CUctx_st{device};
}

void Machine::destroy_context(CUcontext context) {
  run_all_in(context);
  for (const auto& [memory, block] : blocks_) {
    insist(block.owner != context, "memory that outlives its context");
  }
  contexts.erase(std::find(contexts.begin(), contexts.end(), context->device));
  std::erase(context_stack(), context);
  delete context;
}

CUcontext Machine::primary_context(int device) {
  CUcontext& primary = primaries_[device];
  if (primary == nullptr) primary = create_context(device);
  return primary;
}

std::vector<CUcontext>& Machine::context_stack() {
  refuse_forked_child();
  thread_local std::vector<CUcontext> stack;
  return stack;
}

CUstreamCaptureMode& Machine::capture_mode() {
  thread_local CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  return mode;
}

CUcontext Machine::context() {
  if (context_stack().empty()) context_stack().push_back(primary_context(0));
  return context_stack().back();
}

void* Machine::allocate(size_t bytes, bool is_pinned) {
  const auto size = static_cast<int64_t>(is_pinned ? 0 : bytes);
  if (used_bytes + size > memory_bytes) return nullptr;
  void* const memory = is_pinned ? new char[bytes] : context()->executor.allocate(bytes);
  blocks_[static_cast<char*>(memory)] = {bytes, context(), is_pinned};
  used_bytes += size;
  ++objects;
  return memory;
}

void Machine::free(void* memory) {
  const auto node = blocks_.extract(static_cast<char*>(memory));
  insist(!node.empty(), "a second free");
  const Block& block = node.mapped();
  insist(block.owner == context(), "a free of another context's memory");
  run_all_in(block.owner);
  --objects;
  if (block.is_pinned) {
    delete[] node.key();
  } else {
    block.owner->executor.release(memory);
    used_bytes -= static_cast<int64_t>(block.bytes);
  }
}

const Machine::Block* Machine::block_of(const void* pointer, size_t bytes) const {
  const auto after = blocks_.upper_bound(static_cast<const char*>(pointer));
  if (after == blocks_.begin()) return nullptr;
  const auto& [start, block] = *std::prev(after);
  const size_t offset = reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(start);
  if (offset >= block.bytes) return nullptr;
  insist(offset + bytes <= block.bytes, "a copy or a fill beyond its block");
  return &block;
}

CUstream Machine::create_stream(bool is_blocking) {
  ++objects;
  return new CUstream_st{context(), is_blocking ? Kind::blocking : Kind::independent, ++clock_};
}

void Machine::destroy_stream(CUstream stream) {
  mark(stream);
  --objects;
  delete stream;
}

Machine::Mark Machine::mark(CUstream stream) {
  if (is_default(stream)) return {{context(), Kind::legacy, 0}, ++clock_};
  insist(stream->context == context(), "another context's stream");
  return {*stream, ++clock_};
}

void Machine::enqueue(CUstream stream, std::function<void()> work) {
  queued_.push_back({mark(stream), [this, work = std::move(work)] {
                       if (fault == cudaSuccess) work();
                     }});
}

void Machine::enqueue_copy(CUstream stream, const Transfer& transfer) {
  const auto block_at = [&](const void* first, ptrdiff_t pitch) {
    insist(pitch >= static_cast<ptrdiff_t>(transfer.row_bytes), "a pitch that is too small");
    return block_of(first, pitch * (transfer.rows - 1) + transfer.row_bytes);
  };
  const auto device_of = [](const Block* block) {
    return block == nullptr || block->is_pinned ? nullptr : &block->owner->executor;
  };
  const Block* const to = block_at(transfer.to, transfer.to_pitch);
  const Block* const from = block_at(transfer.from, transfer.from_pitch);
  Executor* const target = device_of(to);
  Executor* const source = device_of(from);

  const auto pitch = static_cast<ptrdiff_t>(transfer.row_bytes);
  if (target != nullptr && source == nullptr) counts.uploaded_bytes += pitch * transfer.rows;
  if (target == nullptr && source != nullptr) counts.downloaded_bytes += pitch * transfer.rows;
  if ((target != nullptr && from == nullptr) || (source != nullptr && to == nullptr)) {
    ++counts.pageable_copies;
  }
  enqueue(stream, [=] {
    std::vector<char> bus(pitch * transfer.rows);
    const auto carry = [](Executor* device, const Transfer& leg) {
      device != nullptr ? device->copy(leg) : copy_rows(leg);
    };
    carry(source, {bus.data(), pitch, transfer.from, transfer.from_pitch, transfer.row_bytes,
                   transfer.rows});
    carry(target,
          {transfer.to, transfer.to_pitch, bus.data(), pitch, transfer.row_bytes, transfer.rows});
  });
  // CUDA is done with pageable memory when the call returns.
  if (to == nullptr || from == nullptr) run_up_to(mark(stream));
}

void Machine::run_up_to(const Mark& mark) {
  std::map<int64_t, CUstream_st> needed{{mark.stream.id, mark.stream}};
  std::list<Work> due;
  for (auto after = queued_.end(); after != queued_.begin();) {
    const auto work = std::prev(after);
    const auto waits = [&](const auto& other) {
      return are_ordered(other.second, work->place.stream);
    };
    if (work->place.time > mark.time || std::none_of(needed.begin(), needed.end(), waits)) {
      --after;
      continue;
    }
    needed.emplace(work->place.stream.id, work->place.stream);
    due.splice(due.begin(), queued_, work);
  }
  for (const Work& work : due) work.run();
}

void Machine::wait_for(CUstream stream) {
  ++counts.waits;
  run_up_to(mark(stream));
}

void Machine::run_all_in(CUcontext context) {
  queued_.remove_if([&](const Work& work) {
    if (work.place.stream.context == context) work.run();
    return work.place.stream.context == context;
  });
}

}  // namespace cellular::testing
