// dlsstereo with a calibration.
#include <gmock/gmock.h>

#include <fstream>

#include "camera/rigs.h"
#include "cellular/stereo.h"
#include "gst-plugins/support/harness.h"
#include "support/scratch_folder.h"

namespace cellmat::testing {
namespace {

using cellular::StereoRig;
using ::testing::AllOf;
using ::testing::HasSubstr;

class DlsStereoDepth : public ::testing::Test {
 protected:
  std::string saved(const StereoRig& rig) const {
    std::ofstream(folder_ / "rig.json") << rig.json();
    return folder_ / "rig.json";
  }

  Video result_of(Harness&& harness) const { return harness.process(scene_.first, scene_.second); }

  const cellular::testing::ScratchFolder folder_;
  const MovingScene scene_ = shifted_scene(4, {160, 100});
  /// The background is 5 m away, and the disc 2.5.
  const StereoRig ideal_ = StereoRig::of({200, 0.1}, 160, 100);
};

TEST_F(DlsStereoDepth, IsInMillimetresOrAnotherUnitUpToALimit) {
  const std::string element = "dlsstereo output=depth calibration=" + saved(ideal_);
  const auto millimetres = result_of(Harness(element)).component();
  EXPECT_NEAR(millimetres.at(80, 50), 2500, 50);
  EXPECT_NEAR(millimetres.at(140, 12), 5000, 200);
  Harness harness(element + " depth-unit=0.01 max-depth=3");
  harness.accept_only("video/x-raw,format=GRAY16_BE");
  const auto centimetres = result_of(std::move(harness)).component();
  EXPECT_NEAR(centimetres.at(80, 50), 250, 5);
  EXPECT_EQ(centimetres.at(140, 12), 0);
}

TEST_F(DlsStereoDepth, AndTheRectifiedViewAreTheCores) {
  const StereoRig rig = cellular::testing::askew_rig({160, 100});
  Pixels<float> depth(160, 100);
  Pixels<float> disparity = depth;
  Pixels<std::uint8_t> view(160, 100, 3);
  cellular::StereoMatcher({.calibration = rig})
      .compute(scene_.first.image(), scene_.second.image(),
               {.disparity = disparity.view(),
                .depth = depth.view(),
                .rectified = {cellular::PixelFormat::rgb, view.view()}});
  const std::string element = "dlsstereo calibration=" + saved(rig);
  EXPECT_EQ(result_of(Harness(element + " output=rectified")).rgb(), view);
  const Video result = result_of(Harness(element + " output=meta"));
  EXPECT_EQ(result.meta_disparity(), disparity);
  EXPECT_THAT(result.meta_depth().values,
              ::testing::Pointwise(::testing::NanSensitiveFloatEq(), depth.values));
  EXPECT_DOUBLE_EQ(std::stod(field_of(result.meta("CellmatDepthMeta"), "focal")),
                   rig.geometry(160, 100).focal);
}

TEST_F(DlsStereoDepth, WaitsForAUsableCalibrationWhilePlaying) {
  Harness harness("dlsstereo");
  const auto format = [&] { return harness.process(scene_.first, scene_.second).format(); };
  const std::string picture = format();
  harness.set("output", "depth");
  EXPECT_EQ(format(), picture);
  EXPECT_THAT(harness.warning(), HasSubstr("output=depth needs a calibration"));
  harness.set("calibration", (folder_ / "absent.json").c_str());
  EXPECT_EQ(format(), picture);
  EXPECT_THAT(harness.warning(), HasSubstr("No such file"));
  harness.set("calibration", saved(ideal_).c_str());
  EXPECT_THAT(format(), HasSubstr("GRAY16"));
}

TEST_F(DlsStereoDepth, NamesWhatItLacksOnStarting) {
  const auto run = [](const std::string& properties) {
    return Pipeline(
               "videotestsrc num-buffers=1 ! video/x-raw,width=64,height=32 ! dlsstereo "
               "packing=side-by-side " +
               properties + " ! fakesink")
        .run();
  };
  EXPECT_THAT(run("output=depth"),
              AllOf(HasSubstr("needs a calibration"), is_kind(GST_LIBRARY_ERROR_SETTINGS)));
  EXPECT_THAT(run("calibration=" + folder_ / "absent.json"), is_kind(GST_RESOURCE_ERROR_READ));
  EXPECT_THAT(run("calibration=" + saved(ideal_)),
              AllOf(HasSubstr("32x32 but the calibration is for 160x100"),
                    is_kind(GST_STREAM_ERROR_FORMAT)));
  EXPECT_THAT(run("max-depth=3 calibration=" + saved(ideal_)),
              HasSubstr("max-depth has no effect"));
}

}  // namespace
}  // namespace cellmat::testing
