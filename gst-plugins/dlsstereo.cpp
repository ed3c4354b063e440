// dlsstereo: the disparity or the depth of each pixel of the left view. The views must be
// rectified, unless there is a calibration. Frames are paired by running time, and the output has
// the left view's timestamps. Without sink_right, each frame holds both views.
//
//   gst-launch-1.0 dlsstereo name=s output=raw ! videoconvert ! pngenc !
//       filesink location=d.png
//       filesrc location=left.png  ! pngdec ! videoconvert ! s.sink_left
//       filesrc location=right.png ! pngdec ! videoconvert ! s.sink_right
//   gst-launch-1.0 v4l2src ! dlsstereo packing=side-by-side ! videoconvert ! autovideosink
//   gst-launch-1.0 v4l2src ! dlsstereo packing=side-by-side calibration=rig.json output=depth !
//       appsink
#include <gst/cellmat/meta.h>

#include <algorithm>
#include <set>
#include <utility>

#include "cellular/error.h"
#include "cellular/stereo.h"
#include "common/aggregator.h"
#include "packed_stereo.h"

namespace cellmat {
namespace {

// The widest tolerance under which a frame cannot be paired with its partner's neighbour.
constexpr std::int64_t kHalfAFrame = -1;

// A launch line requests sink_right for a decodebin only when that has found its stream.
constexpr std::chrono::seconds kWaitForRightPad{2};

// A report waits for the GPU, which a picture in CUDA memory does not need. So it is taken seldom.
constexpr unsigned kPairsBetweenReports = 32;

cellular::DisparityEncoding encoding_of(const Settings& settings) {
  return {.offset = settings.value("disparity-offset"), .scale = settings.value("disparity-scale")};
}

// Empty if it can.
std::string why_raw_cannot_hold_range(const Settings& settings) {
  try {
    validate(encoding_of(settings), {.min_disparity = settings.value("min-disparity"),
                                     .num_disparities = settings.value("num-disparities")});
    return {};
  } catch (const cellular::InvalidArgument& error) {
    return std::string("disparity-offset and disparity-scale do not suit the range: ") +
           error.what();
  }
}

bool depends_on_settings(Output output) {
  return output == Output::raw || output == Output::depth || output == Output::rectified;
}

// Empty if the other settings allow it.
std::string obstacle_to_output(const Settings& settings) {
  const auto output = settings.value<Output>("output");
  if (output == Output::raw) return why_raw_cannot_hold_range(settings);
  if (!depends_on_settings(output) || !settings.is_default("calibration")) return {};
  return std::string("output=") + (output == Output::depth ? "depth" : "rectified") +
         " needs a calibration";
}

class DlsStereo : public Aggregator {
 public:
  static Declaration declare() {
    constexpr int kWhite = G_MAXUINT16;
    constexpr cellular::DisparityEncoding kEncoding;
    return {
        .name = "dlsstereo",
        .type_name = "GstDlsStereo",
        .long_name = "Dense stereo matching",
        .description =
            "Finds the disparity d of a rectified pair, such that left (x, y) matches right (x - "
            "d, y), by distributed local search. With a calibration it rectifies the views first, "
            "and gives depth. The views come on sink_left and sink_right, "
            "paired by running time, or packed in one stream on sink_left",
        .main_pad = "sink_left",
        .side_pad = "sink_right",
        .outputs =
            "A picture from blue (far) to red (near) over the disparity range, black where "
            "invalid; raw 16-bit grey: max(1, (d - disparity-offset) * disparity-scale), 0 where "
            "invalid or too high; or the left input with the disparities as float32 in "
            "a " CELLMAT_DISPARITY_META ", their confidence in a " CELLMAT_CONFIDENCE_META
            ", and with a calibration the metres in a " CELLMAT_DEPTH_META,
        .more_outputs = {{Output::depth, "depth",
                          "16-bit grey in depth-unit, 0 where unknown or too far"},
                         {Output::rectified, "rectified", "The rectified left view"},
                         {Output::confidence, "confidence",
                          "8-bit grey: the chance that a pixel is right, times 255"}},
        .capability = cellular::Capability::stereo,
        .only_for_output = {{"disparity-offset", Output::raw}, {"disparity-scale", Output::raw}},
        .properties = {
            integer_property("disparity-offset", "Raw output: the disparity that is subtracted",
                             -kWhite, kWhite, kEncoding.offset),
            integer_property("disparity-scale", "Raw output: grey levels for a pixel of disparity",
                             1, kWhite, kEncoding.scale),
            integer_property("max-skew",
                             "How far apart in running time the views on two pads may be, in "
                             "nanoseconds (-1 = half a frame). A view with no partner is dropped",
                             kHalfAFrame, G_MAXINT64, kHalfAFrame),
            enum_property(
                "packing", "How a frame holds both views, if there is no sink_right",
                "GstCellmatStereoPacking",
                {{Packing::automatic, "auto",
                  "As multiview-mode and multiview-flags in the caps say"},
                 {Packing::side_by_side, "side-by-side", "The left view is the left half"},
                 {Packing::top_bottom, "top-bottom", "The left view is the top half"}})}};
  }

