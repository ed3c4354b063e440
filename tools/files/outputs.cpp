#include "files/outputs.h"

#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

namespace cellmat {
namespace {

namespace fs = std::filesystem;
using cellular::InvalidArgument;

struct Signs {
  const char* name;
  std::vector<std::string> extensions;
  std::string_view start;
  std::string_view word{};  // Anywhere near the start.
};
// By Content, and then other things that people have.
const std::vector<Signs> kSigns{{"an image", {}, ""},
                                {"a video", {}, ""},
                                {"a flow", {".flo"}, "PIEH"},
                                {"a mesh or a cloud", {".ply", ".obj"}, "ply\n"},
                                {"a table of regions", {".json"}, R"([{"label":)"},
                                {"a tour", {".tour"}, "", "TOUR_SECTION"},
                                {"a filter", {".stackfilter"}, "\x89STACK"},
                                {"observations", {".obs"}, "\x89STOBS"},
                                {"a rig", {}, "", "\"cellmat-rig\""},
                                {"a list of cities", {}, "", "NODE_COORD_SECTION"},
                                {"other JSON", {}, "{"},
                                {"other JSON", {}, "["}};

// By its first bytes, or else by its name, as for one that is damaged.
std::string content_of(const std::string& path) {
  std::string head(4096, '\0');
  std::ifstream(path).read(head.data(), std::ssize(head));
  for (const Signs& signs : kSigns) {
    if ((!signs.start.empty() && head.starts_with(signs.start)) ||
        (!signs.word.empty() && head.find(signs.word) != std::string::npos)) {
      return signs.name;
    }
  }
  if (has_image_extension(path) || ImageFile(path).is_known()) return kSigns[0].name;
  if (has_video_extension(path) || has_several_frames(path)) return kSigns[1].name;
  for (const Signs& signs : kSigns) {
    if (std::ranges::count(signs.extensions, extension_of(path)) > 0) return signs.name;
  }
  return "a file of another kind";
}

std::optional<std::pair<dev_t, ino_t>> identity_of(const std::string& path) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return std::nullopt;
  return std::pair(file.st_dev, file.st_ino);
}

void require_access(const fs::path& path) {
  if (access(path.c_str(), W_OK) != 0)
    throw InvalidArgument(std::generic_category().message(errno));
}

Frame in_pixels(Frame image) {
  Filters conversion;
  if (image.pixels.empty())
    image.pixels = pixels_of(image.coded, {image.coded->width, image.coded->height}, conversion);
  return image;
}

constexpr unsigned kMostFramesAtOnce = 8;

std::atomic<bool> is_saving = false;
std::atomic<int> held_signal = 0;
// Of the videos. Their names are random, so one that has gone does no harm here.
std::array<std::string, 8> drafts;
std::atomic<size_t> draft_count = 0;

void on_interrupt(int signal) {
  held_signal = signal;
  if (is_saving) return;
  for (size_t i = 0; i < draft_count; ++i) unlink(drafts[i].c_str());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void handle_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, on_interrupt) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  // A limit on the size of files should be an error that tidies up, as a full disk is.
  std::signal(SIGXFSZ, SIG_IGN);
}

void save_whole(const std::string& path, const std::function<void()>& save) {
  is_saving = !fs::is_other(path);  // A pipe has no draft, and may wait for ever.
  const std::shared_ptr<void> release(nullptr, [](void*) {
    is_saving = false;
    if (held_signal != 0) on_interrupt(held_signal);
  });
  save();
}

bool names_folder(const std::string& name) { return name.ends_with('/') || fs::is_directory(name); }

Footage input_for(const std::string& output, const std::string& name, double rate) {
  Footage footage(name, rate);
  if (!has_video_extension(output) && !names_folder(output) && !Pattern::in(output))
    footage.keep_first_page();
  return footage;
}

std::string Output::name_of(const Frame& source) const {
  if (!keeps_names_) return pattern_ ? pattern_->name_of(source.number) : name_;
  fs::path name = name_ / fs::path(source.path.empty() ? "frame" : source.path).filename();
  if (!purpose_.extension.empty()) return name.replace_extension(purpose_.extension);
  return has_image_extension(name) ? name : name += ".png";
}

Outputs::Outputs(const std::vector<std::string>& inputs, const Footage* source) : source_(source) {
  protect(inputs);
}

void Outputs::protect(const std::vector<std::string>& inputs) {
  for (const std::string& path : inputs) {
    if (const auto identity = identity_of(path)) inputs_.insert(*identity);
  }
}

void Outputs::check(const std::string& path, Content content) {
  trying_to("write", path, [&] {
    if (fs::is_directory(path)) throw InvalidArgument(std::generic_category().message(EISDIR));
    if (fs::exists(path)) require_access(path);
    if (fs::is_other(path)) return;
    const fs::path place = fs::weakly_canonical(fs::absolute(path));
    if (!taken_.insert(place).second) throw InvalidArgument("it is named for two outputs");
    const auto identity = identity_of(path);
    if (identity && inputs_.contains(*identity))
      throw InvalidArgument("it is an input; it would be lost");
    if (!identity || fs::is_empty(path) || identity == identity_of("/dev/stdout")) return;
    const std::string old = content_of(path);
    const std::string wanted = kSigns[static_cast<int>(content)].name;
    if (old != wanted)
      throw InvalidArgument("it is " + old + ", not " + wanted + "; it would be lost");
  });
}

