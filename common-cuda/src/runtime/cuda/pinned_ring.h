#pragma once

#include <array>

#include "runtime/cuda/marker.h"
#include "runtime/executor.h"

namespace cellular::cuda {

/// Takes pageable memory to and from the device in pieces, through a ring of pinned buffers. The
/// bus carries one piece while the processor copies the next, and an upload waits for no kernel.
class PinnedRing {
 public:
  /// The source has been read when this returns.
  void upload(const Transfer& transfer, cudaStream_t stream);
  /// The destination is complete when this returns.
  void download(const Transfer& transfer, cudaStream_t stream);

 private:
  /// Smaller pieces overlap better, and each costs a few microseconds.
  static constexpr size_t kSlotBytes = size_t{1} << 20;
  /// Together they hold a frame of 1080p RGBA.
  static constexpr size_t kSlots = 8;

  struct Slot {
    Owned<char*> memory;
    Marker used;  ///< After the last copy from or to it.
  };

  /// The slot for a piece, once the bus is done with it.
  Slot& free_slot(size_t piece);

  std::array<Slot, kSlots> slots_;
  size_t next_ = 0;  ///< Counts the pieces.
};

}  // namespace cellular::cuda
