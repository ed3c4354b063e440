#include "output_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <optional>
#include <regex>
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

using FileIdentity = std::pair<dev_t, ino_t>;

std::optional<FileIdentity> identity_of(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileIdentity(status.st_dev, status.st_ino);
}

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
  std::set<FileIdentity> read;
  for (const std::string& path : inputs) {
    if (const auto identity = identity_of(path)) read.insert(*identity);
  }
  std::set<fs::path> taken;
  for (const std::string& path : outputs) {
    if (path.empty()) continue;
    require_writable(path);
    if (!taken.insert(fs::weakly_canonical(fs::absolute(path))).second)
      throw cellular::InvalidArgument("'" + path + "' is named for two outputs");
    if (const auto identity = identity_of(path); identity && read.contains(*identity))
      throw cellular::InvalidArgument("'" + path + "' is an input; it would be lost");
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

void write_all(const Files& files) {
  for (const auto& [path, bytes] : files) write_whole(path, bytes);
}

std::string numbered(const std::string& name, size_t frame, size_t frames) {
  static const std::regex kPlace("%(0[1-9])?d");
  std::smatch place;
  if (!std::regex_search(name, place, kPlace)) {
    if (frames == 1 || name.empty()) return name;
    throw cellular::InvalidArgument("'" + name + "' names one file, but there are " +
                                    std::to_string(frames) + " frames; put %04d in the name");
  }
  std::string number = std::to_string(frame);
  const size_t digits = place[1].matched ? std::stoul(place[1]) : 0;
  number.insert(0, digits - std::min(digits, number.size()), '0');
  return place.prefix().str() + number + place.suffix().str();
}

}  // namespace cellmat
