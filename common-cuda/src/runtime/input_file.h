#pragma once

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "runtime/arguments.h"

namespace cellular {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using OpenFile = std::unique_ptr<std::FILE, CloseFile>;

[[noreturn]] inline void fail_to(const char* verb, const std::string& path, int error = errno) {
  throw FileError(text("cannot ", verb, " '", path, "': ", std::generic_category().message(error)));
}

/// A file or a pipe whose start can be seen before the rest is read. Each call throws FileError.
class InputFile {
 public:
  explicit InputFile(std::string path);

  /// At least the first `count` bytes, or all if there are fewer.
  std::string_view start(size_t count);
  /// Refuses more than `limit` bytes.
  std::string whole(size_t limit) &&;

 private:
  std::string path_;
  OpenFile file_;
  std::string bytes_;
};

}  // namespace cellular