  DlsStereo() : Aggregator(SideRole::equal) {}

 private:
  // While playing, `output` too keeps its last value until the other settings allow the new one.
  Output wanted_output() const override {
    const Settings wanted = wanted_settings();
    const auto output = wanted.value<Output>("output");
    if (!depends_on_settings(output)) return output;
    const bool must_wait = is_refusing_settings() || !obstacle_to_output(wanted).empty();
    return must_wait ? configured_output_.load() : output;
  }

  void configure(const Settings& wanted) override {
    const auto output = wanted.value<Output>("output");
    const std::string obstacle = obstacle_to_output(wanted);
    if (!obstacle.empty()) throw cellular::InvalidArgument(obstacle);
    if (output != Output::depth) require_default(wanted, "depth-unit", "output is depth");
    if (output != Output::depth && output != Output::meta)
      require_default(wanted, "max-depth", "output is depth or meta");
    if (output == Output::confidence || output == Output::rectified)
      require_default(wanted, "min-confidence", "output has disparity or depth");
    place(matcher_, wanted.options().stereo, wanted).set_options(wanted.options().stereo);
    configured_output_ = output;
  }

  void release() override {
    matcher_.reset();
    run_ = {};
  }

  // With both pads there is no packing, whatever the caps say: videocrop leaves them stale.
  std::optional<PackedLayout> layout_of(const GstVideoInfo& left) const {
    if (side_pad()) return {};
    return PackedLayout::of(wanted_settings().value<Packing>("packing"), left);
  }

  Ref<GstCaps> result_geometry(GstCaps* left) override {
    const GstVideoInfo info = video_info_of(left);
    layout_ = layout_of(info);
    return layout_ ? layout_->view_geometry(info) : Aggregator::result_geometry(left);
  }

  gint64 max_skew() const { return settings().value<gint64>("max-skew"); }

  // A longer skew means that the clocks disagree, and not that the frames come so far apart.
  GstClockTime side_latency(GstClockTime frame_time) const override {
    if (max_skew() == kHalfAFrame) return frame_time / 2;
    return std::min<GstClockTime>(max_skew(), frame_time);
  }

  void restart() override { matcher_->reset(); }

  void main_ended_first() override {
    if (run_.has_paired) return;
    throw Failure(GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
                  "the left view is missing: sink_left ended before any pair was made");
  }

  GstFlowReturn step(QueuedBuffer left, std::optional<QueuedBuffer> right) override {
    // The settings that made this output possible came after these were taken.
    if (depends_on_settings(negotiated_output()) && configured_output_ != negotiated_output())
      return GST_FLOW_OK;
    if (layout_of(left.info) != layout_) {
      restart();
      renegotiate();
      return GST_FLOW_OK;
    }
    if (side_pad()) require_default(settings(), "packing", "there is no sink_right");
    if (layout_) {
      require_default(settings(), "max-skew", "the views come on two pads");
      return produce(std::move(left), [&](const Frame& packed, Target& target) {
        const auto views = run_.unpacker.views(layout_.value(), packed);
        match(views[0], views[1], target);
      });
    }
    return right ? pair(std::move(left), *right) : step_alone(left);
  }

  GstFlowReturn pair(QueuedBuffer left, const QueuedBuffer& right) {
    const GstClockTimeDiff skew = left.time && right.time ? *right.time - *left.time : 0;
    const GstClockTimeDiff allowed = max_skew() == kHalfAFrame
                                         ? std::min(left.duration, right.duration) / 2
                                         : std::min(max_skew(), kForever / 2);
    const auto too_late = [&](const std::string& view) {
      return "dropped a " + view + " frame: the next partner is " + std::to_string(std::abs(skew)) +
             " ns later, and max-skew allows " + std::to_string(allowed);
    };
    if (skew > allowed) {
      report_unpaired(too_late("left"), right.is_gap());
      return skip_main(left);
    }
    if (right.is_gap()) {
      // It stays queued while it covers left frames.
      if (left.time && right.time && skew + right.duration > allowed) {
        report_unpaired("dropped a left frame: the right view has a gap", true);
        return skip_main(left);
      }
      consume_side();
      return GST_FLOW_OK;
    }
    consume_side();
    if (skew < -allowed) {
      report_unpaired(too_late("right"));
      return GST_FLOW_OK;
    }
    run_.has_paired = true;
    return produce(std::move(left), [&](const Frame& frame, Target& target) {
      match(frame.image(), right.map(memory()).image(), target);
    });
  }

