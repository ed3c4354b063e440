// Files that are wrong inside, but whose length and checksum are right.
#pragma once

#include <zlib.h>

#include <cstdint>
#include <cstring>
#include <string>

namespace cellular::testing {

inline std::string resealed(std::string bytes) {
  const auto length = static_cast<uint32_t>(bytes.size());
  std::memcpy(&bytes[12], &length, 4);
  const uint32_t sum = crc32(0, reinterpret_cast<const Bytef*>(bytes.data()), length - 4);
  std::memcpy(&bytes[length - 4], &sum, 4);
  return bytes;
}

inline std::string with_byte(std::string bytes, size_t at, int value) {
  bytes.at(at) = static_cast<char>(value);
  return resealed(bytes);
}

}  // namespace cellular::testing
