// Reads files up to a limit, and writes them whole or not at all.
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <list>
#include <random>

#include "cellular/files.h"
#include "runtime/input_file.h"

namespace cellular {
namespace {

namespace fs = std::filesystem;

bool put(std::FILE* file, std::string_view bytes) {
  return (bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file) == 1) &&
         std::fflush(file) == 0;
}

// As /dev/stdout is. If that leads to a file, replacing it would lose what is there.
bool is_standard_output(const struct stat& file) {
  struct stat output {};
  return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == file.st_dev &&
         output.st_ino == file.st_ino;
}

}  // namespace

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

DraftFile::DraftFile(const std::string& path) : path_(path) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists ? access(path.c_str(), W_OK) != 0 : errno != ENOENT) fail_to("write", path);
  // Renaming onto a symbolic link would replace the link, and not the file that it names.
  fs::path target = path;
  for (std::error_code error; fs::is_symlink(target, error);) {
    target = target.parent_path() / fs::read_symlink(target, error);
    if (error) fail_to("write", path, error.value());
  }
  target_ = target;

  draft_ = target.parent_path() / text(".cellmat-", std::hex, std::random_device()());
  file_ = OpenFile(std::fopen(draft_.c_str(), "wbxe"));
  if (!file_) fail_to("write", path);
  if (!exists) return;
  // Only root may give a file away.
  [[maybe_unused]] const int refused = fchown(fileno(file_.get()), old.st_uid, old.st_gid);
  fchmod(fileno(file_.get()), old.st_mode);
}

DraftFile::~DraftFile() {
  if (!draft_.empty()) std::remove(draft_.c_str());
}

void DraftFile::finish(std::string_view bytes) {
  if (!put(file_.get(), bytes) || fsync(fileno(file_.get())) != 0) fail_to("write", path_);
}

void DraftFile::publish() {
  if (std::rename(draft_.c_str(), target_.c_str()) != 0) fail_to("write", path_);
  draft_.clear();
}

void write_files(const std::vector<std::pair<std::string, std::string_view>>& files) {
  std::list<DraftFile> drafts;
  for (const auto& [path, bytes] : files) {
    struct stat old {};
    const bool exists = stat(path.c_str(), &old) == 0;
    if (exists && is_standard_output(old)) {
      if (!put(stdout, bytes)) fail_to("write", path);
    } else if (exists && !S_ISREG(old.st_mode)) {
      const OpenFile device(std::fopen(path.c_str(), "wbe"));
      if (!device || !put(device.get(), bytes)) fail_to("write", path);
    } else {
      drafts.emplace_back(path).finish(bytes);
    }
  }
  for (DraftFile& draft : drafts) draft.publish();
}

void write_file(const std::string& path, std::string_view bytes) { write_files({{path, bytes}}); }

}  // namespace cellular
