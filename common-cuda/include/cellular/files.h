// Whole files, read and written as the library does its own.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "cellular/export.h"

namespace cellular {

/// The first `limit` bytes at most. Throws FileError.
CELLULAR_API std::string read_file(const std::string& path, std::size_t limit);

/// The file appears whole or not at all, and one that was there stays as it was if this fails. A
/// device or a pipe is simply written to. Throws FileError.
CELLULAR_API void write_file(const std::string& path, std::string_view bytes);

}  // namespace cellular
