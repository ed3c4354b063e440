// spasm: superpixels. An optional second stream says where they should be dense.
//
//   gst-launch-1.0 filesrc location=in.avi ! decodebin ! videoconvert !
//       spasm num-superpixels=600 ! videoconvert ! autovideosink
//   gst-launch-1.0 videotestsrc ! spasm name=s style=mean-color ! videoconvert ! autovideosink
//       filesrc location=density.png ! pngdec ! videoconvert ! s.sink_density
#include <gst/cellmat/meta.h>

#include <utility>

#include "cellular/error.h"
#include "cellular/superpixels.h"
#include "common/aggregator.h"

namespace cellmat {
namespace {

using cellular::SuperpixelStyle;

class Spasm : public Aggregator {
 public:
  static Declaration declare() {
    return {
        .name = "spasm",
        .type_name = "GstSpasm",
        .long_name = "Superpixel segmentation",
        .description =
            "Divides each frame into superpixels, densest where it has detail. If sink_density is "
            "linked to video of any size and rate, such as dlsstereo's raw output, that takes the "
            "place of adaptivity: they are densest where it is bright",
        .side_pad = "sink_density",
        .outputs =
            "A picture in the chosen style; raw 16-bit grey: the labels, 0 to N - 1, each one "
            "4-connected region; or the video with the labels as int32 in a " CELLMAT_LABELS_META,
        .capability = cellular::Capability::superpixels,
        .only_for_output = {{"style", Output::picture}},
        .properties = {enum_property(
            "style", "How the picture shows the superpixels", "GstCellmatSpasmStyle",
            {{SuperpixelStyle::contours, "The video, with the boundaries drawn on it"},
             {SuperpixelStyle::mean_color, "Each superpixel in its mean colour"},
             {SuperpixelStyle::mesh, "The video, with lines between neighbouring centres"}})}};
  }

  Spasm() : Aggregator(SideRole::advisory) {}

 private:
  void configure(const Settings& wanted) override {
    place(segmenter_, wanted.options().superpixels, wanted)
        .set_options(wanted.options().superpixels);
  }

  void release() override {
    segmenter_.reset();
    density_.reset();
  }

  void restart() override { segmenter_->reset(); }
  void side_restarted() override { density_.reset(); }

  GstFlowReturn step(QueuedBuffer video, std::optional<QueuedBuffer> next_map) override {
    if (!side_pad()) density_.reset();
    if (next_map && !take_map(video, std::move(*next_map))) return GST_FLOW_OK;
    return produce(std::move(video), std::bind_front(&Spasm::segment, this));
  }

  // A frame uses the last map that starts by its middle. Returns false if the map after `map` has
  // to be seen to know which that is.
  bool take_map(const QueuedBuffer& video, QueuedBuffer map) {
    bool is_last_for_frame = true;
    bool is_used_up = true;
    if (video.time && map.time) {
      const GstClockTimeDiff middle = *video.time + video.duration / 2;
      if (*map.time > middle) return true;
      const GstClockTimeDiff end = *map.time + map.duration;
      is_last_for_frame = end > middle;
      // A map that also covers the next frame stays queued, so that frame need not wait for a map.
      is_used_up = end <= middle + video.duration;
    }
    if (is_used_up) consume_side();
    if (!map.is_gap()) density_ = std::move(map);
    return is_last_for_frame;
  }

  // It is no error, since sink_density may be requested or released while playing.
  void warn_of_unused_options() const {
    const bool awaits_map = side_pad() && !density_;
    try {
      if (!awaits_map) settings().named_options().require_effective_in_call(density_.has_value());
    } catch (const cellular::InvalidArgument& error) {
      post(GST_MESSAGE_WARNING, {GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS, error.what()});
    }
  }

  void segment(const Frame& frame, Target& target) {
    if (!has_processed()) warn_of_unused_options();
    const cellular::Image image = frame.image();
    cellular::SuperpixelOutputs outputs{.style = settings().value<SuperpixelStyle>("style")};
    if (target.output == Output::meta) {
      outputs.labels = target.array<std::int32_t>(image, CELLMAT_LABELS_META);
    } else if (target.output == Output::raw) {
      outputs.encoded = target.video().plane<std::uint16_t>(0);
      outputs.byte_order = target.video().byte_order();
    } else {
      outputs.picture = target.video().picture();
    }
    const auto compute_with = [&](const cellular::Image& density) {
      return segmenter_->compute(image, outputs, &density);
    };
    const int count = density_ ? compute_with(density_->map(memory()).image())
                               : segmenter_->compute(image, outputs);
    const std::vector<int>& ages = segmenter_->ages();
    target.describe({{"count", count}, {"ages", std::vector<gint64>(ages.begin(), ages.end())}});
    report({}, segmenter_->levels());
  }

  std::optional<cellular::SuperpixelSegmenter> segmenter_;
  std::optional<QueuedBuffer> density_;
};

const Registration<Spasm> kSpasm;

}  // namespace
}  // namespace cellmat
