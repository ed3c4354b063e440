#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <list>
#include <random>

#include "cellular/files.h"
#include "runtime/open_file.h"

namespace cellular {
namespace {

namespace fs = std::filesystem;

bool put(const OpenFile& file, std::string_view bytes) {
  return (bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file.get()) == 1) &&
         std::fflush(file.get()) == 0;
}

// A hidden file beside the target. It is removed unless it takes the target's place.
class Draft {
 public:
  explicit Draft(const std::string& path) : path_(path), target_(path) {
    struct stat old {};
    const bool exists = stat(path.c_str(), &old) == 0;
    if (exists && access(path.c_str(), W_OK) != 0) fail_to("write", path);
    // Renaming onto a symbolic link would replace the link, and not the file that it names.
    std::error_code error;
    if (exists) target_ = fs::canonical(path, error);
    if (error) fail_to("write", path, error.value());

    draft_ = target_.parent_path() / text(".cellmat-", std::hex, std::random_device()());
    file_.reset(std::fopen(draft_.c_str(), "wbxe"));
    if (!file_) fail_to("write", path);
    if (exists) fchmod(fileno(file_.get()), old.st_mode);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (!is_published_) std::remove(draft_.c_str());
  }

  void write(std::string_view bytes) {
    if (!put(file_, bytes) || fsync(fileno(file_.get())) != 0) fail_to("write", path_);
  }

  void publish() {
    if (std::rename(draft_.c_str(), target_.c_str()) != 0) fail_to("write", path_);
    is_published_ = true;
  }

 private:
  std::string path_;
  fs::path target_;
  fs::path draft_;
  OpenFile file_;
  bool is_published_ = false;
};

}  // namespace

void write_files(const std::vector<std::pair<std::string, std::string_view>>& files) {
  std::list<Draft> drafts;
  for (const auto& [path, bytes] : files) {
    struct stat old {};
    if (stat(path.c_str(), &old) != 0 || S_ISREG(old.st_mode)) {
      drafts.emplace_back(path).write(bytes);
      continue;
    }
    const OpenFile device(std::fopen(path.c_str(), "wbe"));
    if (!device || !put(device, bytes)) fail_to("write", path);
  }
  for (Draft& draft : drafts) draft.publish();
}

void write_file(const std::string& path, std::string_view bytes) { write_files({{path, bytes}}); }

}  // namespace cellular
