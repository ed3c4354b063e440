// spasm: superpixels. An optional second stream says where they should be dense.
//
//   gst-launch-1.0 filesrc location=in.avi ! decodebin ! videoconvert !
//       spasm num-superpixels=600 ! videoconvert ! autovideosink
//   gst-launch-1.0 videotestsrc ! spasm name=s style=mean-color ! videoconvert ! autovideosink
//       filesrc location=density.png ! pngdec ! videoconvert ! s.sink_density
#include <gst/cellmat/meta.h>

#include <utility>

#include "cellular/superpixels.h"
#include "common/aggregator.h"
#include "common/engine.h"
#include "common/registration.h"
#include "elements.h"

namespace cellmat {
namespace {

using cellular::SuperpixelStyle;
using cellular::View;

constexpr const char* kVideoPad = "sink";
constexpr const char* kDensityPad = "sink_density";

struct Settings : AnalysisSettings<cellular::SuperpixelOptions> {
  SuperpixelStyle style = cellular::SuperpixelOutputs{}.style;
};

GType style_type() {
  return register_enum<SuperpixelStyle>(
      "GstCellmatSpasmStyle",
      {named(SuperpixelStyle::contours, "The video, with the boundaries drawn on it"),
       named(SuperpixelStyle::mean_color, "Each superpixel in its mean colour"),
       named(SuperpixelStyle::mesh, "The video, with lines between neighbouring centres")});
}

GType topology_type() {
  using cellular::Topology;
  return register_enum<Topology>(
      "GstCellmatTopology", {named(Topology::quad, "Squares"), named(Topology::rhombus, "Diamonds"),
                             named(Topology::hexagonal, "Hexagons")});
}

class Spasm : public Aggregator {
 public:
  static constexpr Manual kManual{
      "spasm", "GstSpasm", "Superpixel segmentation", "Filter/Analyzer/Video",
      "Divides each frame into superpixels, densest where it has detail. If sink_density is linked "
      "to video of any size and rate, such as dlsstereo's raw output, they are densest where that "
      "is bright"};

  static std::vector<PadTemplate> pad_templates() {
    return {{kVideoPad, GST_PAD_SINK, GST_PAD_ALWAYS, input_caps()},
            {kDensityPad, GST_PAD_SINK, GST_PAD_REQUEST, input_caps()},
            {"src", GST_PAD_SRC, GST_PAD_ALWAYS, any_video_caps()}};
  }

  static void add_properties(Properties<Settings>& properties) {
    add_analysis_properties(
        properties,
        "A picture in the chosen style; raw 16-bit grey: the labels, 0 to N - 1, each one "
        "4-connected region; or the video with the labels as int32 in a " CELLMAT_LABELS_META);
    add_seed_property(properties);
    properties.add_number(
        {"num-superpixels", "Number of superpixels", "How many superpixels a frame gets"}, 1,
        cellular::kMaxSuperpixels, [](Settings& s) { return &s.options.num_superpixels; });
    properties.add_number({"compactness", "Compactness",
                           "Higher makes superpixels more regular; lower lets them follow colour"},
                          cellular::kMinCompactness, cellular::kMaxCompactness,
                          [](Settings& s) { return &s.options.compactness; });
    properties.add_number({"adaptivity", "Adaptivity",
                           "How strongly superpixels crowd where there is detail (0 = evenly). A "
                           "map on sink_density takes its place"},
                          cellular::kMinAdaptivity, cellular::kMaxAdaptivity,
                          [](Settings& s) { return &s.options.adaptivity; });
    properties.add_enum({"style", "Style", "How the picture shows the superpixels"}, style_type(),
                        [](Settings& s) { return &s.style; });
    properties.add_enum({"topology", "Topology", "The shape of the cells, and of the seeds' grid"},
                        topology_type(), [](Settings& s) { return &s.options.matrix.topology; });
    properties.add_boolean({"temporal", "Temporal",
                            "Superpixels keep their labels from frame to frame. Not for reference"},
                           [](Settings& s) { return &s.options.temporal; });
  }

  Spasm() : Aggregator(kVideoPad, kDensityPad, SideRole::advisory) {}

  Locked<Settings> settings;

 private:
  Output output() const override { return settings.snapshot().output; }

  void configure() override {
    const Settings now = settings.snapshot();
    segmenter_.configure(*this, now);
    style_ = now.style;
  }

  void release() override {
    segmenter_.release();
    meta_.release();
    density_.reset();
  }

  GstClockTime side_latency(GstClockTime frame_time) const override { return frame_time / 2; }
  void restart() override { segmenter_->reset(); }
  void side_restarted() override { density_.reset(); }

  GstFlowReturn step(Arrival video, std::optional<Arrival> next_map) override {
    if (!side_pad()) density_.reset();
    if (next_map && !take_map(video, std::move(*next_map))) return GST_FLOW_OK;
    return produce(std::move(video), [&](const Frame& frame, const Target& target) {
      deliver(frame.image(), target);
      const cellular::Levels levels = segmenter_->levels();
      report({{"black-level", levels.black}, {"white-level", levels.white}});
    });
  }

  // A frame uses the last map that starts by its middle. Returns false if the map after `map` has
  // to be seen to know which that is.
  bool take_map(const Arrival& video, Arrival map) {
    bool is_settled = true;
    bool is_spent = true;
    if (video.time && map.time) {
      const GstClockTimeDiff middle = *video.time + video.duration / 2;
      if (*map.time > middle) return true;
      const GstClockTimeDiff end = *map.time + map.duration;
      is_settled = end > middle;
      // A map that also covers the next frame stays queued, so that frame need not wait for a map.
      is_spent = end <= middle + video.duration;
    }
    if (is_spent) consume_side();
    if (!map.is_gap()) density_ = std::move(map);
    return is_settled;
  }

  void deliver(const cellular::Image& image, const Target& target) {
    if (target.output == Output::meta) {
      meta_.attach(target.buffer, image, [&](View<std::int32_t> labels, GstStructure* fields) {
        const int count = segment(image, {.labels = labels});
        gst_structure_set(fields, "count", G_TYPE_INT, count, nullptr);
      });
      return;
    }
    const Frame result = target.map();
    if (target.output == Output::raw) {
      segment(image,
              {.encoded = result.plane<std::uint16_t>(0), .byte_order = result.byte_order()});
    } else {
      segment(image, {.picture = result.picture(), .style = style_});
    }
  }

  int segment(const cellular::Image& image, const cellular::SuperpixelOutputs& outputs) {
    if (!density_) return segmenter_->compute(image, outputs);
    const Frame map = density_->map(sharing());
    const cellular::Image density = map.image();
    return segmenter_->compute(image, outputs, &density);
  }

  Engine<cellular::SuperpixelSegmenter> segmenter_;
  MetaWriter<std::int32_t> meta_{CELLMAT_LABELS_META, "int32"};
  SuperpixelStyle style_{};
  std::optional<Arrival> density_;
};

}  // namespace

bool register_spasm(GstPlugin* plugin) { return Registration<Spasm>::add_to(plugin); }

}  // namespace cellmat
