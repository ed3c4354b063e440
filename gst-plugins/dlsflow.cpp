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
using cellular::FlowVector;

struct Settings : AnalysisSettings<cellular::FlowOptions> {
  FlowDirection direction = FlowDirection::forward;
};

GType direction_type() {
  return register_enum<FlowDirection>(
      "GstCellmatFlowDirection",
      {{FlowDirection::forward, "forward", "From the last frame to this, on the last one's grid"},
       {FlowDirection::backward, "backward", "From this frame to the last, on this one's grid"}});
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
        "A picture whose hue is the direction of motion and whose saturation is its speed, or "
        "raw video/x-optical-flow: u (right) and v (down) in pixels, as float32, rows unpadded");
    add_seed_property(properties);
    properties.add_enum({"direction", "Direction", "Which way the flow runs"}, direction_type(),
                        [](Settings& s) { return &s.direction; });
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
    estimator_.configure(*this, now);
  }

  void release() override { estimator_.release(); }

  void process(const Frame& input, bool follows, GstBuffer* output,
               const BufferFormat& format) override {
    if (!follows) estimator_->reset();
    if (format.video) {
      const Frame picture(output, *format.video, GST_MAP_WRITE);
      estimator_->next(input.image(), {.picture = picture.picture()}, direction_);
    } else {
      const WritableBytes bytes(output);
      const cellular::View<FlowVector> flow{static_cast<FlowVector*>(bytes.data()), format.width,
                                            format.height, format.width * int{sizeof(FlowVector)}};
      estimator_->next(input.image(), {.flow = flow}, direction_);
    }
  }

  Engine<cellular::FlowEstimator> estimator_;
  FlowDirection direction_{};
};

}  // namespace

bool register_dlsflow(GstPlugin* plugin) { return Registration<DlsFlow>::add_to(plugin); }

}  // namespace cellmat
