#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "flow/features.h"
#include "imaging/formats.h"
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

TEST(Frames, DeepGreyKeepsItsTopEightSignificantBits) {
  for (const int depth : {8, 10, 16}) {
    Rig rig(host_executor());
    Pixels<uint16_t> pixels = noise<uint16_t>(kSize, 1, 2);
    for (uint16_t& value : pixels.values) value >>= 16 - depth;
    Image image = rig.image(pixels);
    image.depth = depth;
    const Pixels<uint8_t> read = read_frame(rig, image);
    for (const auto [x, y] : positions(kSize)) {
      for (int c = 0; c < 4; ++c) ASSERT_EQ(read.at(x, y, c), pixels.at(x, y) >> (depth - 8));
    }
  }
}

struct YuvCase {
  PixelFormat format;
  int step_x;
  int step_y;
  YuvMatrix matrix;
  double red;
  double blue;
  bool full_range;
};

void expect_standard_colours(const NamedExecutor& on, const YuvCase& yuv) {
  Rig rig(on.executor);
  const bool paired = yuv.format == PixelFormat::nv12;
  const Size chroma{ceil_div(kSize.width, yuv.step_x), ceil_div(kSize.height, yuv.step_y)};
  // Pairs of bytes need an even pitch, which 16-bit pixels have.
  const Pixels<uint16_t> pairs = noise<uint16_t>(chroma, 1, 5);
  const std::array planes{noise<uint8_t>(kSize, 1, 3), noise<uint8_t>(chroma, 1, 4),
                          noise<uint8_t>(chroma, 1, 5)};
  Image image = rig.image(planes[0]);
  image.planes[1] = (paired ? rig.image(pairs) : rig.image(planes[1])).planes[0];
  image.planes[2] = rig.image(planes[2]).planes[0];
  image.format = yuv.format;
  image.matrix = yuv.matrix;
  image.full_range = yuv.full_range;

  const Pixels<uint8_t> read = read_frame(rig, image);
  for (const auto [x, y] : positions(kSize)) {
    const int column = x / yuv.step_x;
    const int row = y / yuv.step_y;
    const int u = paired ? pairs.at(column, row) & 255 : planes[1].at(column, row);
    const int v = paired ? pairs.at(column, row) >> 8 : planes[2].at(column, row);
    const double luma =
        yuv.full_range ? planes[0].at(x, y) : (planes[0].at(x, y) - 16) * 255.0 / 219;
    const double gain = yuv.full_range ? 2 : 510.0 / 224;
    const double red = luma + (v - 128) * gain * (1 - yuv.red);
    const double blue = luma + (u - 128) * gain * (1 - yuv.blue);
    const double green = (luma - yuv.red * red - yuv.blue * blue) / (1 - yuv.red - yuv.blue);
    const std::array expected{red, green, blue, luma};
    for (int c = 0; c < 4; ++c)
      ASSERT_NEAR(read.at(x, y, c), std::clamp(expected[c], 0.0, 255.0), 0.6) << on.name;
  }
}

TEST(Frames, YuvFollowsItsMatrixAndRange) {
  for (const NamedExecutor& on : every_lane_layer()) {
    expect_standard_colours(on, {PixelFormat::yuv420, 2, 2, YuvMatrix::bt601, 0.299, 0.114, false});
    expect_standard_colours(on, {PixelFormat::yuv422, 2, 1, YuvMatrix::bt601, 0.299, 0.114, true});
    expect_standard_colours(on,
                            {PixelFormat::yuv444, 1, 1, YuvMatrix::bt2020, 0.2627, 0.0593, false});
    expect_standard_colours(on, {PixelFormat::nv12, 2, 2, YuvMatrix::bt709, 0.2126, 0.0722, false});
  }
}

}  // namespace
}  // namespace cellular::testing
