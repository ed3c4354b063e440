// Whole files, read and written as the library does its own.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cellular/export.h"

namespace cellular {

/// Throws FileError. A file of more than `limit` bytes is refused, and unread unless it is a pipe.
CELLULAR_API std::string read_file(const std::string& path, std::size_t limit);

/// The file appears whole or not at all, and one that was there stays as it was if this fails. A
/// device, a pipe or standard output is simply written to. Throws FileError.
CELLULAR_API void write_file(const std::string& path, std::string_view bytes);

/// The same for several paths and their bytes. None is replaced until all are on the disk.
CELLULAR_API void write_files(const std::vector<std::pair<std::string, std::string_view>>& files);

}  // namespace cellular
