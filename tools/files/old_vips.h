// What libvips 8.12, which Ubuntu 22.04 has, overlooks in a file. Later versions need none of it.
#pragma once

#include <vips/vips.h>

#include <algorithm>
#include <string_view>

namespace cellmat {

inline constexpr bool kIsOldVips = VIPS_MAJOR_VERSION * 100 + VIPS_MINOR_VERSION < 813;

/// The byte that lies `offset` after the start of the first `mark`, or 0.
inline int byte_after(std::string_view bytes, std::string_view mark, size_t offset) {
  const size_t start = bytes.find(mark);
  return start < bytes.size() && offset < bytes.size() - start
             ? static_cast<unsigned char>(bytes[start + offset])
             : 0;
}

/// It reads AVIF and HEIC with 8 bits, whatever they have.
inline int bits_of_heif(std::string_view bytes) { return byte_after(bytes, "pixi", 9); }

/// It leaves a JPEG 2000's values in the low bits. This many are unused above them.
inline int spare_bits_of_jp2(std::string_view bytes) {
  // The SIZ segment has the first channel's bits less one, or more than 127 if it is signed.
  const int bits = byte_after(bytes, "\xFF\x4F\xFF\x51", 42) + 1;
  return bits < 16 ? -bits & 7 : 0;
}

/// It ignores the orientation in the EXIF of a PNG or a WebP, which is in the chunk of this name.
inline int orientation_in(std::string_view bytes, std::string_view chunk) {
  using namespace std::string_view_literals;
  bytes.remove_prefix(std::min(bytes.find(chunk), bytes.size()));
  // The tag, its type and its count, in either order of bytes.
  const int orientation = std::max(byte_after(bytes, "\x01\x12\0\x03\0\0\0\x01"sv, 9),
                                   byte_after(bytes, "\x12\x01\x03\0\x01\0\0\0"sv, 8));
  return orientation <= 8 ? orientation : 0;
}

}  // namespace cellmat
