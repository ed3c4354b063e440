// Python's arrays as the core's views. The package has checked their types, shapes and strides.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <climits>
#include <optional>
#include <utility>
#include <vector>

#include "cellular/error.h"
#include "cellular/image.h"

namespace cellmat {

namespace py = pybind11;

/// A NumPy array, or anything that `view_of` in _tensors.py takes.
using Array = py::object;
using Wanted = std::optional<Array>;

/// Calls `work` with the GIL released.
template <class Work>
auto unlocked(const Work& work) {
  const py::gil_scoped_release released;
  return work();
}

/// Keeps the arrays of one call in place. It is made and destroyed with the GIL held.
class Borrowed {
 public:
  explicit Borrowed(bool is_rgb = false) : is_rgb_(is_rgb) {}

  /// With no data for None.
  template <class T>
  cellular::View<T> view(const Wanted& array) {
    if (!array) return {};
    const cellular::Memory memory = hold(*array, !std::is_const_v<T>);
    const py::buffer_info& info = held_.back();
    const auto side = [&](int axis) {
      return static_cast<int>(std::min<py::ssize_t>(info.shape.at(axis), INT_MAX));
    };
    return {static_cast<T*>(info.ptr), side(1), side(0), info.strides[0], memory};
  }

  /// Calls `work` with the GIL released, in the order of the arrays' stream if they have one.
  template <class Work>
  auto lend_to(const Work& work) {
    // A log's handler may make a call of its own.
    struct Restorer {
      std::optional<Order> outer;
      ~Restorer() { current_order() = outer; }
    };
    const Restorer restorer{std::exchange(current_order(), std::nullopt)};
    if (!on_gpu_.empty()) {
      const py::tuple order = tensors("order_of_call")(on_gpu_);
      current_order() = {order[0].cast<int>(), PyLong_AsVoidPtr(order[1].ptr())};
    }
    return unlocked(work);
  }

  /// For the Execution::cuda_stream_of_call of an object on that GPU.
  static void* stream_of_call(int device) {
    const std::optional<Order>& order = current_order();
    if (!order) return nullptr;
    if (order->device == device) return order->stream;
    throw cellular::InvalidArgument("the arrays are on GPU " + std::to_string(order->device) +
                                    ", but cuda_device_id is " + std::to_string(device));
  }

  /// Of the last view.
  int channels() const {
    return held_.back().ndim == 3 ? static_cast<int>(held_.back().shape[2]) : 1;
  }
  py::ssize_t sample_bytes() const { return held_.back().itemsize; }

  cellular::Image image(const Array& array) {
    const auto bytes = view<const std::uint8_t>(array);
    return cellular::Image::packed(format(), bytes.data, bytes.width, bytes.height, bytes.pitch,
                                   bytes.memory);
  }

  cellular::Picture picture(const Wanted& array) {
    if (!array) return {};
    const auto pixels = view<std::uint8_t>(array);
    return {format(), pixels};
  }

 private:
  struct Order {
    int device;
    void* stream;
  };

  static py::object tensors(const char* function) {
    return py::module_::import("cellmat._tensors").attr(function);
  }

  static std::optional<Order>& current_order() {
    thread_local std::optional<Order> order;
    return order;
  }

  cellular::Memory hold(const Array& array, bool writes) {
    const py::object view = tensors("view_of")(array);
    if (py::isinstance<py::buffer>(view)) {
      held_.push_back(view.cast<py::buffer>().request(writes));
      return cellular::Memory::host;
    }
    using Sizes = std::vector<py::ssize_t>;
    on_gpu_.append(view);
    held_.emplace_back(PyLong_AsVoidPtr(view.attr("address").ptr()),
                       view.attr("itemsize").cast<py::ssize_t>(), "",
                       view.attr("ndim").cast<py::ssize_t>(), view.attr("shape").cast<Sizes>(),
                       view.attr("strides").cast<Sizes>());
    return cellular::Memory::device;
  }

  cellular::PixelFormat format() const {
    using enum cellular::PixelFormat;
    const auto by_type = [&](auto bytes, auto words, auto floats) {
      return sample_bytes() == 1 ? bytes : sample_bytes() == 2 ? words : floats;
    };
    if (channels() == 1) return by_type(gray8, gray16, gray_float);
    if (channels() == 3)
      return is_rgb_ ? by_type(rgb, rgb16, rgb_float) : by_type(bgr, bgr16, bgr_float);
    return is_rgb_ ? by_type(rgbx, rgbx16, rgbx_float) : by_type(bgrx, bgrx16, bgrx_float);
  }

  bool is_rgb_;
  std::vector<py::buffer_info> held_;
  py::list on_gpu_;
};

}  // namespace cellmat
