// dlsflow: dense optical flow between each frame and the one before it. The flow is zero for the
// first frame, and after a flush, a discontinuity or new caps.
//
//   gst-launch-1.0 filesrc location=in.avi ! decodebin ! videoconvert ! dlsflow !
//       videoconvert ! autovideosink
//   gst-launch-1.0 videotestsrc pattern=ball num-buffers=10 ! dlsflow output=raw !
//       multifilesink location=flow-%02d.f32
#include <gst/cellmat/meta.h>

#include <utility>

#include "cellular/flow.h"
#include "common/transform.h"

namespace cellmat {
namespace {

using cellular::FlowDirection;
using cellular::FlowStyle;

class DlsFlow : public Transform {
 public:
  static Declaration declare() {
    return {
        .name = "dlsflow",
        .type_name = "GstDlsFlow",
        .long_name = "Dense optical flow",
        .description =
            "Finds the motion of every pixel since the last frame, by distributed local search. It "
            "is zero for the first frame, and after a seek, a discontinuity or new caps",
        .outputs =
            "A picture in the chosen style; raw video/x-optical-flow: u (right) and v (down) in "
            "pixels, as float32, rows unpadded; or the video with the same numbers in "
            "a " CELLMAT_FLOW_META ", and their confidence in a " CELLMAT_FLOW_CONFIDENCE_META,
        .more_outputs = {{Output::confidence, "confidence",
                          "8-bit grey: the chance that a pixel is right, times 255"}},
        .raw_caps = flow_caps,
        .capability = cellular::Capability::flow,
        .only_for_output = {{"style", Output::picture}},
        .properties = {
            enum_property(
                "direction", "Which way the flow runs", "GstCellmatFlowDirection",
                {{FlowDirection::forward, "From the last frame to this, on the last one's grid"},
                 {FlowDirection::backward, "From this frame to the last, on this one's grid"}}),
            enum_property(
                "style", "How the picture shows the flow", "GstCellmatFlowStyle",
                {{FlowStyle::color, "Hue is the direction of motion, and saturation its speed"},
                 {FlowStyle::arrows, "A grid of arrows on the dimmed frame"}})}};
  }

 private:
  void configure(const Settings& wanted) override {
    place(estimator_, wanted.options().flow, wanted).set_options(wanted.options().flow);
  }
  void restart() override { estimator_->reset(); }
  void release() override { estimator_.reset(); }

  void process(const Frame& input, Target& target) override {
    const cellular::Image image = input.image();
    cellular::FlowOutputs outputs{.style = settings().value<FlowStyle>("style")};
    if (target.output == Output::picture) {
      outputs.picture = target.video().picture();
    } else if (target.output == Output::confidence) {
      outputs.confidence = target.video().plane<std::uint8_t>(0);
    } else {
      if (target.output == Output::meta)
        outputs.confidence = target.array<std::uint8_t>(image, CELLMAT_FLOW_CONFIDENCE_META);
      outputs.flow = target.array<cellular::FlowVector>(image, CELLMAT_FLOW_META);
    }
    const auto direction = settings().value<FlowDirection>("direction");
    const GstClockTime last_pts = std::exchange(last_pts_, GST_BUFFER_PTS(input.buffer()));
    const bool had_last = estimator_->next(image, outputs, direction);
    const int cut = estimator_->is_cut() ? 1 : 0;
    if (cut != 0) announce_cut(GST_BUFFER_PTS(input.buffer()));
    target.describe({{"scale", 1.0},
                     {"cut", cut},
                     {"direction", name_of(direction).data()},
                     {"reference-pts", had_last ? last_pts : GST_CLOCK_TIME_NONE}});
    report({{"cut", cut}}, estimator_->levels(), estimator_->energies());
  }

  std::optional<cellular::FlowEstimator> estimator_;
  GstClockTime last_pts_ = GST_CLOCK_TIME_NONE;
};

const Registration<DlsFlow> kDlsFlow;

}  // namespace
}  // namespace cellmat
