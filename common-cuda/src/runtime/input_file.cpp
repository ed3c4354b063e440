#include "runtime/input_file.h"

#include <sys/stat.h>

#include <algorithm>

#include "cellular/files.h"

namespace cellular {

InputFile::InputFile(std::string path)
    : path_(std::move(path)), file_(std::fopen(path_.c_str(), "rbe")) {
  if (!file_) fail_to("read", path_);
}

std::string_view InputFile::start(size_t count) {
  constexpr size_t kChunk = 1 << 16;
  while (bytes_.size() < count && std::feof(file_.get()) == 0) {
    const size_t known = bytes_.size();
    bytes_.resize(known + std::min(kChunk, count - known));
    bytes_.resize(known + std::fread(&bytes_[known], 1, bytes_.size() - known, file_.get()));
    if (std::ferror(file_.get()) != 0) fail_to("read", path_);
  }
  return bytes_;
}

std::string InputFile::whole(size_t limit) && {
  struct stat status {};
  const bool has_size = fstat(fileno(file_.get()), &status) == 0 && S_ISREG(status.st_mode);
  const auto size = static_cast<size_t>(has_size ? status.st_size : 0);
  if (size > limit) {
    throw FileError(
        text("cannot read '", path_, "': it has ", size, " bytes; the limit is ", limit));
  }
  start(limit);
  if (std::fgetc(file_.get()) != EOF) {
    throw FileError(
        text("cannot read '", path_, "': it goes on past the limit of ", limit, " bytes"));
  }
  return std::move(bytes_);
}

std::string read_file(const std::string& path, size_t limit) {
  return InputFile(path).whole(limit);
}

}  // namespace cellular
