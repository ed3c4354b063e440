// Cameras put 10 or 12 bits in 16 without saying so, and the top 8 would be nearly black.
#pragma once

#include "imaging/depth.h"
#include "runtime/executor.h"

namespace cellular {

/// Makes 16-bit frames share one scale, which keeps the highest 8 bits that any of them uses.
class SharedDepth {
 public:
  /// `used` is a word of the executor's memory.
  SharedDepth(Executor& executor, uint32_t* used) : executor_(executor), used_(used) {}

  /// The frame, to be read at the scale of all that have been added by then.
  Frame add(Frame frame) {
    if (frame.layout != Frame::Layout::gray16) return frame;
    if (is_empty_) executor_.fill(used_, 0, sizeof *used_);
    is_empty_ = false;
    executor_.launch(FindUsedBits{frame, used_}, {frame.height});
    frame.used_bits = used_;
    return frame;
  }

  void clear() { is_empty_ = true; }

 private:
  Executor& executor_;
  uint32_t* used_;
  bool is_empty_ = true;
};

}  // namespace cellular
