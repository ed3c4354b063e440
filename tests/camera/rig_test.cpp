#include <gtest/gtest.h>

#include "camera/lens.h"
#include "camera/rigs.h"
#include "camera/view_map.h"
#include "support/errors.h"

namespace cellular::testing {
namespace {

constexpr Size kFrame{640, 480};

std::string replaced(std::string text, const std::string& old, const std::string& with) {
  return text.replace(text.find(old), old.size(), with);
}

TEST(RigFile, GivesEveryLensBackExactly) {
  for (const Lens lens : {Lens::pinhole, Lens::rational, Lens::fisheye}) {
    StereoRig rig = askew_rig(kFrame, lens);
    rig.left.skew = 0.1;
    EXPECT_EQ(StereoRig::from_json(rig.json(), ""), rig);
    rig = rig.fitted_to(kFrame.width, kFrame.height);
    EXPECT_EQ(StereoRig::from_json("\xEF\xBB\xBF" + replaced(rig.json(), "\n", "\r\n"), ""), rig);
  }
}

TEST(RigFile, NamesWhatIsWrongWithIt) {
  const std::string good = askew_rig(kFrame).fitted_to(kFrame.width, kFrame.height).json();
  const std::vector<std::array<std::string, 3>> faults{
      {"\"version\": 1", "\"version\": 2", "has version 2, and this cellmat reads version 1"},
      {"cellmat-rig", "other", "cellmat calibrate --from"},
      {"\"fx\"", "\"f\"", "left.fx is missing"},
      {"512.0", "\"512\"", "left.fx must be a number"},
      {"512.0", "-512", "left.fx is -512"},
      {"512.0", "512,0", "parse error at line 8"},
      {"512.0", "1e999", "overflow"},
      {"pinhole", "rational", "left.distortion must be a list of 8 numbers"},
      {"pinhole", "omni", "left.lens must be pinhole, rational or fisheye"},
      {"640", "640.5", "width is 640.5"},
      {"[-0.1,", "[0.1,", "the right camera is to the left"},
      {"[-0.1,", "[-0.001,", "must be side by side"},
      {"[-0.1, 0.002", "[-0.1, 0.02", "rectified.rotation does not turn the baseline into a row"},
      {"\"rotation\": [0.9", "\"rotation\": [0.8", "rotation is no rotation matrix"}};
  for (const auto& fault : faults) {
    EXPECT_THAT([&] { StereoRig::from_json(replaced(good, fault[0], fault[1]), "r.json"); },
                AllOf(fails_with<FileError>("'r.json'"), fails_with<FileError>(fault[2])));
  }
}

TEST(StereoRig, IsScaledOnlyToFramesOfItsShape) {
  const StereoRig rig = askew_rig(kFrame).fitted_to(640, 480);
  const StereoRig half = rig.fitted_to(320, 240);
  EXPECT_EQ(half.right.fy, rig.right.fy / 2);
  EXPECT_EQ(half.left.cx, 159.75);
  EXPECT_NEAR(half.rectified->cy + 0.5, (rig.rectified->cy + 0.5) / 2, 1e-9);
  EXPECT_NO_THROW(rig.fitted_to(213, 160));
  for (const Size size : {Size{640, 360}, Size{320, 480}, Size{632, 474}, Size{640, 479}}) {
    EXPECT_THAT([&] { rig.fitted_to(size.width, size.height); },
                fails_with(text("the frames are ", size, " but the calibration is for 640x480")));
  }
}

TEST(StereoRig, WithNoSizeTakesFramesThatItsCentreFits) {
  StereoRig rig = askew_rig(kFrame);
  rig.width = rig.height = 0;
  EXPECT_EQ(rig.fitted_to(640, 480), askew_rig(kFrame).fitted_to(640, 480));
  EXPECT_THAT([&] { rig.fitted_to(320, 240); }, fails_with("gives no size"));
}

TEST(StereoRig, OfRectifiedCamerasNeedsNoResamplingAtAnyScale) {
  const StereoRig rig = StereoRig::of({700, 0.5, 600, 180, 12}, 1242, 375).fitted_to(1242, 375);
  EXPECT_EQ(rig.rectified, (Rectification{700, 600, 180, 12}));
  EXPECT_TRUE(is_rectified_already(rig.fitted_to(621, 188)));
  EXPECT_EQ(rig.geometry(621, 188).offset, 6);
}

TEST(ViewMap, ShowsAPointInOneRowAtTheDisparityOfItsDepth) {
  for (const Lens lens : {Lens::pinhole, Lens::rational, Lens::fisheye}) {
    const StereoRig rig = askew_rig(kFrame, lens).fitted_to(kFrame.width, kFrame.height);
    const std::array maps{ViewMap(rig, 0), ViewMap(rig, 1)};
    for (const auto [x, row, disparity] : {std::array{50, 3, 7}, {320, 30, 90}, {630, 58, 31}}) {
      const auto in_rectified = rig.geometry(kFrame.width, kFrame.height)
                                    .point_at(x, row * ViewMap::kStep, disparity, 0, 0)
                                    .value();
      Vector3 point = rotated(inverse(rig.rectified->rotation),
                              {in_rectified[0], in_rectified[1], in_rectified[2]});
      for (const int view : {0, 1}) {
        const Sighting seen = LensModel(view == 0 ? rig.left : rig.right).sighting_of(point);
        const int at = row * kFrame.width + x - view * disparity;
        EXPECT_NEAR(maps[view].places[0][at] / 256., seen.x, 0.01);
        EXPECT_NEAR(maps[view].places[1][at] / 256., seen.y, 0.01);
        point = rotated(rig.rotation, point);
        for (int i = 0; i < 3; ++i) point[i] += rig.translation[i];
      }
    }
  }
}

// r (1 - r * r / 3) turns back at r = 1, which the frame shows 133 pixels from its middle.
TEST(ViewMap, DoesNotCoverWhatLiesBeyondTheTurnOfALensModel) {
  StereoRig rig = StereoRig::of({200, 0.1}, kFrame.width, kFrame.height);
  rig.left.distortion[0] = -1. / 3;
  const ViewMap map(rig.fitted_to(kFrame.width, kFrame.height), 0);
  EXPECT_EQ(map.is_covered[240 * kFrame.width + 320 + 190], 1);
  EXPECT_EQ(map.is_covered[240 * kFrame.width + 320 + 210], 0);
}

}  // namespace
}  // namespace cellular::testing
