#pragma once

#include <gst/gst.h>

#include <optional>
#include <string>
#include <vector>

#include "gst-plugins/support/video.h"
#include "support/scratch_folder.h"

namespace cellmat::testing {

/// How long to wait for something that should happen. Only a failing test waits this long.
inline constexpr GstClockTime kPatience = 60 * GST_SECOND;

/// "source: text" for the next message of `type`, or an empty string if none comes in time.
std::string next_complaint(GstBus* bus, GstMessageType type, GstClockTime timeout);

/// A launch line. An `appsink name=out` in it can be read.
class Pipeline {
 public:
  explicit Pipeline(const std::string& launch_line);
  Pipeline(const Pipeline&) = delete;
  ~Pipeline();

  GstElement* get() const { return pipeline_.get(); }
  Ref<GstElement> element(const char* name) const {
    return adopt(gst_bin_get_by_name(GST_BIN(get()), name));
  }

  /// Waits for the change to finish, and returns whether it succeeded.
  bool go_to(GstState state);
  bool seek(GstClockTime position, GstSeekFlags flags = GST_SEEK_FLAG_FLUSH,
            GstClockTime stop = GST_CLOCK_TIME_NONE);

  /// Plays until the end or an error, and returns the error or an empty string.
  std::string run();
  bool wait_for(GstMessageType type);

  /// Empty at the end of the stream.
  std::optional<Video> pull();
  std::vector<Video> pull_all();

 private:
  Ref<GstElement> pipeline_;
  Ref<GstBus> bus_;
};

/// An empty folder that is the working directory for as long as this object lives.
class WorkingFolder {
 public:
  WorkingFolder() { std::filesystem::current_path(folder_.path()); }
  WorkingFolder(const WorkingFolder&) = delete;
  ~WorkingFolder() {
    std::error_code ignored;
    std::filesystem::current_path(previous_, ignored);
  }

 private:
  std::filesystem::path previous_ = std::filesystem::current_path();
  cellular::testing::ScratchFolder folder_;
};

}  // namespace cellmat::testing
