// output=meta, and what becomes of metas in a pipeline.
#include <gst/cellmat/meta.h>

#include <algorithm>

#include "cellular/flow.h"
#include "cellular/stereo.h"
#include "cellular/superpixels.h"
#include "gst-plugins/support/every_element.h"

namespace cellmat::testing {
namespace {

using ::testing::ElementsAreArray;

void expect_fields(const GstStructure* fields,
                   const std::vector<std::array<std::string, 2>>& expected) {
  for (const auto& [name, value] : expected)
    EXPECT_EQ(field_of(fields, name.c_str()), value) << name;
}

class Meta : public ::testing::Test {
 protected:
  /// The last of two frames that have been through all three elements, and then through `rest`.
  static Video chained(const std::string& rest) {
    const std::string source =
        " videotestsrc pattern=ball num-buffers=2 ! video/x-raw,format=I420,width=64,height=64 ! ";
    auto frames = Pipeline(source + "s.sink_left" + source +
                           "s.sink_right dlsstereo name=s output=meta ! "
                           "spasm output=meta ! dlsflow output=meta ! " +
                           rest + " ! appsink name=out sync=0")
                      .pull_all();
    return std::move(frames.at(1));
  }

  static int results_on(const Video& video) {
    return std::ranges::count_if(
        std::array{CELLMAT_LABELS_META, CELLMAT_DISPARITY_META, CELLMAT_FLOW_META},
        [&](const char* name) { return video.meta(name); });
  }

