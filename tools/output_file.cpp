#include "output_file.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <set>

#include "cellular/error.h"
#include "cellular/files.h"

namespace cellmat {
namespace {

namespace fs = std::filesystem;

constexpr std::array<int, 3> kInterrupts{SIGINT, SIGTERM, SIGHUP};
std::atomic<int> held_signal = 0;

class HeldInterrupts {
 public:
  HeldInterrupts() {
    for (size_t i = 0; i < kInterrupts.size(); ++i) {
      before_[i] = std::signal(kInterrupts[i], [](int signal) { held_signal = signal; });
    }
  }
  HeldInterrupts(const HeldInterrupts&) = delete;
  HeldInterrupts& operator=(const HeldInterrupts&) = delete;
  ~HeldInterrupts() {
    for (size_t i = 0; i < kInterrupts.size(); ++i) std::signal(kInterrupts[i], before_[i]);
    if (const int signal = held_signal.exchange(0)) std::raise(signal);
  }

 private:
  std::array<void (*)(int), kInterrupts.size()> before_{};
};

}  // namespace

void require_writable(const std::string& path) {
  const auto fail = [&](int error) {
    throw cellular::FileError("cannot write '" + path +
                              "': " + std::generic_category().message(error));
  };
  if (fs::is_directory(path)) fail(EISDIR);
  if (fs::exists(path) && access(path.c_str(), W_OK) != 0) fail(errno);
  if (fs::is_other(path)) return;
  // The draft goes there.
  const fs::path folder = place_of(path).parent_path() / "";
  if (access(folder.c_str(), W_OK) != 0) fail(errno);
}

fs::path place_of(const std::string& path) { return fs::weakly_canonical(fs::absolute(path)); }

void require_outputs(const std::vector<std::string>& outputs) {
  std::set<fs::path> taken;
  for (const std::string& path : outputs) {
    if (path.empty()) continue;
    require_writable(path);
    if (!fs::is_other(path) && !taken.insert(place_of(path)).second) {
      throw cellular::InvalidArgument("'" + path + "' is named for two outputs");
    }
  }
}

void save_whole(const std::string& path, const std::function<void()>& save) {
  // A pipe has no draft, and may wait for ever.
  if (fs::is_other(path)) return save();
  const HeldInterrupts hold;
  save();
}

void write_all(const Files& files) {
  const auto pipe = std::find_if(files.begin(), files.end(),
                                 [](const auto& file) { return fs::is_other(file.first); });
  save_whole(pipe != files.end() ? pipe->first : "", [&] {
    cellular::write_files({files.begin(), files.end()});
  });
}

}  // namespace cellmat
