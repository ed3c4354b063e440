// A command's output files. They appear whole or not at all, and replace nothing that would be
// lost.
#pragma once

#include <functional>
#include <future>
#include <list>
#include <set>

#include "cellular/files.h"
#include "files/video_writer.h"
#include "report/messages.h"

namespace cellmat {

enum class Content { image, video, flow, surface, regions, tour, filter, observations, rig };

/// What an output is for.
struct Purpose {
  Content content = Content::image;
  /// Of its images, if that is known before the work.
  std::optional<int> type{};
  bool is_numbers = false;  ///< Then a video must be lossless.
  /// Of its files in a folder. If empty, an image keeps its input's.
  std::string extension = ".png";
  bool is_filtered = false;  ///< It is the source cleaned, and so keeps its sound and its tags.
  std::optional<Retiming> retiming{};
};

/// Makes Ctrl-C and its like tidy up.
void handle_interrupts();
/// Calls `save`, which writes `path`. An interrupt waits until that is done.
void save_whole(const std::string& path, const std::function<void()>& save);

/// A file, or for each frame a file, or a video.
class Output {
 public:
  explicit operator bool() const { return !name_.empty(); }
  /// What its format goes by.
  std::string extension() const { return extension_of(name_of({})); }

  /// What the next Outputs::write is to write. An output that is not wanted ignores it.
  void put(Frame image) { image_ = std::move(image); }
  void put(const cv::Mat& pixels) { image_ = Frame{pixels}; }
  void put(std::string bytes) { bytes_ = std::move(bytes); }
  /// Puts an image of the purpose's type, and returns it to be filled. It is empty if not wanted.
  cv::Mat blank(cv::Size size) {
    return image_.emplace(Frame{*this ? cv::Mat(size, *purpose_.type) : cv::Mat()}).pixels;
  }

 private:
  friend class Outputs;
  std::string name_of(const Frame& source) const;

  std::string name_;
  Purpose purpose_;
  std::optional<Pattern> pattern_;
  bool keeps_names_ = false;     ///< It is a folder, and so is the input.
  std::set<std::string> stale_;  ///< Files of its pattern that it has not written.
  std::optional<Frame> image_;
  std::string bytes_;
  std::optional<cellular::DraftFile> draft_;
  std::optional<VideoWriter> video_;
};

class Outputs {
 public:
  /// None of `inputs` may be replaced. `source` has the frames, if there are any, and must outlive
  /// this.
  explicit Outputs(const std::vector<std::string>& inputs, const Footage* source = nullptr);
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;
  ~Outputs();

  void protect(const std::vector<std::string>& inputs);

  /// Work can take hours, so this refuses all that it can. An empty name is not wanted.
  Output& add(const std::string& name, const Purpose& purpose);

  /// Writes what was put, for that frame of the source. It is encoded while the work goes on.
  /// A failure changes none of that frame's files.
  void write(const Frame& source = {});
  /// Waits for the files, and ends the videos, which appear only now.
  void finish();

 private:
  using Files = std::vector<std::pair<std::string, std::future<std::string>>>;

  void check(const std::string& path, Content content);
  void save_oldest();

  const Footage* source_;
  std::set<std::pair<dev_t, ino_t>> inputs_;
  std::set<std::string> taken_;
  std::list<Output> outputs_;
  std::deque<Files> encoding_;               ///< By frame.
  std::optional<double> frames_per_source_;  ///< If an output is retimed.
  Progress progress_;
};

bool names_folder(const std::string& name);
/// The input `name`. If `output` has no room for several frames, only the first of its pages.
Footage input_for(const std::string& output, const std::string& name, double rate);

}  // namespace cellmat
