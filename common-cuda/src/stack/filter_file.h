// The bytes of a filter file. docs/filter-file.md is the specification.
#pragma once

#include <string>
#include <string_view>

#include "cellular/stack_filter.h"

namespace cellular {

/// More than the largest filter takes, even if its tables do not compress at all.
inline constexpr std::size_t kMaxFilterFileBytes = std::size_t{64} << 20;
inline constexpr std::size_t kMaxRecordBytes = std::size_t{1} << 20;

std::string encode_filter(const StackFilter& filter);

/// Throws FileError, naming `path`.
StackFilter decode_filter(std::string_view bytes, const std::string& path);

/// Throws InvalidArgument if the record would take more than `limit` bytes of a file.
void require_record_fits(std::string_view name, const StackFilter::Record& record,
                         std::size_t limit);

}  // namespace cellular
