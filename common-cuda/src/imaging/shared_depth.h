// Cameras put 10 or 12 bits in 16 without saying so, and the top 8 would be nearly black.
#pragma once

#include "imaging/depth.h"
#include "runtime/executor.h"

namespace cellular {

/// Makes 16-bit frames share one scale, which keeps the highest 8 bits that any of them needs.
class SharedDepth {
 public:
  /// `tally` is in the executor's memory.
  SharedDepth(Executor& executor, DepthTally* tally) : executor_(executor), tally_(tally) {}

  /// The frame, to be read at the scale of all that have been added by then.
  Frame add(Frame frame) {
    if (frame.layout != Frame::Layout::gray16) return frame;
    if (is_empty_) executor_.fill(tally_, 0, sizeof *tally_);
    is_empty_ = false;
    executor_.launch(CountDeepValues{frame, tally_},
                     {ceil_div(frame.height, CountDeepValues::kRows)});
    executor_.launch(ChooseDepth{tally_, frame.width * frame.height}, {});
    frame.found_drop_bits = &tally_->drop_bits;
    return frame;
  }

  void clear() { is_empty_ = true; }

 private:
  Executor& executor_;
  DepthTally* tally_;
  bool is_empty_ = true;
};

}  // namespace cellular
