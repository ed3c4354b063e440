// Files for pipelines to read, in the working folder.
#pragma once

#include <gtest/gtest.h>

#include "gst-plugins/support/harness.h"

namespace cellmat::testing {

inline void write_png(const Pixels<std::uint8_t>& pixels, const char* path) {
  Harness encoder("pngenc");
  const Bytes bytes = encoder.process(pixels).bytes();
  ASSERT_TRUE(g_file_set_contents(path, reinterpret_cast<const char*>(bytes.data()), bytes.size(),
                                  nullptr));
}

inline void write_avi(const std::string& path, int frames) {
  ASSERT_EQ(Pipeline("videotestsrc pattern=ball num-buffers=" + std::to_string(frames) +
                     " ! video/x-raw,format=I420,width=64,height=48,framerate=25/1 ! jpegenc ! "
                     "avimux ! filesink location=\"" +
                     path + '"')
                .run(),
            "");
}

inline std::vector<Video> frames_of(const std::string& path) {
  return Pipeline("filesrc location=\"" + path + "\" ! decodebin ! appsink name=out sync=0")
      .pull_all();
}

}  // namespace cellmat::testing
