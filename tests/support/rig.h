#pragma once

#include <memory>
#include <vector>

#include "runtime/arguments.h"
#include "runtime/workspace.h"
#include "support/pixels.h"

namespace cellular::testing {

/// Gives a test views for one executor, and collects what was written to them. Rows have
/// padding, and outputs start poisoned, so a stray or a missing write shows.
class Rig {
 public:
  /// `memory` is the executor's own, or the host's.
  Rig(std::shared_ptr<Executor> executor, Memory memory);
  explicit Rig(const std::shared_ptr<Executor>& executor) : Rig(executor, executor->memory()) {}

  Executor& executor() const { return *executor_; }
  Execution execution() const { return sharing(executor_); }

  template <class T>
  View<const T> input(const Pixels<T>& pixels) {
    const View<T> view = make<T>({pixels.width, pixels.height}, pixels.channels);
    executor_->copy({view.data, view.pitch, pixels.values.data(), pixels.pitch(),
                     static_cast<size_t>(pixels.pitch()), pixels.height});
    return view;
  }

  template <class T>
  Image image(const Pixels<T>& pixels) {
    const View<const T> view = input(pixels);
    return Image::packed(pixels.format(), view.data, view.width, view.height, view.pitch, memory_);
  }

  template <class T>
  View<T> output(Size size, int channels = 1) {
    const View<T> view = make<T>(size, channels);
    outputs_.push_back({reinterpret_cast<uint8_t*>(view.data), view.pitch * size.height});
    return view;
  }

  template <class T>
  Pixels<std::remove_const_t<T>> read(View<T> view, int channels = 1) {
    Pixels<std::remove_const_t<T>> pixels(view.width, view.height, channels);
    executor_->copy({pixels.values.data(), pixels.pitch(), view.data, view.pitch,
                     static_cast<size_t>(pixels.pitch()), view.height});
    return pixels;
  }

  /// Every byte of every output, padding included.
  std::vector<uint8_t> results();

 private:
  struct Block {
    uint8_t* data;
    ptrdiff_t bytes;
  };

  template <class T>
  View<T> make(Size size, int channels) {
    const int padding = size.width % kAlignedPadding == 0 ? kAlignedPadding : kPadding;
    const auto pitch = static_cast<ptrdiff_t>(sizeof(T)) * (size.width * channels + padding);
    return {static_cast<T*>(poisoned(pitch * size.height)), size.width, size.height, pitch,
            memory_};
  }
  void* poisoned(ptrdiff_t bytes);

  static constexpr int kPadding = 3;
  /// Widths that are multiples of this keep their rows aligned, as real frames do.
  static constexpr int kAlignedPadding = 16;

  std::shared_ptr<Executor> executor_;
  Memory memory_;
  Workspace device_blocks_;
  std::vector<std::vector<uint8_t>> host_blocks_;
  std::vector<Block> outputs_;
};

}  // namespace cellular::testing
