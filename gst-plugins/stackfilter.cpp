// stackfilter: removes noise with a built-in stack filter, or with one from `cellmat train`. Each
// component is filtered on its own, and the output has the input's format. A filter that looks
// at later frames holds each frame back until they come, and reports that as latency.
//
//   gst-launch-1.0 filesrc location=in.avi ! decodebin ! videoconvert !
//       stackfilter location=my.stackfilter ! videoconvert ! autovideosink
#include <algorithm>
#include <utility>

#include "cellular/error.h"
#include "cellular/stack_filter.h"
#include "common/transform.h"

namespace cellmat {
namespace {

using cellular::Interleaving;
using cellular::StackFilter;
using cellular::View;

constexpr int kMostFields = 2;

int bytes_per_value(const GstVideoInfo& info) {
  return GST_VIDEO_INFO_COMP_DEPTH(&info, 0) > 8 ? 2 : 1;
}

// How the values of a plane are interleaved, and which of them are to be filtered. Bit c of
// `options.filtered` selects the format's component c.
cellular::SampleFormat sample_format(const GstVideoInfo& info, guint plane,
                                     const cellular::SampleFormat& options) {
  const int value_bytes = bytes_per_value(info);
  cellular::SampleFormat format = options;
  format.limited_range = info.colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235;
  format.chroma = GST_VIDEO_INFO_IS_YUV(&info) && plane > 0;
  format.high_bits = info.finfo->shift[0] > 0;
  if (value_bytes == 1) {
    format.depth = 0;
  } else if (!GST_VIDEO_INFO_IS_GRAY(&info)) {
    format.depth = GST_VIDEO_INFO_COMP_DEPTH(&info, 0);
  }
  if (GST_VIDEO_INFO_IS_YUV(&info) && GST_VIDEO_INFO_N_PLANES(&info) == 1) {
    const bool is_luma_first = GST_VIDEO_INFO_COMP_POFFSET(&info, 0) == 0;
    format.interleaving = is_luma_first ? Interleaving::yuyv : Interleaving::uyvy;
    format.channels = 3;
    return format;
  }
  format.filtered = 0;
  for (guint component = 0; component < GST_VIDEO_INFO_N_COMPONENTS(&info); ++component) {
    if (GST_VIDEO_INFO_COMP_PLANE(&info, component) != plane) continue;
    format.channels = GST_VIDEO_INFO_COMP_PSTRIDE(&info, component) / value_bytes;
    // Rounded up, since GStreamer 1.22 puts P010's V one byte after its U.
    const guint channel =
        (GST_VIDEO_INFO_COMP_POFFSET(&info, component) + value_bytes - 1) / value_bytes;
    format.filtered |= (options.filtered >> component & 1U) << channel;
  }
  return format;
}

void swap_bytes(View<const std::uint16_t> from, View<std::uint16_t> to) {
  for (int y = 0; y < from.height; ++y) {
    const std::uint16_t* row = from.data + y * (from.pitch / 2);
    std::transform(row, row + from.width, to.data + y * (to.pitch / 2),
                   [](guint16 value) { return GUINT16_SWAP_LE_BE(value); });
  }
}

bool is_big_endian(const Frame& frame) {
  return frame.is_gray16() && frame.byte_order() == cellular::ByteOrder::big;
}

void restore_byte_order(const Frame& result) {
  const auto plane = result.plane<std::uint16_t>(0);
  if (is_big_endian(result)) swap_bytes(plane, plane);
}

// Calls `visit` with each plane's index, and a value of the plane's type.
template <class Visit>
void for_each_plane(const GstVideoInfo& info, const Visit& visit) {
  for (int plane = 0; plane < static_cast<int>(GST_VIDEO_INFO_N_PLANES(&info)); ++plane) {
    bytes_per_value(info) == 1 ? visit(plane, std::uint8_t{}) : visit(plane, std::uint16_t{});
  }
}

// Row `first` and every `step`th after it.
template <class T>
View<T> field_of(View<T> plane, int first, int step) {
  if (!plane) return plane;
  return {plane.data + first * plane.pitch / std::ptrdiff_t{sizeof(T)}, plane.width,
          (plane.height - first + step - 1) / step, plane.pitch * step, plane.memory};
}

std::string_view purpose_of(std::string_view built_in) {
  if (built_in == "auto") return "Measures the impulses, and chooses a trained filter, or none";
  if (built_in == "impulse") return "Trained for pixels that were replaced by random values";
  if (built_in == "salt-pepper") return "Trained for pixels that were replaced by black or white";
  return "The median of a square";
}

GParamSpec* built_in_property() {
  const std::vector<std::string>& names = StackFilter::built_in_names();
  std::vector<Choice> choices;
  choices.reserve(names.size());
  for (const std::string& name : names) {
    choices.emplace_back(choices.size(), name, purpose_of(name));
  }
  return enum_property("filter", "The filter to use if location is not set",
                       "GstCellmatBuiltInFilter", choices,
                       std::ranges::find(names, cellular::kDefaultStackFilter) - names.begin());
}

StackFilter open_filter(const Settings& settings) {
  if (const auto location = settings.text("location")) return StackFilter::load(*location);
  return StackFilter::built_in(StackFilter::built_in_names().at(settings.value("filter")));
}

class StackFilterElement : public Transform {
 public:
  static Declaration declare() {
    return {
        .name = "stackfilter",
        .type_name = "GstStackFilter",
        .long_name = "Stack filter",
        .classification = "Filter/Effect/Video",
        .description =
            "Removes noise with a built-in stack filter, or with one that 'cellmat train' has "
            "made. Each component and each field is filtered on its own, and the format stays. The "
            "components are grey, Y or R; then U or G; then V or B",
        .capability = cellular::Capability::denoising,
        .options_in_caps = {"high_bits", "limited_range", "chroma"},
        .properties = {g_param_spec_string(
                           "location", nullptr,
                           "A filter file from 'cellmat train'. Setting it while playing reads it "
                           "again; if it is bad, the old filter stays and a warning is posted",
                           nullptr, kMutablePlaying),
                       built_in_property()}};
  }

