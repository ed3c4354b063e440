// Contexts and pointers, through the driver's API. The runtime's would replace the caller's context
// with a primary one, and is not documented to know the pointers of any other, such as GStreamer's.
#pragma once

#include <cuda.h>

#include "cellular/execution.h"

namespace cellular::cuda {

/// The context that `execution` asks for, as <cellular/execution.h> describes. A primary one stays
/// for the life of the process, as it does with the runtime. Throws BackendError or
/// InvalidArgument.
CUcontext choose_context(const Execution& execution);

/// Makes a context current for a scope, and leaves the thread as it found it.
class InContext {
 public:
  explicit InContext(CUcontext context);
  InContext(const InContext&) = delete;
  InContext& operator=(const InContext&) = delete;
  ~InContext();
};

/// For a scope, this thread may allocate although a stream is being captured.
class RelaxedCapture {
 public:
  RelaxedCapture();
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture();

 private:
  CUstreamCaptureMode other_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

enum class Residence { pageable, pinned, device };
Residence residence_of(const void* pointer);

/// Whether kernels in the current context can use it.
bool is_reachable(const void* pointer);

}  // namespace cellular::cuda
