// Turns the public descriptions of frames and pictures into the kernels'.
#pragma once

#include <bit>
#include <string_view>

#include "imaging/frame.h"
#include "runtime/staging.h"

namespace cellular {

inline Size size_of(const Image& image) { return {image.width, image.height}; }

/// The enumerator's name, for a known format.
std::string_view name_of(PixelFormat format);

/// Whether 16-bit values must have their bytes swapped to be in this order.
constexpr bool is_foreign(ByteOrder order) {
  return (order == ByteOrder::big) != (std::endian::native == std::endian::big);
}

/// Throws InvalidArgument, naming `name`.
Frame stage_frame(Staging& staging, std::string_view name, const Image& image,
                  Staging::Use use = Staging::Use::input);

/// Room for a frame with the format and the size of `like`.
Frame stage_result(Staging& staging, const Image& like, const FrameBuffer& result);

/// Two frames, which must have one size and format.
std::array<Frame, 2> stage_frames(Staging& staging, const Image& first, const Image& second);

/// A null canvas for a picture with no data. Any other must have size `expected`.
Canvas stage_picture(Staging& staging, const Picture& picture, Size expected);

}  // namespace cellular
