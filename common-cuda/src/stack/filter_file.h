// The bytes of a filter file. docs/filter-file.md is the specification.
#pragma once

#include "stack/binary_file.h"

namespace cellular {

std::string encode_filter(const StackFilter& filter);

/// Throws FileError, naming `path`.
StackFilter decode_filter(std::string_view bytes, const std::string& path);

}  // namespace cellular
