#include "files/footage.h"

#include <cstring>
#include <filesystem>
#include <regex>

#include "report/messages.h"

namespace cellmat {
namespace {

namespace fs = std::filesystem;
using cellular::InvalidArgument;

// With 9 before 10, and without hidden files.
std::vector<std::string> entries_of(const fs::path& folder) {
  std::vector<std::string> paths;
  for (const fs::path& path : fs::directory_iterator(folder.empty() ? "." : folder)) {
    if (!path.filename().string().starts_with('.')) paths.push_back(folder / path.filename());
  }
  std::ranges::sort(paths, [](auto& a, auto& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  return paths;
}

std::multimap<std::string, std::string> by_stem(const std::vector<std::string>& paths) {
  std::multimap<std::string, std::string> files;
  for (const fs::path path : paths) files.emplace(path.stem(), path);
  return files;
}

}  // namespace

std::optional<Pattern> Pattern::in(const std::string& name) {
  static const std::regex kPlace("(.*)%(0[1-9])?d(.*)");
  std::smatch parts;
  if (!std::regex_match(name, parts, kPlace)) return std::nullopt;
  Pattern pattern;
  pattern.before_ = parts[1];
  pattern.digits_ = parts[2].matched ? std::stoi(parts[2]) : 0;
  pattern.after_ = parts[3];
  return pattern;
}

std::string Pattern::name_of(size_t number) const {
  return before_ + cv::format("%0*zu", digits_, number) + after_;
}

std::map<size_t, std::string> Pattern::files() const {
  const fs::path folder = fs::path(before_).parent_path();
  const size_t start = fs::path(before_).filename().string().size();
  std::map<size_t, std::string> files;
  std::error_code absent;
  for (const fs::path& entry : fs::directory_iterator(folder.empty() ? "." : folder, absent)) {
    std::string digits = entry.filename();
    digits.erase(0, start);
    digits.resize(std::strspn(digits.c_str(), "0123456789"));
    const size_t number = std::strtoull(digits.c_str(), nullptr, 10);
    for (const std::string& path : {name_of(number), before_ + digits + after_}) {
      if (!digits.empty() && fs::exists(path, absent)) files.emplace(number, path);
    }
  }
  return files;
}

Footage::Footage(const std::string& name, double rate) : name_(name), rate_(rate) {
  trying_to("read", name, [&] {
    if (fs::is_directory(name)) return list_folder();
    const std::optional<Pattern> pattern = fs::exists(name) ? std::nullopt : Pattern::in(name);
    pattern ? list_numbered(*pattern) : open_file();
  });
  if (!image_) images_ = files_.size();
  has_several_frames_ = has_several_frames_ || images_ > 1;
}

void Footage::list_numbered(const Pattern& pattern) {
  kind_ = Kind::numbered;
  for (const auto& [number, path] : pattern.files()) {
    if (fs::path(path).filename() != fs::path(pattern.name_of(number)).filename()) {
      warn("'" + name_ +
           "' leaves out files whose numbers have other digits; give their count, as in %03d");
      continue;
    }
    numbers_.push_back(number);
    files_.push_back(path);
  }
  if (files_.empty())
    throw InvalidArgument("no file has such a name; give the count of digits, as in %03d");
}

void Footage::list_folder() {
  kind_ = Kind::folder;
  std::vector<std::string> others;
  for (const std::string& path : entries_of(name_)) {
    // By extension too, so that a damaged image is an error and not an omission.
    const bool is_image =
        fs::is_regular_file(path) &&
        (has_image_extension(path) || av_match_ext(path.c_str(), "dpx,pcx,qoi,sgi,xbm") != 0 ||
         ImageFile(path).is_known());
    (is_image ? files_ : others).push_back(path);
  }
  if (files_.empty())
    throw InvalidArgument("the folder has no images; videos must be named one by one");
  constexpr size_t kMostNamed = 20;
  for (size_t i = 0; i < std::min(others.size(), kMostNamed); ++i)
    warn("'" + others[i] + "' is no image, and is left out");
  if (others.size() > kMostNamed)
    warn(cv::format("so are %zu more in '%s'", others.size() - kMostNamed, name_.c_str()));
}

void Footage::open_file() {
  files_ = {name_};
  image_.emplace(name_);
  if (!image_->is_known() && !fs::is_regular_file(name_))
    throw InvalidArgument("it is not a kind of image that can be read from a pipe");
  if (!image_->is_known() || (image_->may_be_video() && fs::is_regular_file(name_)))
    has_several_frames_ = cellmat::has_several_frames(name_);
  if (image_->is_known() && !has_several_frames_) {
    images_ = image_->count_pages();
    kind_ = images_ > 1 ? Kind::pages : Kind::image;
    return;
  }
  video_ = std::make_shared<VideoReader>(name_, rate_);
  if (has_several_frames_ || !video_->is_image_format()) kind_ = Kind::video;
}

AVRational Footage::rate() const {
  return video_ ? video_->rate() : av_d2q(rate_ > 0 ? rate_ : kUsualRate, 100'000);
}

size_t Footage::expected_frames() const {
  return kind_ == Kind::video ? video_->expected_frames() : images_;
}

size_t Footage::count_frames() const {
  if (kind_ != Kind::video) return images_;
  return trying_to("read", name_, [&] {
    size_t frames = 0;
    for (VideoReader video(name_); video.next();) ++frames;
    return std::max<size_t>(frames, 1);  // Reading the first will say what is wrong.
  });
}

void Footage::keep_first_page() {
  if (kind_ != Kind::pages && !(kind_ == Kind::video && has_image_extension(name_))) return;
  warn("'" + name_ + "' has several pages or frames; all but the first are left out");
  has_left_pages_ = true;
  if (image_->is_known()) video_ = nullptr;
  kind_ = Kind::image;
  images_ = 1;
  has_several_frames_ = false;
}

size_t Footage::pair_with(const Footage& other) {
  const auto stems = by_stem(other.files_);
  const auto is_shared = [&](const fs::path& path) { return stems.contains(path.stem()); };
  if (kind_ == Kind::folder && other.kind_ == Kind::folder &&
      std::ranges::any_of(files_, is_shared))
    follow(other);
  const size_t mine = count_frames();
  if (const size_t theirs = other.count_frames(); mine != theirs) {
    throw InvalidArgument(cv::format("'%s' has %zu frame(s), but '%s' has %zu", other.name_.c_str(),
                                     theirs, name_.c_str(), mine));
  }
  for (size_t i = 0; i < std::min(numbers_.size(), other.numbers_.size()); ++i) {
    if (numbers_[i] - numbers_[0] == other.numbers_[i] - other.numbers_[0]) continue;
    throw InvalidArgument("'" + other.files_[i] + "' would be paired with '" + files_[i] +
                          "'; a file is missing");
  }
  return mine;
}

void Footage::follow(const Footage& folder) {
  const auto namesakes = [](const Footage& from, const Footage& in) {
    const auto stems = by_stem(in.files_);
    std::vector<std::string> found;
    for (const fs::path path : from.files_) {
      const fs::path same = in.name_ / path.filename();
      if (!fs::exists(same) && stems.count(path.stem()) != 1)
        throw InvalidArgument("'" + path.string() + "' has no namesake in '" + in.name_ + "'");
      found.push_back(fs::exists(same) ? same.string() : stems.find(path.stem())->second);
    }
    return found;
  };
  namesakes(*this, folder);
  files_ = namesakes(folder, *this);
  images_ = files_.size();
}

std::optional<Frame> Footage::next() {
  if (has_left_pages_ && place_ > 0) return std::nullopt;
  if (video_) return trying_to("read", name_, [&] { return next_of_video(); });
  if (place_ == images_) return std::nullopt;
  const size_t place = place_++;
  Frame frame = image_ ? trying_to("read", name_, [&] { return image_->read(place); })
                       : read_image(files_[place]);
  if (image_) frame.path = name_;
  frame.coded = nullptr;
  frame.number = numbers_.empty() ? place : numbers_[place];
  return frame;
}

bool Footage::skip() {
  if (!video_) return place_ < images_ && ++place_ > 0;
  return trying_to("read", name_, [&] { return next_coded() != nullptr; });
}

Owned<AVFrame> Footage::next_coded() {
  Owned<AVFrame> frame = video_->next();
  if (frame) {
    ++place_;
  } else if (place_ == 0) {
    throw InvalidArgument("it is not an image or a video, or is damaged");
  } else if (const std::string loss = video_->loss(); !loss.empty()) {
    warn("'" + name_ + "' " + loss);
  }
  return frame;
}

std::optional<Frame> Footage::next_of_video() {
  Frame frame{.coded = next_coded(), .path = name_, .number = place_ - 1};
  if (!frame.coded) return std::nullopt;
  const cv::Size size(frame.coded->width, frame.coded->height);
  if (first_size_.empty() || keeps_sizes) first_size_ = size;
  if (size != first_size_) {
    warn(cv::format("'%s' changes its size to %dx%d; those frames are scaled to the first's",
                    name_.c_str(), size.width, size.height));
  }
  if (keeps_yuv && is_yuv(*frame.coded)) {
    frame.coded = planar(frame.coded, conversion_);
  } else {
    frame.pixels = pixels_of(frame.coded, first_size_, conversion_);
  }
  return frame;
}

Frame read_image(const std::string& path) {
  Footage footage(path);
  footage.keep_first_page();
  if (footage.kind() != Footage::Kind::image)
    throw cellular::FileError("cannot read '" + path + "': it must be one image");
  return footage.next().value();
}

FootagePair::FootagePair(Footage& first, Footage& second) : inputs_{&first, &second} {
  if (first.kind() != Footage::Kind::video || second.kind() != Footage::Kind::video) {
    second.pair_with(first);
  } else if (std::abs(av_q2d(first.rate()) / av_q2d(second.rate()) - 1) > 0.01) {
    throw InvalidArgument(cv::format("'%s' has %g frames a second, but '%s' has %g",
                                     first.name().c_str(), av_q2d(first.rate()),
                                     second.name().c_str(), av_q2d(second.rate())));
  }
}

std::optional<std::pair<Frame, Frame>> FootagePair::next() {
  std::array<std::optional<Frame>, 2> frames{inputs_[0]->next(), inputs_[1]->next()};
  const auto periods_to = [&](int side) {
    if (!starts_[side]) starts_[side] = frames[side]->coded->pts;
    return av_q2d(inputs_[side]->video()->time_base()) * av_q2d(inputs_[0]->rate()) *
           (frames[side]->coded->pts - *starts_[side]);
  };
  while (frames[0] || frames[1]) {
    int early = frames[0] ? 0 : 1;
    if (frames[0] && frames[1]) {
      const double lead = frames[0]->coded && frames[1]->coded ? periods_to(1) - periods_to(0) : 0;
      if (std::abs(lead) <= 0.55) {
        require_same_size(*frames[0], frames[1]->path, frames[1]->pixels);
        return std::pair(*frames[0], *frames[1]);
      }
      early = lead > 0 ? 0 : 1;
    }
    ++unpaired_[early];
    frames[early] = inputs_[early]->next();
  }
  for (const int side : {0, 1}) {
    if (unpaired_[side] == 0) continue;
    warn(cv::format("%zu frame(s) of '%s' have no partner at their time, and are left out",
                    unpaired_[side], inputs_[side]->name().c_str()));
  }
  return std::nullopt;
}

}  // namespace cellmat
