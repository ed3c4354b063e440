#pragma once

#include "runtime/cuda/status.h"

namespace cellular::cuda {

/// A place in a stream, for others to wait for. Until it is set, nothing waits.
class Marker {
 public:
  /// After all that has been queued. Whatever waits already keeps the old place.
  void set(cudaStream_t stream) {
    if (!event_) {
      cudaEvent_t event = nullptr;
      check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event");
      event_.reset(event);
    }
    check(cudaEventRecord(event_.get(), stream), "record an event");
  }

  void hold_back(cudaStream_t stream) const {
    if (event_) check(cudaStreamWaitEvent(stream, event_.get(), 0), "order two streams");
  }

  void wait() const {
    if (event_) check(cudaEventSynchronize(event_.get()), "run the queued work");
  }

  /// Makes `later` wait for all that `earlier` has been given.
  void order(cudaStream_t earlier, cudaStream_t later) {
    set(earlier);
    hold_back(later);
  }

 private:
  Owned<cudaEvent_t> event_;
};

}  // namespace cellular::cuda
