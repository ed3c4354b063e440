
#include <gtest/gtest.h>

#include <utility>

#include "cellular/superpixels.h"
#include "gst-plugins/support/harness.h"

namespace cellmat::testing {
namespace {

using Labels = Pixels<std::uint16_t>;

// Bright on one side, so that each map gives other labels.
Pixels<std::uint8_t> density_map(bool bright_left) {
  Pixels<std::uint8_t> map(2, 1, 1, 20);
  map.at(bright_left ? 0 : 1, 0) = 250;
  return map;
}

class Spasm : public ::testing::Test {
 protected:
  Labels core_labels(const Pixels<std::uint8_t>* map = nullptr) const {
    Labels labels(kSize.width, kSize.height);
    const cellular::Image density = map ? map->image() : cellular::Image{};
    cellular::SuperpixelSegmenter(options_).compute(image_.image(), {.encoded = labels.view()},
                                                    map ? &density : nullptr);
    return labels;
  }

  Labels labels_at(Harness& harness, int frame) const {
    harness.main.push(image_, frame * kFrameTime);
    return harness.pull().component();
  }

  const Pixels<std::uint8_t> image_ = shifted_scene().first;
  const Pixels<std::uint8_t> left_map_ = density_map(true);
  const Pixels<std::uint8_t> right_map_ = density_map(false);
  cellular::SuperpixelOptions options_{.num_superpixels = 30};
  const std::string raw_ = "spasm output=raw num-superpixels=30";
};

TEST_F(Spasm, GivesTheCoresLabelsAsEachPropertyChanges) {
  Harness harness(raw_);
  harness.accept_only("video/x-raw,format=GRAY16_BE");
  const auto expect_with = [&](const char* property, const char* value) {
    harness.set(property, value);
    EXPECT_EQ(harness.process(image_).component(), core_labels()) << property;
  };
  options_.num_superpixels = 300;
  expect_with("num-superpixels", "300");
  options_.compactness = 4;
  expect_with("compactness", "4");
  options_.adaptivity = 1;
  expect_with("adaptivity", "1");
  options_.seed = 5;
  expect_with("seed", "5");
  options_.effort = cellular::SuperpixelEffort::of(cellular::Preset::quality);
  expect_with("speed-preset", "quality");
  options_.matrix.topology = cellular::Topology::rhombus;
  expect_with("topology", "rhombus");
  options_.effort = cellular::SuperpixelEffort::of(cellular::Preset::reference);
  expect_with("speed-preset", "reference");
}

TEST_F(Spasm, TemporalRemembersTheLastFrameUntilADiscontinuity) {
  Harness harness(raw_ + " temporal=true");
  options_.temporal = true;
  cellular::SuperpixelSegmenter core(options_);
  Labels expected(kSize.width, kSize.height);
  for (int frame = 0; frame < 3; ++frame) {
    core.compute(image_.image(), {.encoded = expected.view()});
    EXPECT_EQ(labels_at(harness, frame), expected);
  }
  ASSERT_NE(expected, core_labels());
  harness.main.push(image_, 9 * kFrameTime, GST_BUFFER_FLAG_DISCONT);
  EXPECT_EQ(harness.pull().component(), core_labels());
}

TEST_F(Spasm, DrawsEachStyleInEachPictureFormat) {
  const std::pair<cellular::SuperpixelStyle, std::string> styles[] = {
      {cellular::SuperpixelStyle::contours, "contours"},
      {cellular::SuperpixelStyle::mean_color, "mean-color"}};
  for (const auto& [style, nick] : styles) {
    Pixels<std::uint8_t> picture(kSize.width, kSize.height, 3);
    cellular::SuperpixelSegmenter(options_).compute(
        image_.image(), {.picture = {cellular::PixelFormat::rgb, picture.view()}, .style = style});
    Harness harness("spasm num-superpixels=30 style=" + nick);
    for (const std::string format :
         {"RGB", "BGR", "RGBx", "BGRx", "xRGB", "xBGR", "RGBA", "BGRA", "ARGB", "ABGR"}) {
      harness.accept_only("video/x-raw,format=" + format);
      const Video result = harness.process(image_);
      EXPECT_EQ(result.format(), format);
      EXPECT_EQ(result.as("RGBA").bytes(), Video(picture).as("RGBA").bytes()) << format;
    }
  }
}

// The mean of one superpixel shows what colour the element saw.
TEST_F(Spasm, SeesTheRightColourInEveryFormatMatrixAndRange) {
  Harness harness("spasm num-superpixels=1 style=mean-color");
  const auto expect_seen = [&](const Bytes& color, const std::string& format,
                               const std::string& fields) {
    Pixels<std::uint8_t> flat(16, 16, 3);
    for (std::size_t i = 0; i < flat.values.size(); ++i) flat.values[i] = color[i % 3];
    const Pixels<std::uint8_t> seen = harness.process(Video(flat).as(format, fields)).rgb();
    for (int c = 0; c < 3; ++c) EXPECT_NEAR(seen.at(8, 8, c), color[c], 3) << format << fields;
  };
  for (const std::string& format : input_formats()) {
    expect_seen(format.starts_with("GRAY") ? Bytes{200, 200, 200} : Bytes{220, 40, 90}, format, "");
  }
  // Range, matrix, transfer and primaries, by their numbers.
  for (const std::string colorimetry : {"bt601", "bt709", "bt2020", "1:4:0:0", "1:3:0:0"}) {
    expect_seen({220, 40, 90}, "NV12", ",colorimetry=(string)" + colorimetry);
  }
}

TEST_F(Spasm, UsesTheDensityMapOfEachFrame) {
  ASSERT_NE(core_labels(&left_map_), core_labels(&right_map_));
  ASSERT_NE(core_labels(&left_map_), core_labels());
  Harness harness(raw_, true);
  for (const auto* map : {&left_map_, &right_map_, &left_map_}) {
    EXPECT_EQ(harness.process(image_, *map).component(), core_labels(map));
  }
}

TEST_F(Spasm, HoldsEachMapUntilTheNextAndTheLastForEver) {
  Harness harness(raw_, true);
  harness.side.push(left_map_, kFrameTime);
  EXPECT_EQ(labels_at(harness, 0), core_labels());
  EXPECT_EQ(labels_at(harness, 1), core_labels(&left_map_));
  harness.side.push(right_map_, 3 * kFrameTime);
  harness.side.send(gst_event_new_eos());
  EXPECT_EQ(labels_at(harness, 2), core_labels(&left_map_));
  EXPECT_EQ(labels_at(harness, 3), core_labels(&right_map_));
  EXPECT_EQ(labels_at(harness, 4), core_labels(&right_map_));
}

TEST_F(Spasm, SkipsMapsThatAreOutOfDate) {
  Harness harness(raw_, true);
  harness.main.push(image_, 2 * kFrameTime);
  harness.side.push(left_map_, 0);
  harness.side.push(left_map_, kFrameTime);
  harness.side.push(right_map_, 2 * kFrameTime);
  EXPECT_EQ(harness.pull().component(), core_labels(&right_map_));
}

TEST_F(Spasm, KeepsItsMapThroughAGap) {
  Harness harness(raw_, true);
  harness.process(image_, left_map_);
  harness.side.send(gst_event_new_gap(kFrameTime, GST_SECOND));
  for (const int frame : {1, 2, 3}) EXPECT_EQ(labels_at(harness, frame), core_labels(&left_map_));
}

TEST_F(Spasm, ForgetsItsMapWhenTheMapsStartAgain) {
  Harness harness(raw_, true);
  harness.process(image_, left_map_);
  const guint32 seqnum = gst_util_seqnum_next();
  harness.main.flush(seqnum);
  harness.side.flush(seqnum);
  harness.side.push(right_map_, GST_SECOND);
  EXPECT_EQ(labels_at(harness, 0), core_labels());
}

TEST_F(Spasm, ForgetsItsMapWhenThePadIsReleased) {
  Harness harness(raw_, true);
  harness.process(image_, left_map_);
  gst_harness_teardown(std::exchange(harness.side.harness, nullptr));
  EXPECT_EQ(labels_at(harness, 1), core_labels());
}

}  // namespace
}  // namespace cellmat::testing
