// dlsstereo with both views in one frame. The oracle is the element with two inputs.
#include <algorithm>
#include <cmath>

#include "gst-plugins/support/harness.h"

namespace cellmat::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using Rgb = Pixels<std::uint8_t>;

Video packed(const Rgb& first, const Rgb& second, bool side_by_side) {
  const int right = side_by_side ? first.width : 0;
  const int down = side_by_side ? 0 : first.height;
  Rgb frame(first.width + right, first.height + down, first.channels);
  for (int y = 0; y < first.height; ++y) {
    std::copy_n(&first.at(0, y), first.pitch(), &frame.at(0, y));
    std::copy_n(&second.at(0, y), first.pitch(), &frame.at(right, down + y));
  }
  return frame;
}

// With no colour, a conversion gives a view the same values whether it is packed or not.
Rgb without_color(const Rgb& view) { return Video(view).as("GRAY8").rgb(); }

class PackedStereo : public ::testing::Test {
 protected:
  Pixels<std::uint16_t> from_two_inputs() const {
    return Harness("dlsstereo output=raw").process(scene_.first, scene_.second).component();
  }

  const MovingScene scene_ = shifted_scene();
  const Video wide_ = packed(scene_.first, scene_.second, true);
  const Video tall_ = packed(scene_.first, scene_.second, false);
  Harness harness_{"dlsstereo output=raw packing=auto"};
};

TEST_F(PackedStereo, EqualsTwoInputsInEveryFormatAtEvenAndOddSizes) {
  for (const cellular::Size size : {cellular::Size{66, 44}, kSize}) {
    const MovingScene scene = shifted_scene(3, size);
    const Rgb left = without_color(scene.first);
    const Rgb right = without_color(scene.second);
    for (const std::string& format : input_formats()) {
      // Views that share a sample of chroma are cut to eight bits.
      const bool is_cut = size.width % 2 != 0 && format.ends_with("10LE");
      const auto alone = [&](const Rgb& view) {
        return Video(view).as(format).as(is_cut ? "Y444" : format);
      };
      const auto expected =
          Harness("dlsstereo output=raw").process(alone(left), alone(right)).component();
      for (const bool side_by_side : {true, false}) {
        harness_.set("packing", side_by_side ? "side-by-side" : "top-bottom");
        EXPECT_TRUE(harness_.process(packed(left, right, side_by_side).as(format).scattered())
                        .component() == expected)
            << format << ' ' << size.width << ' ' << side_by_side;
      }
    }
  }
}

TEST_F(PackedStereo, FollowsTheMultiviewCaps) {
  EXPECT_EQ(harness_.process(wide_.labelled(",multiview-mode=side-by-side")).component(),
            from_two_inputs());
  EXPECT_EQ(harness_.process(tall_.labelled(",multiview-mode=top-bottom")).component(),
            from_two_inputs());
  const Video crossed =
      packed(scene_.second, scene_.first, true)
          .labelled(
              ",multiview-mode=side-by-side,multiview-flags=(GstVideoMultiviewFlagsSet)1:ffffffff");
  EXPECT_EQ(harness_.process(crossed).component(), from_two_inputs());
}

TEST_F(PackedStereo, GivesSqueezedViewsWidePixels) {
  const Video result = harness_.process(wide_.labelled(
      ",multiview-mode=side-by-side,multiview-flags=(GstVideoMultiviewFlagsSet)4000:ffffffff"));
  const GstStructure* caps = gst_caps_get_structure(result.caps(), 0);
  EXPECT_EQ(field_of(caps, "pixel-aspect-ratio"), "2/1");
  EXPECT_EQ(field_of(caps, "multiview-mode"), "(absent)");
}

TEST_F(PackedStereo, PrefersThePropertyToTheCapsAndTwoInputsToBoth) {
  harness_.set("packing", "top-bottom");
  EXPECT_EQ(harness_.process(tall_.labelled(",multiview-mode=side-by-side")).component(),
            from_two_inputs());
  Harness both("dlsstereo output=raw");
  const Video left = Video(scene_.first).labelled(",multiview-mode=side-by-side");
  EXPECT_EQ(both.process(left, scene_.second).component(), from_two_inputs());
  both.set("packing", "top-bottom");
  EXPECT_EQ(both.process(left, scene_.second).component(), from_two_inputs());
}

TEST_F(PackedStereo, AttachesOneViewsResultToTheWholeFrame) {
  const Video result = Harness("dlsstereo output=meta packing=side-by-side").process(wide_);
  EXPECT_TRUE(result.size() == wide_.size());
  EXPECT_EQ(result.meta_disparity(),
            Harness("dlsstereo output=meta").process(scene_.first, scene_.second).meta_disparity());
}

TEST_F(PackedStereo, SaysWhyAFrameCannotBeTakenApart) {
  const std::pair<Video, const char*> cases[] = {
      {tall_.labelled(",multiview-mode=side-by-side"),
       "67x90 does not hold two views of one width"},
      {wide_.labelled(",multiview-mode=checkerboard"), "multiview-mode is checkerboard"},
      {wide_.labelled(
           ",multiview-mode=side-by-side,multiview-flags=(GstVideoMultiviewFlagsSet)2:ffffffff"),
       "mirrored"}};
  for (const auto& [frame, cause] : cases) {
    Harness harness("dlsstereo packing=auto");
    harness.main.push(frame, 0);
    EXPECT_THAT(harness.error(), AllOf(HasSubstr(cause), is_kind(GST_STREAM_ERROR_FORMAT)));
  }
}

}  // namespace
}  // namespace cellmat::testing
