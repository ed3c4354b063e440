#include "runtime/cuda/pinned_ring.h"

#include <utility>

#include "runtime/cuda/status.h"
#include "runtime/host_executor.h"

namespace cellular::cuda {
namespace {

// A transfer, cut into bands of whole rows, or into parts of rows if those are too long.
class Pieces {
 public:
  Pieces(const Transfer& whole, size_t most_bytes)
      : whole_(whole),
        width_(min(whole.row_bytes, most_bytes)),
        height_(most_bytes / width_),
        across_(ceil_div(whole.row_bytes, width_)) {}

  size_t count() const { return across_ * ceil_div<size_t>(whole_.rows, height_); }

  Transfer operator[](size_t index) const {
    const size_t x = index % across_ * width_;
    const size_t y = index / across_ * height_;
    const auto rows = static_cast<int>(min(height_, whole_.rows - y));
    // CUDA limits a pitch even if no second row uses it.
    const auto pitch = [&](ptrdiff_t given) {
      return rows > 1 ? given : static_cast<ptrdiff_t>(width_);
    };
    return {static_cast<char*>(whole_.to) + y * whole_.to_pitch + x,
            pitch(whole_.to_pitch),
            static_cast<const char*>(whole_.from) + y * whole_.from_pitch + x,
            pitch(whole_.from_pitch),
            min(width_, whole_.row_bytes - x),
            rows};
  }

 private:
  Transfer whole_;
  size_t width_;
  size_t height_;
  size_t across_;
};

// The two legs of a piece's way through a slot.
Transfer into(char* slot, const Transfer& piece) {
  const auto pitch = static_cast<ptrdiff_t>(piece.row_bytes);
  return {slot, pitch, piece.from, piece.from_pitch, piece.row_bytes, piece.rows};
}
Transfer out_of(const char* slot, const Transfer& piece) {
  const auto pitch = static_cast<ptrdiff_t>(piece.row_bytes);
  return {piece.to, piece.to_pitch, slot, pitch, piece.row_bytes, piece.rows};
}

void send(const Transfer& piece, cudaMemcpyKind kind, cudaStream_t stream, Marker& done) {
  check(cudaMemcpy2DAsync(piece.to, piece.to_pitch, piece.from, piece.from_pitch, piece.row_bytes,
                          piece.rows, kind, stream),
        "copy memory");
  done.set(stream);
}

}  // namespace

PinnedRing::Slot& PinnedRing::free_slot(size_t piece) {
  Slot& slot = slots_[piece % kSlots];
  if (!slot.memory) {
    void* memory = nullptr;
    check(cudaMallocHost(&memory, kSlotBytes), "pin host memory");
    slot.memory.reset(static_cast<char*>(memory));
  }
  slot.used.wait();
  return slot;
}

void PinnedRing::upload(const Transfer& transfer, cudaStream_t stream) {
  const Pieces pieces(transfer, kSlotBytes);
  for (size_t i = 0; i < pieces.count(); ++i) {
    Slot& slot = free_slot(next_++);
    copy_rows(into(slot.memory.get(), pieces[i]));
    send(out_of(slot.memory.get(), pieces[i]), cudaMemcpyHostToDevice, stream, slot.used);
  }
}

void PinnedRing::download(const Transfer& transfer, cudaStream_t stream) {
  const Pieces pieces(transfer, kSlotBytes);
  const size_t first = std::exchange(next_, next_ + pieces.count());
  for (size_t sent = 0, taken = 0; taken < pieces.count(); ++taken) {
    for (; sent < min(taken + kSlots, pieces.count()); ++sent) {
      Slot& slot = free_slot(first + sent);
      send(into(slot.memory.get(), pieces[sent]), cudaMemcpyDeviceToHost, stream, slot.used);
    }
    copy_rows(out_of(free_slot(first + taken).memory.get(), pieces[taken]));
  }
}

}  // namespace cellular::cuda