 private:
  void configure(const Settings& wanted) override {
    if (std::exchange(last_revision_, wanted.revision()) != wanted.revision()) send_owed_results();
    const std::pair source{wanted.times_set("location"), wanted.value("filter")};
    const bool is_new_source = std::exchange(last_source_, source) != source;
    if (!filter_) {
      if (wanted.text("location")) require_default(wanted, "filter", "location is not set");
      filter_ = open_filter(wanted);
    } else if (is_new_source) {
      try {
        filter_ = open_filter(wanted);
        denoiser_->set_filter(*filter_);
      } catch (const cellular::FileError&) {
        // A running stream is not worth losing to a mistyped path.
        post(GST_MESSAGE_WARNING, current_failure());
      }
    }
    place(denoiser_, *filter_, wanted);
  }

  void restart() override { denoiser_->reset(); }

  void release() override {
    denoiser_.reset();
    filter_.reset();
    swapped_ = std::vector<std::uint16_t>();
  }

  int delay() const override { return filter_ ? filter_->latency() : 0; }

  // The findings have the levels of the first plane, and the rest of the plane and field with the
  // most impulses.
  void process(const Frame& input, Target& target) override {
    if (!has_processed()) warn_of_unused_depth(input);
    fields_ = is_interlaced(input.buffer(), input.info()) ? kMostFields : 1;
    std::optional<cellular::StackFindings> worst;
    cellular::Levels levels;
    for_each_plane(input.info(), [&]<class T>(int plane, T /*value*/) {
      const View<const T> from = native_plane<T>(input, plane);
      const View<T> to = target ? target.video().plane<T>(plane) : View<T>();
      for (int field = 0; field < std::min(fields_, from.height); ++field) {
        denoiser_->push(field_of(from, field, fields_), field_of(to, field, fields_),
                        sample_format(input.info(), plane, settings().options().samples),
                        plane * kMostFields + field);
        if (!worst) levels = denoiser_->findings().levels;
        if (!worst || denoiser_->findings().share > worst->share) worst = denoiser_->findings();
      }
    });
    if (target) restore_byte_order(target.video());
    const cellular::StackFindings& found = worst.value();
    report({{"black", levels.black},
            {"white", levels.white},
            {"impulses", name_of(found.impulses).data()},
            {"share", found.share},
            {"mosaic", found.is_mosaic ? 1 : 0},
            {"choice", found.choice}});
  }

  // It is no error, since other caps may follow.
  void warn_of_unused_depth(const Frame& frame) const {
    const int depth = settings().options().samples.depth;
    const int in_caps = GST_VIDEO_INFO_COMP_DEPTH(&frame.info(), 0);
    if (depth == 0 || depth == in_caps || frame.is_gray16()) return;
    post(GST_MESSAGE_WARNING, {GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
                               "depth has no effect; it applies only if the video is 16-bit grey"});
  }

  void drain(Target& target) override {
    const Frame& result = target.video();
    for_each_plane(result.info(), [&]<class T>(int plane, T /*value*/) {
      for (int field = 0; field < fields_; ++field) {
        denoiser_->drain(field_of(result.plane<T>(plane), field, fields_),
                         plane * kMostFields + field);
      }
    });
    restore_byte_order(result);
  }

  // A window that reaches only into earlier frames owes nothing, so no drain resets it.
  void after_draining() override {
    if (denoiser_) denoiser_->reset();
  }

  // A plane in the machine's byte order. Valid until the next call.
  template <class T>
  View<const T> native_plane(const Frame& frame, int index) {
    const View<const T> plane = frame.plane<const T>(index);
    if constexpr (sizeof(T) == 2) {
      if (is_big_endian(frame)) {
        swapped_.resize(static_cast<std::size_t>(plane.width) * plane.height);
        const View<T> copy{swapped_.data(), plane.width, plane.height, plane.width * 2};
        swap_bytes(plane, copy);
        return copy;
      }
    }
    return plane;
  }

  std::optional<cellular::StackDenoiser> denoiser_;
  std::optional<StackFilter> filter_;
  unsigned last_revision_ = 0;
  /// What was last tried: how often `location` had been set, and the built-in filter.
  std::pair<unsigned, int> last_source_;
  int fields_ = 1;  ///< Of the last frame.
  std::vector<std::uint16_t> swapped_;
};

const Registration<StackFilterElement> kStackFilterElement;

}  // namespace
}  // namespace cellmat
