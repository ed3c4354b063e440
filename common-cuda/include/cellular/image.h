// Views of pixels that the caller owns. The library keeps no view after a call returns, and
// touches no byte outside a view's rows, so regions of interest and padded rows are safe.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace cellular {

inline constexpr int kMaxImageSide = 32767;
inline constexpr std::int64_t kMaxImagePixels = std::int64_t{1} << 28;
inline constexpr int kMinDepth = 8;  ///< The significant bits of a 16-bit value.
inline constexpr int kMaxDepth = 16;

/// Where a view's pixels are. Device views need the CUDA backend. Host views work on any backend.
enum class Memory { host, device };

/// A two-dimensional array of T. A view with no data stands for "not wanted" or "not given".
/// Any other is within the limits above, its pitch is at least a row, and its address and pitch are
/// multiples of a value's size; or the call throws InvalidArgument.
template <class T>
struct View {
  T* data = nullptr;
  int width = 0;
  int height = 0;
  std::ptrdiff_t pitch = 0;  ///< Bytes from one row to the next.
  Memory memory = Memory::host;

  explicit operator bool() const { return data != nullptr; }

  template <class Const, class = std::enable_if_t<std::is_same_v<Const, const T>>>
  operator View<Const>() const {
    return {data, width, height, pitch, memory};
  }
};

/// Packed formats are named in the order of their bytes. An `x` byte is ignored in an input, and
/// is 255 in a picture.
enum class PixelFormat {
  gray8,
  gray16,  ///< In the machine's byte order.
  rgb,
  bgr,
  rgbx,
  bgrx,
  xrgb,
  xbgr,
  yuv420,     ///< Planes Y, U, V; chroma is halved both ways, rounding up.
  yuv422,     ///< Planes Y, U, V; chroma is halved horizontally.
  yuv444,     ///< Planes Y, U, V.
  nv12,       ///< Planes Y and interleaved UV; chroma is halved both ways.
  yuyv,       ///< One plane, with four bytes for each two pixels, rounding up.
  uyvy,       ///< The same.
  yuv420_10,  ///< As yuv420, in the low 10 bits of 16, in the machine's byte order.
  p010,       ///< As nv12, in the high 10 bits of 16, in the machine's byte order.
  gray16_be,  ///< Big-endian, as in PNG.
  rgb16,      ///< This and the next three have 16 bits a channel, in the machine's byte order.
  bgr16,
  rgbx16,
  bgrx16,
  gray_float,  ///< This and the next four have a float for each channel, on any scale.
  rgb_float,
  bgr_float,
  rgbx_float,
  bgrx_float,
};

/// The values that stand for black and white in an image of 16 bits or floats.
struct Levels {
  double black = 0;
  double white = 255;

  bool operator==(const Levels&) const = default;
};

enum class YuvMatrix { bt601, bt709, bt2020 };

/// An input frame.
struct Image {
  struct Rows {
    const void* data = nullptr;
    std::ptrdiff_t pitch = 0;  ///< Bytes from one row to the next.
  };

  PixelFormat format = PixelFormat::gray8;
  int width = 0;
  int height = 0;
  std::array<Rows, 3> planes{};  ///< Packed and grey formats use the first only.
  Memory memory = Memory::host;
  /// 16-bit grey and colour: at most this many low bits are significant. The levels that are in use
  /// are found from the pixels, as they are for floats.
  int depth = kMaxDepth;
  YuvMatrix matrix = YuvMatrix::bt601;  ///< YUV formats.
  bool full_range = false;              ///< YUV formats: 0 to 255 rather than 16 to 235.

  /// A frame in a packed or grey format.
  static Image packed(PixelFormat format, const void* data, int width, int height,
                      std::ptrdiff_t pitch, Memory memory = Memory::host) {
    return {format, width, height, {Rows{data, pitch}}, memory};
  }
};

/// Room for a frame with the format and the size of the input.
struct FrameBuffer {
  struct Rows {
    void* data = nullptr;
    std::ptrdiff_t pitch = 0;  ///< Bytes from one row to the next.
  };

  std::array<Rows, 3> planes{};
  Memory memory = Memory::host;

  /// The memory of an image, which must be writable.
  static FrameBuffer of(const Image& image) {
    FrameBuffer buffer{.memory = image.memory};
    for (std::size_t i = 0; i < image.planes.size(); ++i)
      buffer.planes[i] = {const_cast<void*>(image.planes[i].data), image.planes[i].pitch};
    return buffer;
  }
};

/// Where to draw a result for people to look at, in one of the six packed RGB formats.
struct Picture {
  PixelFormat format = PixelFormat::rgb;
  View<std::uint8_t> pixels;  ///< Its width counts pixels, not bytes.

  explicit operator bool() const { return static_cast<bool>(pixels); }
};

enum class ByteOrder { little, big };

}  // namespace cellular
