// dlsstereo: the disparity of each pixel of the left view, from a rectified pair. Frames are paired
// by running time, and the output has the left view's timestamps.
//
//   gst-launch-1.0 dlsstereo name=s num-disparities=128 output=raw ! videoconvert ! pngenc !
//       filesink location=d.png
//       filesrc location=left.png  ! pngdec ! videoconvert ! s.sink_left
//       filesrc location=right.png ! pngdec ! videoconvert ! s.sink_right
#include <algorithm>
#include <utility>

#include "cellular/error.h"
#include "cellular/stereo.h"
#include "common/aggregator.h"
#include "common/caps.h"
#include "common/engine.h"
#include "common/registration.h"
#include "elements.h"

namespace cellmat {
namespace {

constexpr const char* kLeftPad = "sink_left";
constexpr const char* kRightPad = "sink_right";

// The widest tolerance under which a frame cannot be paired with its partner's neighbour.
constexpr std::int64_t kHalfAFrame = -1;

struct Settings : AnalysisSettings<cellular::StereoOptions> {
  cellular::DisparityEncoding encoding;
  std::int64_t max_skew = kHalfAFrame;
  cellular::StereoModel model = options.effort.model;

  cellular::StereoOptions options_with_preset() const {
    cellular::StereoOptions result = options;
    result.effort = cellular::StereoEffort::of(preset, model);
    return result;
  }
};

GType model_type() {
  using cellular::StereoModel;
  return register_enum<StereoModel>(
      "GstCellmatStereoModel",
      {named(StereoModel::robust, "For real cameras, with fractions of a pixel"),
       named(StereoModel::published, "The thesis's energy, and its whole labels")});
}

class DlsStereo : public Aggregator {
 public:
  static constexpr Manual kManual{
      "dlsstereo", "GstDlsStereo", "Dense stereo matching", "Filter/Analyzer/Video",
      "Finds the disparity d of a rectified pair, such that left (x, y) matches right (x - d, y), "
      "by distributed local search"};

  static std::vector<PadTemplate> pad_templates() {
    return {{kLeftPad, GST_PAD_SINK, GST_PAD_ALWAYS, input_caps()},
            {kRightPad, GST_PAD_SINK, GST_PAD_REQUEST, input_caps()},
            {"src", GST_PAD_SRC, GST_PAD_ALWAYS, picture_caps() + ";" + gray16_caps()}};
  }

  static void add_properties(Properties<Settings>& properties) {
    using cellular::kMaxDisparity;
    constexpr int kWhite = G_MAXUINT16;
    add_analysis_properties(
        properties,
        "A picture from blue (far) to red (near) over the disparity range, or raw 16-bit grey: "
        "max(1, (d - disparity-offset) * disparity-scale). Invalid pixels are black, or 0");
    properties.add_number(
        {"min-disparity", "Minimum disparity", "The smallest disparity to search, in pixels"},
        -kMaxDisparity, kMaxDisparity, [](Settings& s) { return &s.options.min_disparity; });
    properties.add_number(
        {"num-disparities", "Number of disparities", "How many to search, from min-disparity up"},
        1, cellular::kMaxDisparities, [](Settings& s) { return &s.options.num_disparities; });
    properties.add_boolean({"fill-occlusions", "Fill occlusions",
                            "Give pixels that fail the left-right check the disparity of their "
                            "background, instead of marking them invalid"},
                           [](Settings& s) { return &s.options.fill_occlusions; });
    properties.add_enum(
        {"model", "Model", "The energy to minimise. The reference preset implies published"},
        model_type(), [](Settings& s) { return &s.model; });
    properties.add_boolean({"temporal", "Temporal",
                            "Start from the last pair's result, for less work and less flicker"},
                           [](Settings& s) { return &s.options.temporal; });
    add_seed_property(properties);
    properties.add_number(
        {"disparity-offset", "Disparity offset", "Raw output: the disparity that is subtracted"},
        -kWhite, kWhite, [](Settings& s) { return &s.encoding.offset; });
    properties.add_number(
        {"disparity-scale", "Disparity scale", "Raw output: grey levels for a pixel of disparity"},
        1, kWhite, [](Settings& s) { return &s.encoding.scale; });
    properties.add_number({"max-skew", "Maximum skew",
                           "How far apart in running time the views of a pair may be, in "
                           "nanoseconds (-1 = half a frame). A view with no partner is dropped"},
                          kHalfAFrame, G_MAXINT64, [](Settings& s) { return &s.max_skew; });
  }

