// The elements that measure take the earlier field of an interlaced frame.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "gst-plugins/support/harness.h"

namespace cellmat::testing {
namespace {

constexpr const char* kElements[] = {"spasm", "dlsstereo", "dlsflow", "dlsflow output=raw"};

// The rows of `frame` from `first` on, with noise between them; and with their means.
std::pair<Video, Video> woven_and_smooth(const Pixels<std::uint8_t>& frame, int first) {
  Pixels<std::uint8_t> woven = cellular::testing::noise<std::uint8_t>(kSize, frame.channels, 7);
  Pixels<std::uint8_t> smooth = frame;
  const int row = frame.width * frame.channels;
  for (int y = 0; y < frame.height; ++y) {
    const int above = y == 0 ? 1 : y - 1;
    const int below = y == frame.height - 1 ? above : y + 1;
    for (int x = 0; x < row; ++x) {
      if (y % 2 == first) {
        woven.values[y * row + x] = frame.values[y * row + x];
      } else {
        smooth.values[y * row + x] =
            (frame.values[above * row + x] + frame.values[below * row + x] + 1) / 2;
      }
    }
  }
  return {woven, smooth};
}

TEST(Interlaced, TheLaterFieldHasNoEffect) {
  const MovingScene scene = shifted_scene();
  for (const int first : {0, 1}) {
    const std::string label = std::string(",interlace-mode=interleaved,field-order=") +
                              (first == 0 ? "top" : "bottom") + "-field-first";
    const auto [woven_a, smooth_a] = woven_and_smooth(scene.first, first);
    const auto [woven_b, smooth_b] = woven_and_smooth(scene.second, first);
    for (const char* element : kElements) {
      EXPECT_EQ(
          Harness(element).process_scene(woven_a.labelled(label), woven_b.labelled(label)).bytes(),
          Harness(element).process_scene(smooth_a, smooth_b).bytes())
          << element << label;
    }
  }
}

TEST(Interlaced, EachFrameOfMixedVideoSaysWhatItIs) {
  const auto [woven, smooth] = woven_and_smooth(shifted_scene().first, 0);
  for (const char* element : {"spasm", "dlsflow style=arrows"}) {
    const auto result = [&](const Video& video, int flags) {
      Harness harness(element);
      harness.main.push(video.labelled(",interlace-mode=mixed"), 0,
                        static_cast<GstBufferFlags>(flags));
      const Video picture = harness.pull();
      EXPECT_FALSE(GST_BUFFER_FLAG_IS_SET(picture.buffer(), GST_VIDEO_BUFFER_FLAG_INTERLACED));
      return picture.bytes();
    };
    EXPECT_EQ(result(woven, GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF),
              result(smooth, 0));
    EXPECT_EQ(result(woven, 0), Harness(element).process(woven).bytes());
  }
}

// Where all rows are alike, a field loses nothing.
TEST(Interlaced, EveryFormatAndLayoutIsRead) {
  Pixels<std::uint8_t> stripes = cellular::testing::noise<std::uint8_t>({67, 44}, 3, 1);
  for (std::size_t i = 0; i < stripes.values.size(); ++i) {
    stripes.values[i] = stripes.values[i % (stripes.width * 3)];
  }
  for (const std::string& format : input_formats()) {
    const Video frame = Video(stripes).as(format);
    const Video fields = frame.labelled(",interlace-mode=interleaved").scattered();
    EXPECT_EQ(Harness("spasm").process(fields).bytes(), Harness("spasm").process(frame).bytes())
        << format;
  }
}

TEST(Interlaced, AFilePlaysBehindDecodebin) {
  const WorkingFolder folder;
  ASSERT_EQ(Pipeline("videotestsrc num-buffers=3 ! video/x-raw,format=I420,width=68,height=48,"
                     "interlace-mode=interleaved ! matroskamux ! filesink location=in.mkv")
                .run(),
            "");
  for (const auto& [element, frames] :
       {std::pair{"spasm", 3},
        {"dlsflow", 3},
        {"dlsstereo packing=side-by-side", 3},
        {"dlsflow output=meta ! video/x-raw,interlace-mode=interleaved", 3},
        {"videoconvert ! spasm output=raw", 3},
        {"deinterlace ! dlsflow", 6}}) {
    Pipeline pipeline(std::string("filesrc location=in.mkv ! decodebin ! ") + element +
                      " ! appsink name=out sync=0");
    EXPECT_EQ(pipeline.pull_all().size(), frames) << element;
  }
}

TEST(Interlaced, FieldsThatAreStoredApartAreRefusedWithAdvice) {
  for (const char* element : kElements) {
    Harness harness(element);
    EXPECT_EQ(harness.main.push(noise_in("I420").labelled(",interlace-mode=fields"), 0),
              GST_FLOW_NOT_NEGOTIATED);
    EXPECT_THAT(harness.error(), ::testing::HasSubstr("put deinterlace before it"));
  }
}

}  // namespace
}  // namespace cellmat::testing
