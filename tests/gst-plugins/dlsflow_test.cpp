#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "cellular/flow.h"
#include "gst-plugins/support/harness.h"

namespace cellmat::testing {
namespace {

using cellular::FlowVector;
using Flow = Pixels<FlowVector>;

bool is_zero(const Video& video) {
  const Flow flow = video.flow();
  return std::all_of(flow.values.begin(), flow.values.end(),
                     [](FlowVector vector) { return vector.u == 0 && vector.v == 0; });
}

Bytes core_flow(const Pixels<std::uint8_t>& from, const Pixels<std::uint8_t>& to,
                const cellular::FlowOptions& options = {}) {
  Flow flow(from.width, from.height);
  cellular::FlowEstimator(options).compute(from.image(), to.image(), {.flow = flow.view()});
  Bytes bytes(flow.pitch() * flow.height);
  std::memcpy(bytes.data(), flow.values.data(), bytes.size());
  return bytes;
}

class DlsFlow : public ::testing::Test {
 protected:
  const MovingScene scene_ = cellular::testing::moving_scene({131, 97}, {3, -2}, {-2, 1});
  const Video first_{scene_.first};
  const Video second_{scene_.second};
  Harness harness_{"dlsflow output=raw"};
};

TEST_F(DlsFlow, FindsAKnownMotionInPixels) {
  const Video result = harness_.process_scene(first_, second_);
  EXPECT_TRUE(
      gst_structure_has_name(gst_caps_get_structure(result.caps(), 0), "video/x-optical-flow"));
  const Flow flow = result.flow();
  int close = 0;
  for (std::size_t i = 0; i < flow.values.size(); ++i) {
    const FlowVector truth = scene_.motion.values[i];
    close += std::hypot(flow.values[i].u - truth.u, flow.values[i].v - truth.v) < 1;
  }
  EXPECT_GT(close, 0.8 * flow.values.size());
}

TEST_F(DlsFlow, GivesTheCoresConfidenceAndAnnouncesACut) {
  Pixels<std::uint8_t> expected(131, 97);
  cellular::FlowEstimator().compute(scene_.first.image(), scene_.second.image(),
                                    {.confidence = expected.view()});
  EXPECT_EQ(Harness("dlsflow output=confidence").process_scene(first_, second_).bytes(),
            expected.values);
  Harness harness("dlsflow output=meta");
  const Video result = harness.process_scene(first_, second_);
  EXPECT_EQ(field_of(result.meta("CellmatFlowConfidenceMeta"), "type"), "uint8");
  EXPECT_EQ(field_of(result.meta("CellmatFlowMeta"), "cut"), "0");
  const Video other = harness.process(cellular::testing::noise<std::uint8_t>({131, 97}, 3, 1));
  EXPECT_EQ(field_of(other.meta("CellmatFlowMeta"), "cut"), "1");
  EXPECT_TRUE(gst_message_has_name(harness.message(GST_MESSAGE_ELEMENT).get(), "cellmat-cut"));
}

TEST_F(DlsFlow, GivesTheCoresValuesAsEachPropertyChanges) {
  cellular::FlowOptions options;
  EXPECT_EQ(harness_.process_scene(first_, second_).bytes(),
            core_flow(scene_.first, scene_.second));
  harness_.set("seed", "9");
  options.seed = 9;
  harness_.set("speed-preset", "quality");
  options.effort = cellular::FlowEffort::of(cellular::Preset::quality);
  EXPECT_EQ(harness_.process_scene(first_, second_).bytes(),
            core_flow(scene_.first, scene_.second, options));
  harness_.set("direction", "backward");
  EXPECT_EQ(harness_.process_scene(first_, second_).bytes(),
            core_flow(scene_.second, scene_.first, options));
}

TEST_F(DlsFlow, SwitchesToTheCoresPictureWithoutForgettingTheLastFrame) {
  Pixels<std::uint8_t> picture(scene_.first.width, scene_.first.height, 3);
  cellular::FlowEstimator().compute(scene_.first.image(), scene_.second.image(),
                                    {.picture = {cellular::PixelFormat::rgb, picture.view()}});
  harness_.process(first_);
  harness_.set("output", "picture");
  EXPECT_EQ(harness_.process(second_).rgb(), picture);
}

TEST_F(DlsFlow, DrawsTheCoresArrowsForItsTemporalFlow) {
  Pixels<std::uint8_t> picture(scene_.first.width, scene_.first.height, 3);
  cellular::FlowEstimator estimator({.temporal = true});
  harness_.set("output", "picture");
  harness_.set("style", "arrows");
  harness_.set("temporal", "true");
  for (int i = 0; i < 4; ++i) {
    estimator.next((i % 2 == 0 ? scene_.first : scene_.second).image(),
                   {.picture = {cellular::PixelFormat::rgb, picture.view()},
                    .style = cellular::FlowStyle::arrows});
    EXPECT_EQ(harness_.process(i % 2 == 0 ? first_ : second_).rgb(), picture) << i;
  }
}

TEST_F(DlsFlow, IsZeroForTheFirstFrameOnly) {
  EXPECT_TRUE(is_zero(harness_.process(first_)));
  EXPECT_FALSE(is_zero(harness_.process(second_)));
}

TEST_F(DlsFlow, ForgetsTheLastFrameAfterAFlush) {
  harness_.process(first_);
  harness_.main.flush(gst_util_seqnum_next());
  EXPECT_TRUE(is_zero(harness_.process(second_)));
  EXPECT_EQ(harness_.process(first_).bytes(), core_flow(scene_.second, scene_.first));
}

TEST_F(DlsFlow, ForgetsTheLastFrameAtADiscontinuity) {
  harness_.process(first_);
  harness_.main.push(second_, kFrameTime, GST_BUFFER_FLAG_DISCONT);
  EXPECT_TRUE(is_zero(harness_.pull()));
}

TEST_F(DlsFlow, ForgetsTheLastFrameAfterNewCapsOfTheSameSize) {
  harness_.process(first_);
  EXPECT_TRUE(is_zero(harness_.process(second_.as("BGR"))));
}

}  // namespace
}  // namespace cellmat::testing
