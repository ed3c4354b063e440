#pragma once

#include "runtime/open_file.h"

namespace cellular {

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
