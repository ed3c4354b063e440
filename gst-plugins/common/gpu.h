// An element's share of the pipeline's CUDA context and stream. gpu.cpp implements it with
// GStreamer's CUDA library, and no_gpu.cpp stands in for that in a build without one.
#pragma once

#include <gst/gst.h>

#include <memory>

#include "common/ref.h"

namespace cellmat {

inline constexpr const char* kCudaMemory = "memory:CUDAMemory";

/// Whether this build takes and gives that memory.
bool has_cuda_memory();
/// Whether GStreamer finds NVIDIA's driver, without which no element can have that memory.
bool has_cuda_driver();

/// A context, and a stream in it if the GStreamer that runs is 1.24 or later; or neither. Copies
/// share them.
class Gpu {
 public:
  Gpu() = default;

  /// That of a neighbour, the pipeline or the application, or else a new one, which the others
  /// will find. Empty if the device cannot be used.
  static Gpu find(GstElement* element, int device);

  explicit operator bool() const { return shared_ != nullptr; }
  bool operator==(const Gpu&) const = default;

  /// These three need a context.
  int device() const;
  /// The same context, with the stream of the pool if that has one.
  Gpu with_stream_of(GstBufferPool* pool) const;
  /// Not yet configured.
  Ref<GstBufferPool> new_pool() const;

  /// For cellular::Execution. Either may be null.
  void* context_handle() const;
  void* stream_handle() const;

  /// Answers a query for the context, and returns false for any other.
  bool answer(GstElement* element, GstQuery* query) const;

  /// Whether it is CUDA memory of this context, or a pool of it.
  bool owns(GstBuffer* buffer) const;
  bool owns(GstBufferPool* pool) const;
  /// Gives a pool's configuration this stream, unless it has another.
  void offer_stream(GstStructure* config) const;

  // For a buffer that it owns. Work in one stream needs no waiting.
  static constexpr int kMapFlag = GST_MAP_FLAG_LAST << 1;
  /// Before the buffer is mapped: waits for what another stream still has to do with it.
  void wait_before_mapping(GstBuffer* buffer, GstMapFlags access) const;
  /// Before it is unmapped: waits for this stream, if the buffer's next user would not.
  void wait_before_unmapping(GstBuffer* buffer) const noexcept;

 private:
  struct ContextAndStream;
  explicit Gpu(std::shared_ptr<const ContextAndStream> shared) : shared_(std::move(shared)) {}

  std::shared_ptr<const ContextAndStream> shared_;
};

/// Of any context.
bool is_cuda_memory(GstBuffer* buffer);

}  // namespace cellmat
