// dlsstereo: the disparity of each pixel of the left view, from a rectified pair. Frames are paired
// by running time, and the output has the left view's timestamps. Without sink_right, each frame
// holds both views.
//
//   gst-launch-1.0 dlsstereo name=s output=raw ! videoconvert ! pngenc !
//       filesink location=d.png
//       filesrc location=left.png  ! pngdec ! videoconvert ! s.sink_left
//       filesrc location=right.png ! pngdec ! videoconvert ! s.sink_right
//   gst-launch-1.0 v4l2src ! dlsstereo packing=side-by-side ! videoconvert ! autovideosink
#include <gst/cellmat/meta.h>

#include <algorithm>
#include <set>
#include <utility>

#include "cellular/error.h"
#include "cellular/stereo.h"
#include "common/aggregator.h"
#include "common/engine.h"
#include "common/registration.h"
#include "elements.h"
#include "packed_stereo.h"

namespace cellmat {
namespace {

constexpr const char* kLeftPad = "sink_left";
constexpr const char* kRightPad = "sink_right";

// The widest tolerance under which a frame cannot be paired with its partner's neighbour.
constexpr std::int64_t kHalfAFrame = -1;

// A launch line requests sink_right for a decodebin only when that has found its stream. The left
// view waits this long for the request, in looks that are this many microseconds apart.
constexpr int kLooksForRightPad = 200;
constexpr gulong kTimeBetweenLooks = 10'000;

// A report waits for the GPU, which a picture in CUDA memory does not need. So it is taken seldom.
constexpr unsigned kPairsForAReport = 32;

struct Settings : AnalysisSettings<cellular::StereoOptions> {
  cellular::DisparityEncoding encoding;
  std::int64_t max_skew = kHalfAFrame;
  Packing packing = Packing::automatic;
  cellular::StereoModel model = options.effort.model;

  cellular::StereoOptions options_with_preset() const {
    cellular::StereoOptions result = options;
    result.effort = cellular::StereoEffort::of(preset, model);
    return result;
  }

  /// Why raw output cannot hold the range, if it cannot.
  std::optional<std::string> misfit() const {
    try {
      cellular::validate(encoding, options);
      return {};
    } catch (const cellular::InvalidArgument& error) {
      return std::string("disparity-offset and disparity-scale do not suit the range: ") +
             error.what();
    }
  }
};

GType model_type() {
  using cellular::StereoModel;
  return register_enum<StereoModel>(
      "GstCellmatStereoModel",
      {named(StereoModel::robust, "For real cameras, with fractions of a pixel"),
       named(StereoModel::published, "The thesis's energy, and its whole labels")});
}

GType packing_type() {
  return register_enum<Packing>(
      "GstCellmatStereoPacking",
      {{Packing::automatic, "auto", "As multiview-mode and multiview-flags in the caps say"},
       {Packing::side_by_side, "side-by-side", "The left view is the left half"},
       {Packing::top_bottom, "top-bottom", "The left view is the top half"}});
}

class DlsStereo : public Aggregator {
 public:
  static constexpr Manual kManual{
      "dlsstereo", "GstDlsStereo", "Dense stereo matching", "Filter/Analyzer/Video",
      "Finds the disparity d of a rectified pair, such that left (x, y) matches right (x - d, y), "
      "by distributed local search. The views come on sink_left and sink_right, paired by running "
      "time, or packed in one stream on sink_left"};

  static std::vector<PadTemplate> pad_templates() {
    return {{kLeftPad, GST_PAD_SINK, GST_PAD_ALWAYS, input_caps()},
            {kRightPad, GST_PAD_SINK, GST_PAD_REQUEST, input_caps()},
            {"src", GST_PAD_SRC, GST_PAD_ALWAYS, any_video_caps()}};
  }

