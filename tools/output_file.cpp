#include "output_file.h"

#include <unistd.h>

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
  const fs::path place = fs::exists(path) ? fs::path(path) : fs::absolute(path).parent_path() / "";
  const bool is_folder = fs::is_directory(path);
  if (!is_folder && access(place.c_str(), W_OK) == 0) return;
  throw cellular::FileError("cannot write '" + path +
                            "': " + std::generic_category().message(is_folder ? EISDIR : errno));
}

void require_outputs(const std::vector<std::string>& outputs,
                     const std::vector<std::string>& inputs) {
  std::set<std::filesystem::path> taken;
  for (const std::string& path : outputs) {
    if (path.empty()) continue;
    require_writable(path);
    if (!taken.insert(std::filesystem::weakly_canonical(std::filesystem::absolute(path))).second)
      throw cellular::InvalidArgument("'" + path + "' is named for two outputs");
    for (const std::string& input : inputs) {
      std::error_code absent;
      if (std::filesystem::equivalent(path, input, absent))
        throw cellular::InvalidArgument("'" + path + "' is an input; it would be lost");
    }
  }
}

void save_whole(const std::string& path, const std::function<void()>& save) {
  // A pipe has no draft, and may wait for ever.
  if (fs::is_other(path)) return save();
  const HeldInterrupts hold;
  save();
}

void write_whole(const std::string& path, std::string_view bytes) {
  save_whole(path, [&] { cellular::write_file(path, bytes); });
}

}  // namespace cellmat