  DlsStereo() : Aggregator(kLeftPad, kRightPad, SideRole::equal) {}

  Locked<Settings> settings;

 private:
  Output output() const override { return settings.snapshot().output; }

  void configure() override {
    now_ = settings.snapshot();
    matcher_.configure(*this, now_);
    if (now_.output == Output::raw) require_range_to_fit();
  }

  void require_range_to_fit() const {
    try {
      cellular::validate(now_.encoding, now_.options);
    } catch (const cellular::InvalidArgument& error) {
      throw cellular::InvalidArgument(
          std::string("disparity-offset and disparity-scale do not suit the range: ") +
          error.what());
    }
  }

  void release() override {
    matcher_.release();
    has_paired_ = has_warned_ = false;
  }

  void side_restarted() override { matcher_->reset(); }

  void main_ended_first() override {
    if (has_paired_) return;
    throw Failure(GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
                  "the left view is missing: sink_left ended before any pair was made");
  }

  GstFlowReturn step(const Arrival& left, std::optional<Arrival> right) override {
    if (!right) {
      if (has_paired_) return GST_FLOW_EOS;
      throw Failure(GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
                    side_pad()
                        ? "the right view is missing: sink_right ended before any pair was made"
                        : "the right view is missing: nothing is linked to sink_right");
    }
    const GstClockTimeDiff skew = left.time && right->time ? *right->time - *left.time : 0;
    const GstClockTimeDiff allowed =
        now_.max_skew == kHalfAFrame ? std::min(left.duration, right->duration) / 2 : now_.max_skew;
    if (skew > allowed) {
      if (!right->is_gap()) report_unpaired("left", skew, allowed);
      skip_main(left);
      return GST_FLOW_OK;
    }
    consume_side();
    if (right->is_gap()) return GST_FLOW_OK;
    if (skew < -allowed) {
      report_unpaired("right", -skew, allowed);
      return GST_FLOW_OK;
    }
    has_paired_ = true;
    if (GST_BUFFER_IS_DISCONT(left.buffer.get())) matcher_->reset();
    return produce(left, [&](const Frame& result) { match(left.map(), right->map(), result); });
  }

  void match(const Frame& left, const Frame& right, const Frame& result) {
    cellular::StereoOutputs outputs;
    if (result.is_gray16()) {
      outputs.encoded = result.plane<std::uint16_t>(0);
      outputs.encoding = now_.encoding;
      outputs.encoding.byte_order = result.byte_order();
    } else {
      outputs.picture = result.picture();
    }
    matcher_->compute(left.image(), right.image(), outputs);
  }

  // Only the first goes to the bus, which a drifting camera would flood.
  void report_unpaired(const char* view, GstClockTimeDiff skew, GstClockTimeDiff allowed) {
    const std::string text = std::string("dropped a ") + view + " frame: the next partner is " +
                             std::to_string(skew) + " ns later, and max-skew allows " +
                             std::to_string(allowed);
    GST_CAT_INFO_OBJECT(category(), element(), "%s", text.c_str());
    if (std::exchange(has_warned_, true)) return;
    post_warning({GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED, text});
  }

  Settings now_;
  Engine<cellular::StereoMatcher> matcher_;
  bool has_paired_ = false;
  bool has_warned_ = false;
};

}  // namespace

bool register_dlsstereo(GstPlugin* plugin) { return Registration<DlsStereo>::add_to(plugin); }

}  // namespace cellmat
