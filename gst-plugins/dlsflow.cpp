// dlsflow: dense optical flow between each frame and the one before it. The flow is zero for the
// first frame, and after a flush, a discontinuity or new caps.
//
//   gst-launch-1.0 filesrc location=in.avi ! decodebin ! videoconvert ! dlsflow !
//       videoconvert ! autovideosink
//   gst-launch-1.0 videotestsrc pattern=ball num-buffers=10 ! dlsflow output=raw !
//       multifilesink location=flow-%02d.f32
#include "cellular/flow.h"
#include "common/engine.h"
#include "common/registration.h"
#include "common/transform.h"
#include "elements.h"

namespace cellmat {
namespace {

using cellular::FlowDirection;
using cellular::FlowStyle;
using cellular::FlowVector;

struct Settings : AnalysisSettings<cellular::FlowOptions> {
  FlowDirection direction = FlowDirection::forward;
  FlowStyle style = cellular::FlowOutputs().style;
};

GType direction_type() {
  return register_enum<FlowDirection>(
      "GstCellmatFlowDirection",
      {named(FlowDirection::forward, "From the last frame to this, on the last one's grid"),
       named(FlowDirection::backward, "From this frame to the last, on this one's grid")});
}

GType style_type() {
  return register_enum<FlowStyle>(
      "GstCellmatFlowStyle",
      {named(FlowStyle::color, "Hue is the direction of motion, and saturation its speed"),
       named(FlowStyle::arrows, "A grid of arrows on the dimmed frame")});
}

class DlsFlow : public Transform {
 public:
  static constexpr Manual kManual{
      "dlsflow", "GstDlsFlow", "Dense optical flow", "Filter/Analyzer/Video",
      "Finds the motion of every pixel since the last frame, by distributed local search"};

  static std::vector<PadTemplate> pad_templates() {
    return {{"sink", GST_PAD_SINK, GST_PAD_ALWAYS, input_caps()},
            {"src", GST_PAD_SRC, GST_PAD_ALWAYS, picture_caps() + ";" + flow_caps()}};
  }

  static void add_properties(Properties<Settings>& properties) {
    add_analysis_properties(
        properties,
        "A picture to look at, or "
        "raw video/x-optical-flow: u (right) and v (down) in pixels, as float32, rows unpadded");
    add_seed_property(properties);
    properties.add_enum({"direction", "Direction", "Which way the flow runs"}, direction_type(),
                        [](Settings& s) { return &s.direction; });
    properties.add_enum({"style", "Style", "How the picture shows the flow"}, style_type(),
                        [](Settings& s) { return &s.style; });
    properties.add_boolean(
        {"temporal", "Temporal",
         "Start from the last flow, which keeps track of small, fast objects. Not for reference"},
        [](Settings& s) { return &s.options.temporal; });
  }

  Locked<Settings> settings;

 private:
  Ref<GstCaps> other_caps(GstPadDirection direction, GstCaps* caps) const override {
    if (direction == GST_PAD_SRC) return with_geometry_of(caps, input_caps());
    const bool raw = settings.snapshot().output == Output::raw;
    return with_geometry_of(caps, raw ? flow_caps() : picture_caps());
  }

  void configure() override {
    const Settings now = settings.snapshot();
    direction_ = now.direction;
    style_ = now.style;
    estimator_.configure(*this, now);
  }

  void release() override { estimator_.release(); }

  void process(const Frame& input, bool follows, GstBuffer* output,
               const BufferFormat& format) override {
    if (!follows) estimator_->reset();
    if (format.video) {
      const Frame picture(output, *format.video, GST_MAP_WRITE);
      estimator_->next(input.image(), {.picture = picture.picture(), .style = style_}, direction_);
    } else {
      const WritableBytes bytes(output);
      const cellular::View<FlowVector> flow{static_cast<FlowVector*>(bytes.data()), format.width,
                                            format.height, format.width * int{sizeof(FlowVector)}};
      estimator_->next(input.image(), {.flow = flow}, direction_);
    }
  }

  Engine<cellular::FlowEstimator> estimator_;
  FlowDirection direction_{};
  FlowStyle style_{};
};

}  // namespace

bool register_dlsflow(GstPlugin* plugin) { return Registration<DlsFlow>::add_to(plugin); }

}  // namespace cellmat
