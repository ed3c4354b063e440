#pragma once

#include <gtest/gtest.h>

#include <string>

#include "gst-plugins/support/harness.h"

namespace cellmat::testing {

/// Its parameter is an element with one of its outputs, as in a launch line.
class EveryElement : public ::testing::TestWithParam<std::string> {
 protected:
  static std::string name() { return GetParam().substr(0, GetParam().find(' ')); }

  /// A launch line that feeds the element `source` on each pad that it needs.
  static std::string line(const std::string& source, const std::string& properties = "") {
    const std::string element =
        GetParam() + " name=e " + properties + " ! appsink name=out sync=0 max-buffers=8 ";
    if (name() != "dlsstereo") return source + " ! " + element;
    return element + source + " ! e.sink_left " + source + " ! e.sink_right";
  }

  static Bytes fresh_result(const Video& first, const Video& second) {
    return Harness(GetParam()).process_scene(first, second).bytes();
  }

  const MovingScene scene_ = shifted_scene();
  const Video first_{scene_.first};
  const Video second_{scene_.second};
};

}  // namespace cellmat::testing