  static void add_properties(Properties<Settings>& properties) {
    using cellular::kMaxDisparity;
    constexpr int kWhite = G_MAXUINT16;
    add_analysis_properties(
        properties,
        "A picture from blue (far) to red (near) over the disparity range, black where invalid; "
        "raw 16-bit grey: max(1, (d - disparity-offset) * disparity-scale), 0 where invalid or too "
        "high; or "
        "the left input with the disparities as float32 in a " CELLMAT_DISPARITY_META);
    properties.add_number(
        {"min-disparity", "Minimum disparity", "The smallest disparity to search, in pixels"},
        -kMaxDisparity, kMaxDisparity, [](Settings& s) { return &s.options.min_disparity; });
    properties.add_number(
        {"num-disparities", "Number of disparities",
         "How many there may be, from min-disparity up (0 = as many as the views need)"},
        0, cellular::kMaxDisparities, [](Settings& s) { return &s.options.num_disparities; });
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
    properties.add_enum(
        {"packing", "Packing", "How a frame holds both views, if there is no sink_right"},
        packing_type(), [](Settings& s) { return &s.packing; });
  }

  DlsStereo() : Aggregator(kLeftPad, kRightPad, SideRole::equal) {}

  Locked<Settings> settings;

 private:
  // While playing, `output` too keeps its last value until raw output can hold the range.
  Output output() const override {
    const Settings wanted = settings.snapshot();
    if (wanted.output != Output::raw || !wanted.misfit()) return wanted.output;
    return usable_output_;
  }

  void configure() override {
    const Settings wanted = settings.snapshot();
    if (wanted.output == Output::raw) {
      if (const auto misfit = wanted.misfit()) throw cellular::InvalidArgument(*misfit);
    }
    matcher_.configure(*this, wanted);
    now_ = wanted;
    usable_output_ = wanted.output;
  }

  void release() override {
    matcher_.release();
    meta_.release();
    unpacker_ = {};
    has_paired_ = has_warned_ = false;
    looks_ = 0;
    pairs_on_gpu_ = 0;
    posted_faults_.clear();
  }

  // With both pads there is no packing, whatever the caps say: videocrop leaves them stale.
  std::optional<PackedLayout> layout_of(const GstVideoInfo& left) const {
    if (side_pad()) return {};
    return PackedLayout::of(settings.snapshot().packing, left);
  }

  Ref<GstCaps> result_geometry(GstCaps* left) override {
    const GstVideoInfo info = video_info_of(left);
    layout_ = layout_of(info);
    return layout_ ? layout_->view_geometry(info) : Aggregator::result_geometry(left);
  }

  // A longer skew means that the clocks disagree, and not that the frames come so far apart.
  GstClockTime side_latency(GstClockTime frame_time) const override {
    if (now_.max_skew == kHalfAFrame) return frame_time / 2;
    return std::min<GstClockTime>(now_.max_skew, frame_time);
  }

  void restart() override { matcher_->reset(); }

  void main_ended_first() override {
    if (has_paired_) return;
    throw Failure(GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
                  "the left view is missing: sink_left ended before any pair was made");
  }

  GstFlowReturn step(Arrival left, std::optional<Arrival> right) override {
    // The settings that made raw output possible came after these were taken.
    if (negotiated_output() == Output::raw && now_.misfit()) return GST_FLOW_OK;
    if (layout_of(left.info) != layout_) {
      restart();
      reshape();
      return GST_FLOW_OK;
    }
    if (layout_) {
      return produce(std::move(left), [&](const Frame& packed, const Target& target) {
        const auto views = unpacker_.views(layout_.value(), packed);
        match(views[0], views[1], target);
      });
    }
    return right ? pair(std::move(left), *right) : step_alone(left);
  }

  GstFlowReturn pair(Arrival left, const Arrival& right) {
    const GstClockTimeDiff skew = left.time && right.time ? *right.time - *left.time : 0;
    const GstClockTimeDiff allowed = now_.max_skew == kHalfAFrame
                                         ? std::min(left.duration, right.duration) / 2
                                         : std::min(now_.max_skew, kForever / 2);
    const auto too_late = [&](const std::string& view) {
      return "dropped a " + view + " frame: the next partner is " + std::to_string(std::abs(skew)) +
             " ns later, and max-skew allows " + std::to_string(allowed);
    };
    if (skew > allowed) {
      report_unpaired(too_late("left"), right.is_gap());
      skip_main(left);
      return GST_FLOW_OK;
    }
    if (right.is_gap()) {
      // It stays queued while it covers left frames.
      const bool covers_left = left.time && right.time && skew + right.duration > allowed;
      if (covers_left) report_unpaired("dropped a left frame: the right view has a gap", true);
      covers_left ? skip_main(left) : consume_side();
      return GST_FLOW_OK;
    }
    consume_side();
    if (skew < -allowed) {
      report_unpaired(too_late("right"));
      return GST_FLOW_OK;
    }
    has_paired_ = true;
    return produce(std::move(left), [&](const Frame& frame, const Target& target) {
      match(frame.image(), right.map(sharing()).image(), target);
    });
  }