  GstFlowReturn step_alone(const QueuedBuffer& left) {
    if (is_side_stalled()) {
      report_unpaired("dropped a left frame: sink_right has stalled");
      return skip_main(left);
    }
    if (run_.has_paired) return GST_FLOW_EOS;
    const Ref<GstAggregatorPad> pad = side_pad();
    if (pad ? !gst_aggregator_pad_is_eos(pad.get()) : !run_.has_waited_in_vain) {
      run_.has_waited_in_vain = !wait_for_side_pad(kWaitForRightPad);
      return GST_FLOW_OK;
    }
    throw Failure(GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
                  pad ? "the right view is missing: sink_right ended before any pair was made"
                      : "the right view is missing: nothing is linked to sink_right; if each "
                        "frame holds both views, set packing");
  }

  // The disparity's meta comes last, since its fields are known only after the work.
  cellular::StereoOutputs outputs_in(Target& target, const cellular::Image& left) const {
    cellular::StereoOutputs outputs{.encoding = encoding_of(settings())};
    if (target.output == Output::meta) {
      if (const auto& rig = settings().options().stereo.calibration) {
        const cellular::StereoGeometry geometry = rig->geometry(left.width, left.height);
        outputs.depth = target.array<float>(left, CELLMAT_DEPTH_META);
        target.describe({{"focal", geometry.focal},
                         {"cx", geometry.cx.value()},
                         {"cy", geometry.cy.value()},
                         {"baseline", geometry.baseline}});
      }
      outputs.confidence = target.array<std::uint8_t>(left, CELLMAT_CONFIDENCE_META);
      outputs.disparity = target.array<float>(left, CELLMAT_DISPARITY_META);
    } else if (target.output == Output::confidence) {
      outputs.confidence = target.video().plane<std::uint8_t>(0);
    } else if (target.output == Output::raw || target.output == Output::depth) {
      (target.output == Output::raw ? outputs.encoded : outputs.encoded_depth) =
          target.video().plane<std::uint16_t>(0);
      outputs.encoding.byte_order = target.video().byte_order();
    } else {
      (target.output == Output::picture ? outputs.picture : outputs.rectified) =
          target.video().picture();
    }
    return outputs;
  }

  void match(const cellular::Image& left, const cellular::Image& right, Target& target) {
    matcher_->compute(left, right, outputs_in(target, left));

    const bool stays_on_gpu =
        target.output != Output::meta && target.video().memory() == cellular::Memory::device;
    if (stays_on_gpu && run_.pairs_on_gpu++ % kPairsBetweenReports != 0) return;
    const cellular::StereoReport& found = matcher_->report();
    const int min_disparity = settings().options().stereo.min_disparity;
    target.describe({{"scale", 1.0},
                     {"min-disparity", min_disparity},
                     {"num-disparities", found.num_disparities},
                     {"invalid", min_disparity - 1.0}});
    report({{"num-disparities", found.num_disparities},
            {"consistent-share", found.consistent_share},
            {"drift-offset", found.drift.offset},
            {"drift-roll", found.drift.roll},
            {"drift-zoom", found.drift.zoom},
            {"fault", name_of(found.fault).data()}},
           found.levels, matcher_->energies());
    if (found.fault != cellular::StereoFault::none &&
        run_.posted_faults.insert(found.fault).second) {
      post(GST_MESSAGE_WARNING, {GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED, found.warning});
    }
  }

  // Only the first goes to the bus, which a drifting camera would flood.
  void report_unpaired(const std::string& text, bool is_expected = false) {
    count_unpaired();
    GST_CAT_INFO_OBJECT(category(), element(), "%s", text.c_str());
    if (is_expected || std::exchange(run_.has_warned_of_unpaired, true)) return;
    post(GST_MESSAGE_WARNING, {GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED, text});
  }

  std::optional<cellular::StereoMatcher> matcher_;
  std::atomic<Output> configured_output_ = Output::picture;
  std::optional<PackedLayout> layout_;  ///< As it was for the last negotiation.

  /// What lasts until the element stops.
  struct Run {
    Unpacker unpacker;
    bool has_paired = false;
    bool has_warned_of_unpaired = false;
    bool has_waited_in_vain = false;  ///< For sink_right to be requested.
    unsigned pairs_on_gpu = 0;
    std::set<cellular::StereoFault> posted_faults;  ///< Each is posted once.
  };
  Run run_;
};

const Registration<DlsStereo> kDlsStereo;

}  // namespace
}  // namespace cellmat
