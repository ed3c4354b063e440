// PNGs of the kinds that OpenCV cannot write.
#pragma once

#include <zlib.h>

#include <opencv2/core.hpp>
#include <string>

namespace cellular::testing {

enum class PngColour : char { grey = 0, palette = 3, grey_and_alpha = 4 };

inline std::string big_endian(uint32_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16),
          static_cast<char>(value >> 8), static_cast<char>(value)};
}

inline std::string png_chunk(const std::string& type, const std::string& data) {
  const std::string body = type + data;
  return big_endian(data.size()) + body +
         big_endian(crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

/// `values` has 8 bits. The header claims `size`, whatever theirs is.
inline std::string png_of(const cv::Mat& values, cv::Size size, PngColour colour,
                          const std::string& palette = "") {
  std::string rows;
  for (int y = 0; y < values.rows; ++y) {
    rows.append(1, '\0').append(values.ptr<char>(y), values.cols * values.elemSize());
  }
  uLongf length = compressBound(rows.size());
  std::string packed(length, '\0');
  compress(reinterpret_cast<Bytef*>(packed.data()), &length,
           reinterpret_cast<const Bytef*>(rows.data()), rows.size());
  const std::string header = big_endian(size.width) + big_endian(size.height) +
                             std::string{8, static_cast<char>(colour), 0, 0, 0};
  return std::string("\x89PNG\r\n\x1A\n") + png_chunk("IHDR", header) +
         (palette.empty() ? "" : png_chunk("PLTE", palette)) +
         png_chunk("IDAT", packed.substr(0, length)) + png_chunk("IEND", "");
}

}  // namespace cellular::testing
