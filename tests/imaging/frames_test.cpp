#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "flow/features.h"
#include "imaging/formats.h"
#include "imaging/yuv_noise.h"
#include "stereo/features.h"
#include "support/executors.h"
#include "support/planes.h"
#include "support/rig.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

constexpr Size kSize{75, 5};

// Red, green, blue and luma, as the capabilities' first kernels read them.
Pixels<uint8_t> read_frame(Rig& rig, const Image& image) {
  Executor& executor = rig.executor();
  Staging staging(executor);
  Workspace workspace(executor);
  const Frame frame = stage_frame(staging, "the frame", image);
  const Plane<uint8_t> plane = workspace.plane<uint8_t>(image.width, image.height, 4);
  executor.launch(ImportView{frame, plane}, {image.width, image.height});
  executor.launch(ImportFrame{frame, plane.layer(3), Channels::luma}, {image.width, image.height});
  return download(executor, plane, 4);
}

TEST(Frames, EveryPackedOrderGivesItsChannels) {
  const std::vector<std::pair<PixelFormat, std::string>> orders{
      {PixelFormat::rgb, "rgb"},   {PixelFormat::bgr, "bgr"},   {PixelFormat::rgbx, "rgbx"},
      {PixelFormat::bgrx, "bgrx"}, {PixelFormat::xrgb, "xrgb"}, {PixelFormat::xbgr, "xbgr"}};
  for (const auto& [name, executor] : every_lane_layer()) {
    for (const auto& [format, order] : orders) {
      Rig rig(executor);
      const Pixels<uint8_t> pixels = noise<uint8_t>(kSize, static_cast<int>(order.size()), 1);
      Image image = rig.image(pixels);
      image.format = format;
      const Pixels<uint8_t> read = read_frame(rig, image);
      for (const auto [x, y] : positions(kSize)) {
        for (int c = 0; c < 3; ++c) {
          ASSERT_EQ(read.at(x, y, c), pixels.at(x, y, order.find("rgb"[c])))
              << name << ' ' << order;
        }
        const double luma =
            0.299 * read.at(x, y, 0) + 0.587 * read.at(x, y, 1) + 0.114 * read.at(x, y, 2);
        ASSERT_NEAR(read.at(x, y, 3), luma, 1) << name << ' ' << order;
      }
    }
  }
}

// Of ITU-R BT.601, BT.709 and BT.2020.
struct Standard {
  YuvMatrix matrix;
  double red;
  double blue;
};

void expect_standard_colours(const NamedExecutor& on, PixelFormat format, const Standard& standard,
                             bool full_range) {
  Rig rig(on.executor);
  const YuvNoise yuv(format, kSize);
  Image image = yuv.image(rig);
  image.matrix = standard.matrix;
  image.full_range = full_range;

  const Pixels<uint8_t> read = read_frame(rig, image);
  const double level = 1 << (yuv.bits - 8);
  const double top = (1 << yuv.bits) - 1;
  for (const auto [x, y] : positions(kSize)) {
    const double luma =
        255 * (full_range ? yuv.at(0, x, y) / top : (yuv.at(0, x, y) / level - 16) / 219);
    const double gain = 510 / (full_range ? top : 224 * level);
    const double red = luma + (yuv.at(2, x, y) - 128 * level) * gain * (1 - standard.red);
    const double blue = luma + (yuv.at(1, x, y) - 128 * level) * gain * (1 - standard.blue);
    const double green =
        (luma - standard.red * red - standard.blue * blue) / (1 - standard.red - standard.blue);
    const std::array expected{red, green, blue, luma};
    for (int c = 0; c < 4; ++c) {
      ASSERT_NEAR(read.at(x, y, c), std::clamp(expected[c], 0.0, 255.0), 0.6)
          << on.name << ' ' << name_of(format);
    }
  }
}

TEST(Frames, YuvFollowsItsMatrixAndRange) {
  for (const NamedExecutor& on : every_lane_layer()) {
    for (const PixelFormat format : kYuvFormats) {
      for (const bool full_range : {false, true}) {
        expect_standard_colours(on, format, {YuvMatrix::bt601, 0.299, 0.114}, full_range);
        expect_standard_colours(on, format, {YuvMatrix::bt709, 0.2126, 0.0722}, full_range);
        expect_standard_colours(on, format, {YuvMatrix::bt2020, 0.2627, 0.0593}, full_range);
      }
    }
  }
}

}  // namespace
}  // namespace cellular::testing