  const MovingScene scene_ = shifted_scene();
};

TEST_F(Meta, HoldsTheCoresLabelsAndTheirCount) {
  Pixels<std::int32_t> labels(kSize.width, kSize.height);
  const int count = cellular::SuperpixelSegmenter({.num_superpixels = 30})
                        .compute(scene_.first.image(), {.labels = labels.view()});
  Harness harness("spasm output=meta num-superpixels=30");
  harness.main.push(scene_.first, 77);
  const Video result = harness.pull();
  EXPECT_EQ(result.meta_labels(), labels);
  expect_fields(result.meta(CELLMAT_LABELS_META), {{"type", "int32"},
                                                   {"channels", "1"},
                                                   {"stride", "268"},
                                                   {"pts", "77"},
                                                   {"count", std::to_string(count)}});
}

TEST_F(Meta, HoldsTheCoresDisparityForARangeThatRawOutputCannot) {
  Pixels<float> disparity(kSize.width, kSize.height);
  cellular::StereoMatcher({.min_disparity = -4, .num_disparities = 300, .fill_occlusions = false})
      .compute(scene_.first.image(), scene_.second.image(), {.disparity = disparity.view()});
  const Video result =
      Harness("dlsstereo output=meta min-disparity=-4 num-disparities=300 fill-occlusions=false")
          .process(scene_.first, scene_.second);
  EXPECT_EQ(result.meta_disparity(), disparity);
  EXPECT_THAT(disparity.values, ::testing::Contains(-5));
  expect_fields(result.meta(CELLMAT_DISPARITY_META), {{"type", "float32"},
                                                      {"scale", "1"},
                                                      {"invalid", "-5"},
                                                      {"min-disparity", "-4"},
                                                      {"num-disparities", "300"}});
}

TEST_F(Meta, HoldsTheCoresFlowAndTheTimeOfTheOtherFrame) {
  Pixels<cellular::FlowVector> flow(kSize.width, kSize.height);
  cellular::FlowEstimator().compute(scene_.second.image(), scene_.first.image(),
                                    {.flow = flow.view()});
  Harness harness("dlsflow output=meta direction=backward");
  harness.main.push(scene_.first, 11);
  expect_fields(harness.pull().meta(CELLMAT_FLOW_META),
                {{"reference-pts", std::to_string(GST_CLOCK_TIME_NONE)}});
  harness.main.push(scene_.second, 500);
  const Video result = harness.pull();
  EXPECT_THAT(result.meta_flow().values,
              ElementsAreArray(&flow.values[0].u, 2 * flow.values.size()));
  expect_fields(
      result.meta(CELLMAT_FLOW_META),
      {{"channels", "2"}, {"direction", "backward"}, {"pts", "500"}, {"reference-pts", "11"}});
}

TEST_F(Meta, RidesOnTheInputsOwnMemory) {
  const Video input = noise_in("NV12").scattered();
  for (const std::string element : {"spasm", "dlsstereo", "dlsflow"}) {
    const Video output = Harness(element + " output=meta").process(input);
    EXPECT_TRUE(gst_caps_is_equal(output.caps(), input.caps()));
    for (const guint plane : {0, 1}) {
      EXPECT_EQ(gst_buffer_peek_memory(output.buffer(), plane),
                gst_buffer_peek_memory(input.buffer(), plane))
          << element;
    }
  }
}

TEST_F(Meta, NeverChangesOnceItHasBeenSent) {
  Harness harness("spasm output=meta");
  const Video kept = harness.process(scene_.first);
  const Pixels<std::int32_t> labels = kept.meta_labels();
  for (int i = 0; i < 3; ++i) ASSERT_NE(harness.process(scene_.second).meta_labels(), labels);
  EXPECT_EQ(kept.meta_labels(), labels);
}

TEST_F(Meta, SurvivesWhatLeavesThePixelsInPlace) {
  const Video plain = chained("identity");
  for (const char* rest : {"videoconvert ! video/x-raw,format=RGBx", "stackfilter", "tee ! queue",
                           "videobalance hue=0.5"}) {
    const Video result = chained(rest);
    ASSERT_EQ(results_on(result), 3) << rest;
    EXPECT_EQ(result.meta_labels(), plain.meta_labels());
    EXPECT_EQ(result.meta_disparity(), plain.meta_disparity());
    EXPECT_EQ(result.meta_flow(), plain.meta_flow());
  }
  for (const char* rest : {"spasm", "dlsflow", "spasm output=raw"}) {
    EXPECT_EQ(chained(rest).meta_disparity(), plain.meta_disparity()) << rest;
  }
}

TEST_F(Meta, IsDroppedByWhatMovesThePixels) {
  for (const char* rest :
       {"videoscale ! video/x-raw,width=32", "videocrop left=4", "videoflip video-direction=horiz",
        "videoflip video-direction=90r", "dlsstereo packing=top-bottom"}) {
    EXPECT_EQ(results_on(chained(rest)), 0) << rest;
  }
}

// fakevideosink takes a crop meta, as video sinks do.
TEST_F(Meta, IsDroppedByACropInPlace) {
  const auto results_after = [](const std::string& element, const std::string& crop) {
    Pipeline pipeline("videotestsrc num-buffers=1 ! video/x-raw,width=64,height=64 ! " + element +
                      " output=meta ! queue ! ( " + crop +
                      " ) ! fakevideosink name=sink enable-last-sample=1");
    EXPECT_EQ(pipeline.run(), "");
    GstSample* last = nullptr;
    g_object_get(pipeline.element("sink").get(), "last-sample", &last, nullptr);
    const Ref<GstSample> sample = adopt(last);
    GstBuffer* frame = gst_sample_get_buffer(last);
    EXPECT_EQ(gst_buffer_get_video_crop_meta(frame) != nullptr, crop != "videocrop") << crop;
    return results_on(
        {adopt(gst_caps_ref(gst_sample_get_caps(last))), adopt(gst_buffer_ref(frame))});
  };
  for (const char* element : {"spasm", "dlsflow", "dlsstereo packing=top-bottom"}) {
    EXPECT_EQ(results_after(element, "videocrop left=4"), 0) << element;
    EXPECT_EQ(results_after(element, "aspectratiocrop aspect-ratio=2/1"), 0) << element;
    EXPECT_EQ(results_after(element, "videocrop"), 1) << element;
  }
}

TEST_F(Meta, IsReplacedByALaterResultOfItsKind) {
  const Video result = chained("spasm output=meta num-superpixels=4");
  EXPECT_EQ(gst_buffer_get_n_meta(result.buffer(), gst_meta_get_info(CELLMAT_LABELS_META)->api), 1);
  expect_fields(result.meta(CELLMAT_LABELS_META), {{"count", "4"}});
}

TEST_P(EveryElement, CarriesOverTheMetasOfOtherElements) {
  const Ref<GstCaps> clock = adopt(gst_caps_new_empty_simple("timestamp/x-ntp"));
  gst_buffer_add_reference_timestamp_meta(first_.buffer(), clock.get(), 123, GST_CLOCK_TIME_NONE);
  const Video result = Harness(GetParam()).process(first_, second_);
  const auto* meta = gst_buffer_get_reference_timestamp_meta(result.buffer(), clock.get());
  ASSERT_TRUE(meta);
  EXPECT_EQ(meta->timestamp, 123);
}

}  // namespace
}  // namespace cellmat::testing
