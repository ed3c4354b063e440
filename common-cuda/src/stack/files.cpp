#include "cellular/files.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <system_error>

#include "runtime/arguments.h"

namespace cellular {
namespace {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

[[noreturn]] void fail(const char* verb, const std::string& path, int error = errno) {
  throw FileError(text("cannot ", verb, " '", path, "': ", std::generic_category().message(error)));
}

bool put(const File& file, std::string_view bytes) {
  return std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
         std::fflush(file.get()) == 0;
}

}  // namespace

std::string read_file(const std::string& path, size_t limit) {
  constexpr size_t kChunk = 1 << 16;
  const File file(std::fopen(path.c_str(), "rbe"));
  if (!file) fail("read", path);
  std::string bytes;
  while (bytes.size() < limit && std::feof(file.get()) == 0) {
    const size_t start = bytes.size();
    bytes.resize(start + std::min(kChunk, limit - start));
    bytes.resize(start + std::fread(&bytes[start], 1, bytes.size() - start, file.get()));
    if (std::ferror(file.get()) != 0) fail("read", path);
  }
  return bytes;
}

void write_file(const std::string& path, std::string_view bytes) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    const File file(std::fopen(path.c_str(), "wbe"));
    if (!file || !put(file, bytes)) fail("write", path);
    return;
  }
  if (exists && access(path.c_str(), W_OK) != 0) fail("write", path);

  // Renaming onto a symbolic link would replace the link, and not the file that it names.
  std::error_code error;
  const std::filesystem::path target =
      exists ? std::filesystem::canonical(path, error) : std::filesystem::path(path);
  if (error) fail("write", path, error.value());
  const std::filesystem::path draft =
      target.parent_path() / text(".cellmat-", std::hex, std::random_device()());

  const File file(std::fopen(draft.c_str(), "wbxe"));
  if (!file) fail("write", path);
  if (exists) fchmod(fileno(file.get()), old.st_mode);
  if (!put(file, bytes) || fsync(fileno(file.get())) != 0 ||
      std::rename(draft.c_str(), target.c_str()) != 0) {
    const int cause = errno;
    std::remove(draft.c_str());
    fail("write", path, cause);
  }
}

}  // namespace cellular
