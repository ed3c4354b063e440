// Where an element's frames lie: which CUDA context and stream it uses, which kind of memory it
// asks upstream for, and which pools its buffers come from.
#pragma once

#include <map>
#include <string_view>

#include "cellular/execution.h"
#include "common/gpu.h"
#include "common/locked.h"

namespace cellmat {

class Element;

class FrameMemory {
 public:
  explicit FrameMemory(const Element& owner) : owner_(owner) {}

  // These are for any thread.

  /// Returns false unless it is a query for the context, and there is one.
  bool answer_context_query(GstQuery* query) const;
  /// Amends the answer to a caps query on a sink pad. CUDA memory comes first if the element can
  /// use it there. Otherwise it is left out, unless the neighbours allow nothing else: NVIDIA's
  /// decoder takes it whenever it is offered, and then neither videoconvert nor deinterlace can
  /// touch the frames.
  void choose_offered_memory(GstPad* pad, GstQuery* answered) const;
  /// Tells upstream that any strides and plane offsets will do. For CUDA memory it also offers a
  /// pool, through which upstream can share the stream. From then on the stream stays.
  bool propose_pool(GstQuery* query);

  // The rest is for the streaming thread.

  /// Leaves a configured pool in an allocation query that downstream has answered: downstream's own
  /// if it will take the configuration, so that a sink need not copy.
  bool decide_pool(GstQuery* query);
  /// A plain buffer, which is used again for that meta while the size stays the same.
  Ref<GstBuffer> acquire_bytes(const char* meta, gsize size);

  /// For the core object. Empty for the CPU, and if the device cannot be used.
  Gpu gpu_for_work(cellular::Backend backend, int device);
  /// Notes where that object runs: empty for the CPU.
  void work_on(Gpu gpu) { working_ = std::move(gpu); }
  /// Where the core object can use the buffer in place; else empty. The first time that frames go
  /// from one GPU context to another through the host, it posts a warning.
  Gpu gpu_for(GstBuffer* buffer);

  /// Buffers that are still in use are freed when they come back.
  void release();

 private:
  struct Shared {
    Gpu gpu;
    bool has_offered_stream = false;
  };

  Gpu find_gpu();
  Gpu gpu_for_output(GstBufferPool* downstream);

  const Element& owner_;
  Locked<Shared> shared_;
  int device_ = 0;
  bool has_looked_for_device_ = false;
  Gpu working_;
  bool has_warned_of_detour_ = false;
  std::map<std::string_view, std::pair<Ref<GstBufferPool>, gsize>> byte_pools_;
};

/// Answers upstream for an element that passes its frames on through `source`: downstream chooses,
/// but may not ask for a crop meta, which the element would not follow.
bool ask_downstream(GstPad* source, GstQuery* query);

/// Of an allocation query.
void remove_pools(GstQuery* query);

}  // namespace cellmat
