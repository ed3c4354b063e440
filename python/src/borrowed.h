// Python's buffers as the core's views. The package has checked their types, shapes and strides.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <climits>
#include <optional>
#include <vector>

#include "cellular/image.h"

namespace cellmat {

namespace py = pybind11;

using Wanted = std::optional<py::buffer>;

/// Keeps the buffers of one call in place. It is made and destroyed with the GIL held.
class Borrowed {
 public:
  explicit Borrowed(bool is_rgb = false) : is_rgb_(is_rgb) {}

  /// With no data for None.
  template <class T>
  cellular::View<T> view(const Wanted& buffer) {
    if (!buffer) return {};
    const py::buffer_info& info = held_.emplace_back(buffer->request(!std::is_const_v<T>));
    const auto side = [&](int axis) {
      return static_cast<int>(std::min<py::ssize_t>(info.shape.at(axis), INT_MAX));
    };
    return {static_cast<T*>(info.ptr), side(1), side(0), info.strides[0]};
  }

  /// Of the last view.
  int channels() const {
    return held_.back().ndim == 3 ? static_cast<int>(held_.back().shape[2]) : 1;
  }
  bool is_deep() const { return held_.back().itemsize == 2; }

  cellular::Image image(const py::buffer& buffer) {
    const auto bytes = view<const std::uint8_t>(buffer);
    return cellular::Image::packed(format(), bytes.data, bytes.width, bytes.height, bytes.pitch);
  }

  cellular::Picture picture(const Wanted& buffer) {
    if (!buffer) return {};
    const auto pixels = view<std::uint8_t>(buffer);
    return {format(), pixels};
  }

 private:
  cellular::PixelFormat format() const {
    using enum cellular::PixelFormat;
    const auto by_type = [&](auto bytes, auto words, auto floats) {
      return held_.back().itemsize == 1 ? bytes : is_deep() ? words : floats;
    };
    if (channels() == 1) return by_type(gray8, gray16, gray_float);
    if (channels() == 3)
      return is_rgb_ ? by_type(rgb, rgb16, rgb_float) : by_type(bgr, bgr16, bgr_float);
    return is_rgb_ ? by_type(rgbx, rgbx16, rgbx_float) : by_type(bgrx, bgrx16, bgrx_float);
  }

  bool is_rgb_;
  std::vector<py::buffer_info> held_;
};

/// Calls `work` with the GIL released.
template <class Work>
auto unlocked(const Work& work) {
  const py::gil_scoped_release released;
  return work();
}

}  // namespace cellmat
