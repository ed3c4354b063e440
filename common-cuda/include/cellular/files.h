// Whole files, read and written as the library does its own.
#pragma once

#include <cstddef>
#include <cstdio>
#include <memory>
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

/// A hidden file beside `path`, for what is too large to be written in one call. It is removed
/// unless it is published. Each call throws FileError.
class CELLULAR_API DraftFile {
 public:
  explicit DraftFile(const std::string& path);
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;
  ~DraftFile();

  /// Where to write it.
  const std::string& location() const { return draft_; }
  /// Adds `bytes`, and waits until all that was written is on the disk.
  void finish(std::string_view bytes = {});
  /// Puts it in the place of `path`.
  void publish();

 private:
  std::string path_;
  std::string target_;  ///< `path_`, behind any symbolic links.
  std::string draft_;   ///< Empty once it is published.
  std::shared_ptr<std::FILE> file_;
};

}  // namespace cellular
