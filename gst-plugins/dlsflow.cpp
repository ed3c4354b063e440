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
#include "common/engine.h"
#include "common/registration.h"
#include "common/transform.h"
#include "elements.h"

namespace cellmat {
namespace {

using cellular::FlowDirection;
using cellular::FlowStyle;
using cellular::FlowVector;
using cellular::View;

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
      "Finds the motion of every pixel since the last frame, by distributed local search. It is "
      "zero for the first frame, and after a seek, a discontinuity or new caps"};

  static std::vector<PadTemplate> pad_templates() {
    return {{"sink", GST_PAD_SINK, GST_PAD_ALWAYS, input_caps()},
            {"src", GST_PAD_SRC, GST_PAD_ALWAYS, any_video_caps() + ";" + flow_caps()}};
  }

  static void add_properties(Properties<Settings>& properties) {
    add_analysis_properties(
        properties,
        "A picture in the chosen style; raw video/x-optical-flow: u (right) and v (down) in "
        "pixels, "
        "as float32, rows unpadded; or the video with the same numbers in a " CELLMAT_FLOW_META);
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
  Output output() const override { return settings.snapshot().output; }
  Likeness likeness() const override { return Likeness::size; }

  Ref<GstCaps> other_caps(GstPadDirection direction, GstCaps* caps, Output kind) const override {
    if (direction == GST_PAD_SRC) return with_geometry_of(caps, input_caps());
    return with_geometry_of(caps, kind == Output::raw ? flow_caps() : picture_caps());
  }

  void configure() override {
    const Settings now = settings.snapshot();
    estimator_.configure(*this, now);
    direction_ = now.direction;
    style_ = now.style;
  }

  void release() override {
    estimator_.release();
    meta_.release();
  }

  void process(const Frame& input, bool follows, const Target& target) override {
    if (!follows) estimator_->reset();
    const GstClockTime last_pts = std::exchange(last_pts_, GST_BUFFER_PTS(input.buffer()));
    const cellular::Image image = input.image();
    if (target.output == Output::picture) {
      const Frame picture = target.map();
      estimator_->next(image, {.picture = picture.picture(), .style = style_}, direction_);
    } else if (target.output == Output::raw) {
      const WritableBytes bytes(target.buffer);
      const View<FlowVector> flow{static_cast<FlowVector*>(bytes.data()), image.width, image.height,
                                  image.width * int{sizeof(FlowVector)}};
      estimator_->next(image, {.flow = flow}, direction_);
    } else {
      meta_.attach(target.buffer, image, [&](View<FlowVector> flow, GstStructure* fields) {
        const bool had_last = estimator_->next(image, {.flow = flow}, direction_);
        gst_structure_set(fields, "scale", G_TYPE_DOUBLE, 1.0, "direction", G_TYPE_STRING,
                          std::string(name_of(direction_)).c_str(), "reference-pts", G_TYPE_UINT64,
                          had_last ? last_pts : GST_CLOCK_TIME_NONE, nullptr);
      });
    }
    const cellular::Levels levels = estimator_->levels();
    report({{"black-level", levels.black}, {"white-level", levels.white}});
  }

  Engine<cellular::FlowEstimator> estimator_;
  MetaWriter<FlowVector> meta_{CELLMAT_FLOW_META, "float32", 2};
  GstClockTime last_pts_ = GST_CLOCK_TIME_NONE;
  FlowDirection direction_{};
  FlowStyle style_{};
};

}  // namespace

bool register_dlsflow(GstPlugin* plugin) { return Registration<DlsFlow>::add_to(plugin); }

}  // namespace cellmat