Output& Outputs::add(const std::string& name, const Purpose& purpose) {
  Output& output = outputs_.emplace_back();
  output.name_ = name;
  output.purpose_ = purpose;
  if (name.empty()) return output;
  if (const auto& retiming = purpose.retiming; retiming && source_ != nullptr)
    frames_per_source_ = av_q2d(retiming->rate) / av_q2d(source_->rate()) / retiming->speed;
  using enum Footage::Kind;
  const Footage::Kind kind = source_ != nullptr ? source_->kind() : image;
  if (source_ != nullptr && names_folder(name)) {
    output.keeps_names_ = kind != video && kind != pages && !purpose.retiming;
    output.pattern_ = Pattern::in(
        fs::path(name) / ("%06d" + (purpose.extension.empty() ? ".png" : purpose.extension)));
  } else if (kind != image && !has_video_extension(name)) {
    output.pattern_ = Pattern::in(name);
  }
  const bool is_video = source_ != nullptr && purpose.content == Content::image &&
                        !output.pattern_ && has_video_extension(name);
  const Content content = is_video ? Content::video : purpose.content;
  trying_to("write", name, [&] {
    if (!is_video && !output.pattern_ && source_ != nullptr && source_->has_several_frames()) {
      throw InvalidArgument(
          "it names one file, but there are several frames; put %04d in the name, end it with / "
          "for a folder, or name a .mkv, .mp4, .mov, .webm, .avi or .nut");
    }
    const int type = purpose.type.value_or(CV_8UC1);
    if (is_video) require_video_format(name, type, purpose.is_numbers);
    if (content == Content::image && (purpose.type || !has_image_extension(output.name_of({}))))
      require_image_format(output.name_of({}), type);
    if (fs::is_other(name)) return;
    // The drafts go there. The folder of numbered files is made when it is needed.
    fs::path place = fs::weakly_canonical(fs::absolute(output.name_of({}))).parent_path();
    while (output.pattern_ && !fs::exists(place)) place = place.parent_path();
    require_access(place / "");
  });

  if (output.keeps_names_) {
    for (const std::string& path : source_->files()) check(output.name_of({.path = path}), content);
  } else if (output.pattern_) {
    std::map<size_t, std::string> files = output.pattern_->files();
    for (const auto& [number, path] : files) output.stale_.insert(path);
    files.emplace(0, output.pattern_->name_of(0));
    for (const auto& [number, path] : files) check(path, content);
  } else {
    check(name, content);
  }
  if (!is_video) return output;
  if (!fs::is_other(name)) {
    save_whole(name, [&] {
      drafts.at(draft_count) = output.draft_.emplace(name).location();
      ++draft_count;
    });
  }
  trying_to("write", name, [&] {
    output.video_.emplace(name, output.draft_ ? output.draft_->location() : name, *source_,
                          purpose.is_filtered, purpose.retiming);
  });
  return output;
}

void Outputs::write(const Frame& source) {
  if (source_ != nullptr && source_->has_given_rate() && !frames_per_source_ &&
      std::ranges::none_of(outputs_, [](const Output& each) { return each.video_.has_value(); }))
    throw InvalidArgument("--fps has no effect unless an output is a video");
  Files files;
  for (Output& output : outputs_) {
    if (!output) continue;
    const std::string path = output.name_of(source);
    std::optional<Frame> image = std::exchange(output.image_, std::nullopt);
    if (output.video_) {
      image->coded = source.coded;
      trying_to("write", path, [&] { output.video_->write(*image); });
      continue;
    }
    output.stale_.erase(path);
    if (output.pattern_) fs::create_directories(fs::absolute(path).parent_path());
    files.emplace_back(
        path, std::async(std::launch::async, [path, image, bytes = std::move(output.bytes_)] {
          return image ? trying_to("write", path,
                                   [&] { return encode_image(path, in_pixels(*image)); })
                       : bytes;
        }));
  }
  encoding_.push_back(std::move(files));
  const unsigned threads = codec_threads > 0 ? codec_threads : std::thread::hardware_concurrency();
  while (encoding_.size() >= std::clamp(threads, 1U, kMostFramesAtOnce)) save_oldest();
  const double expected = source_ != nullptr ? static_cast<double>(source_->expected_frames()) : 1;
  progress_.step(std::lround(expected * frames_per_source_.value_or(1)));
}

void Outputs::save_oldest() {
  // After a failure, the later frames are not written.
  std::deque<Files> frames = std::exchange(encoding_, {});
  std::list<std::string> bytes;
  std::vector<std::pair<std::string, std::string_view>> files;
  std::string pipe;
  for (auto& [path, encoded] : frames.front()) {
    files.emplace_back(path, bytes.emplace_back(encoded.get()));
    if (fs::is_other(path)) pipe = path;
  }
  save_whole(pipe, [&] { cellular::write_files(files); });
  frames.pop_front();
  encoding_ = std::move(frames);
}

// The frames before one that fails are kept.
Outputs::~Outputs() {
  try {
    while (!encoding_.empty()) save_oldest();
  } catch (const std::exception& error) {
    warn(error.what());
  }
}

void Outputs::finish() {
  while (!encoding_.empty()) save_oldest();
  for (Output& output : outputs_) {
    if (output.video_) trying_to("write", output.name_, [&] { output.video_->finish(); });
    if (output.draft_) output.draft_->finish();
    if (output.stale_.empty()) continue;
    warn(cv::format("%zu older file(s) such as '%s' are still among the new ones",
                    output.stale_.size(), output.stale_.begin()->c_str()));
  }
  save_whole("", [&] {
    for (Output& output : outputs_) {
      if (output.draft_) output.draft_->publish();
    }
  });
  progress_.end();
}

}  // namespace cellmat
