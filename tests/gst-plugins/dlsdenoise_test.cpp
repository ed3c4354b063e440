#include <gtest/gtest.h>

#include "denoise/footage.h"
#include "gst-plugins/support/harness.h"
#include "support/scratch_folder.h"

namespace cellmat::testing {
namespace {

using cellular::testing::rms_between, cellular::testing::Shot, cellular::testing::tiles,
    cellular::testing::noisy_copy;

TEST(DlsDenoise, CleansEachComponentOfEveryFormatWithNoLatency) {
  for (const std::string& format : input_formats()) {
    Harness harness("dlsdenoise");
    for (int i = 0; i < 3; ++i) {
      const Shot scene = tiles(2 * i, 1, 3);
      const Video clean = Video(scene).as(format);
      const Video noisy = Video(noisy_copy(scene, "gaussian:14", i)).as(format);
      const Video result = harness.process(noisy.scattered());
      for (int c = 0; c < (format.starts_with("GRAY") ? 1 : 3); ++c) {
        EXPECT_LT(rms_between(result.component(c), clean.component(c)),
                  0.6 * rms_between(noisy.component(c), clean.component(c)))
            << format << ' ' << i << ' ' << c;
      }
    }
    EXPECT_EQ(gst_harness_query_latency(harness.main.harness), 0U);
  }
}

TEST(DlsDenoise, GivesTheCoresBytesWithAFilterFileAndAnnouncesACut) {
  const cellular::testing::ScratchFolder folder;
  const std::string path = folder / "my.stackfilter";
  cellular::StackFilter::built_in("impulse").save(path);
  cellular::Denoiser core({.strength = 1.5F});
  core.set_filter(cellular::StackFilter::load(path));
  Harness harness("dlsdenoise strength=1.5 location=" + path);
  for (int i = 0; i < 3; ++i) {
    const Shot frame =
        noisy_copy(i < 2 ? tiles(i) : Shot(200, 152, 1, 9), "gaussian:8+impulse:0.05", i);
    EXPECT_EQ(harness.process(frame).bytes(), Video(cellular::testing::next(core, frame)).bytes());
    harness.set("location", "absent.stackfilter");
  }
  EXPECT_THAT(harness.warning(), ::testing::HasSubstr("absent.stackfilter"));
  const Ref<GstMessage> cut = harness.message(GST_MESSAGE_ELEMENT);
  EXPECT_EQ(field_of(gst_message_get_structure(cut.get()), "pts"), std::to_string(2 * kFrameTime));
}

}  // namespace
}  // namespace cellmat::testing
