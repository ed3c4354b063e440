// The frames of a command's input. Every failure throws a one-line message with the path.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "files/image_files.h"
#include "files/video_reader.h"

namespace cellmat {

/// A name with a place for a number, such as frames/%04d.png. The last %d or %0Nd is the place.
class Pattern {
 public:
  static std::optional<Pattern> in(const std::string& name);

  std::string name_of(size_t number) const;
  /// The files that have such names, by their numbers, with any count of digits.
  std::map<size_t, std::string> files() const;

 private:
  std::string before_;
  int digits_ = 0;
  std::string after_;
};

/// An image, the pages of one, a folder of images, numbered images, or a video.
class Footage {
 public:
  enum class Kind { image, pages, folder, numbered, video };

  /// `rate` is for footage that has no times, or else 0.
  explicit Footage(const std::string& name, double rate = 0);

  const std::string& name() const { return name_; }
  Kind kind() const { return kind_; }
  const std::vector<std::string>& files() const { return files_; }
  const VideoReader* video() const { return video_.get(); }
  AVRational rate() const;
  bool has_given_rate() const { return rate_ > 0; }
  bool has_several_frames() const { return has_several_frames_; }
  /// A video's is a guess, or 0.
  size_t expected_frames() const;
  /// This decodes a video.
  size_t count_frames() const;

  /// Whether it is one image, and writing it anew would lose nothing else that its file holds.
  bool holds_only_pixels() const {
    return kind_ == Kind::image && !has_left_pages_ && image_->holds_only_pixels();
  }

  /// Makes a file of pages, or an animated image, one image, with a warning.
  void keep_first_page();
  /// Throws unless each frame has a partner in `other`. Folders with names in common go by those.
  /// Returns how many pairs there are.
  size_t pair_with(const Footage& other);
  /// Puts a folder's images in the order of their namesakes in another. Throws if any has none.
  void follow(const Footage& folder);

  /// Nothing at the end.
  std::optional<Frame> next();
  /// False at the end.
  bool skip();

  /// Whether a video's frames keep their own sizes. Otherwise they are scaled to the first's.
  bool keeps_sizes = false;
  /// Whether frames in YUV are given only as Frame::coded, in planes.
  bool keeps_yuv = false;

 private:
  void list_folder();
  void list_numbered(const Pattern& pattern);
  void open_file();
  Owned<AVFrame> next_coded();
  std::optional<Frame> next_of_video();

  std::string name_;
  double rate_;
  Kind kind_ = Kind::image;
  bool has_several_frames_ = false;
  bool has_left_pages_ = false;
  std::vector<std::string> files_;
  std::vector<size_t> numbers_;  ///< Of numbered files.
  size_t images_ = 1;
  std::optional<ImageFile> image_;
  std::shared_ptr<VideoReader> video_;
  Filters conversion_;
  cv::Size first_size_;
  size_t place_ = 0;
};

/// The first page of one image file.
Frame read_image(const std::string& path);

/// The frames of two inputs, side by side. Two videos are paired by time, from their first frames.
class FootagePair {
 public:
  /// Throws if they cannot be paired. Both must outlive this.
  FootagePair(Footage& first, Footage& second);
  /// They have one size. Frames with no partner are counted in a warning at the end.
  std::optional<std::pair<Frame, Frame>> next();

 private:
  std::array<Footage*, 2> inputs_;
  std::array<std::optional<int64_t>, 2> starts_;
  std::array<size_t, 2> unpaired_{};
};

}  // namespace cellmat