  GstFlowReturn step_alone(const Arrival& left) {
    if (is_side_stalled()) {
      report_unpaired("dropped a left frame: sink_right has stalled");
      skip_main(left);
      return GST_FLOW_OK;
    }
    if (has_paired_) return GST_FLOW_EOS;
    if (looks_++ < kLooksForRightPad && !has_right_ended()) {
      g_usleep(kTimeBetweenLooks);
      return GST_FLOW_OK;
    }
    throw Failure(GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
                  side_pad()
                      ? "the right view is missing: sink_right ended before any pair was made"
                      : "the right view is missing: nothing is linked to sink_right; if each "
                        "frame holds both views, set packing");
  }

  bool has_right_ended() const {
    const Ref<GstAggregatorPad> pad = side_pad();
    return pad && gst_aggregator_pad_is_eos(pad.get());
  }

  void match(const cellular::Image& left, const cellular::Image& right, const Target& target) {
    const bool stays_on_gpu = compute(left, right, target) == cellular::Memory::device;
    if (stays_on_gpu && pairs_on_gpu_++ % kPairsForAReport != 0) return;
    const cellular::StereoReport& found = matcher_->report();
    report({{"num-disparities", found.num_disparities},
            {"consistent-share", found.consistent_share},
            {"fault", name_of(found.fault).data()},
            {"black-level", found.levels.black},
            {"white-level", found.levels.white}});
    if (found.fault == cellular::StereoFault::none || !posted_faults_.insert(found.fault).second)
      return;
    post_warning({GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED, found.warning});
  }

  /// Returns where the result is.
  cellular::Memory compute(const cellular::Image& left, const cellular::Image& right,
                           const Target& target) {
    if (target.output == Output::meta) {
      meta_.attach(target.buffer, left, [&](cellular::View<float> disparity, GstStructure* fields) {
        matcher_->compute(left, right, {.disparity = disparity});
        const cellular::StereoOptions& options = now_.options;
        gst_structure_set(fields, "scale", G_TYPE_DOUBLE, 1.0, "min-disparity", G_TYPE_INT,
                          options.min_disparity, "num-disparities", G_TYPE_INT,
                          matcher_->report().num_disparities, "invalid", G_TYPE_DOUBLE,
                          options.min_disparity - 1.0, nullptr);
      });
      return cellular::Memory::host;
    }
    const Frame result = target.map();
    if (target.output == Output::picture) {
      matcher_->compute(left, right, {.picture = result.picture()});
    } else {
      cellular::DisparityEncoding encoding = now_.encoding;
      encoding.byte_order = result.byte_order();
      matcher_->compute(left, right,
                        {.encoded = result.plane<std::uint16_t>(0), .encoding = encoding});
    }
    return result.memory();
  }

  // Only the first goes to the bus, which a drifting camera would flood.
  void report_unpaired(const std::string& text, bool is_expected = false) {
    count_unpaired();
    GST_CAT_INFO_OBJECT(category(), element(), "%s", text.c_str());
    if (is_expected || std::exchange(has_warned_, true)) return;
    post_warning({GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED, text});
  }

  Settings now_;
  std::atomic<Output> usable_output_ = now_.output;
  Engine<cellular::StereoMatcher> matcher_;
  MetaWriter<float> meta_{CELLMAT_DISPARITY_META, "float32"};
  std::optional<PackedLayout> layout_;  ///< As it was for the last negotiation.
  Unpacker unpacker_;
  bool has_paired_ = false;
  bool has_warned_ = false;
  int looks_ = 0;
  unsigned pairs_on_gpu_ = 0;
  std::set<cellular::StereoFault> posted_faults_;  ///< Each is posted once.
};

}  // namespace

bool register_dlsstereo(GstPlugin* plugin) { return Registration<DlsStereo>::add_to(plugin); }

}  // namespace cellmat
