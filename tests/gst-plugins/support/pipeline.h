#pragma once

#include <gmock/gmock.h>
#include <gst/gst.h>

#include <optional>
#include <string>
#include <vector>

#include "gst-plugins/support/video.h"
#include "support/scratch_folder.h"

namespace cellmat::testing {

/// How long to wait for something that should happen. Only a failing test waits this long.
inline constexpr GstClockTime kPatience = 60 * GST_SECOND;

std::string kind_text(GQuark domain, int code);

/// Match a complaint by its domain and code.
inline auto is_kind(GstCoreError code) {
  return ::testing::EndsWith(kind_text(GST_CORE_ERROR, code));
}
inline auto is_kind(GstLibraryError code) {
  return ::testing::EndsWith(kind_text(GST_LIBRARY_ERROR, code));
}
inline auto is_kind(GstResourceError code) {
  return ::testing::EndsWith(kind_text(GST_RESOURCE_ERROR, code));
}
inline auto is_kind(GstStreamError code) {
  return ::testing::EndsWith(kind_text(GST_STREAM_ERROR, code));
}

/// "source: text [kind]" for the next message of `type`, or an empty string if none comes in time.
std::string next_complaint(GstBus* bus, GstMessageType type, GstClockTime timeout);

/// A property as a launch line would write it.
std::string property_of(GstElement* element, const char* name);
/// A field of the `stats` property, as text and as a count.
std::string finding(GstElement* element, const char* name);
guint64 statistic(GstElement* element, const char* name);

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
  /// One that has been posted already, or an empty string.
  std::string error() const { return next_complaint(bus_.get(), GST_MESSAGE_ERROR, 0); }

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
