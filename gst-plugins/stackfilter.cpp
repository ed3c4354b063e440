// stackfilter: removes noise with a built-in stack filter, or with one from `cellmat train`. Each
// component is filtered on its own, and the output has the input's format. A filter that looks
// at later frames holds each frame back until they come, and reports that as latency.
//
//   gst-launch-1.0 filesrc location=in.avi ! decodebin ! videoconvert !
//       stackfilter location=my.stackfilter ! videoconvert ! autovideosink
#include <algorithm>

#include "cellular/error.h"
#include "cellular/stack_filter.h"
#include "common/engine.h"
#include "common/registration.h"
#include "common/transform.h"
#include "elements.h"

namespace cellmat {
namespace {

using cellular::StackFilter;
using cellular::View;

constexpr unsigned kColorComponents = 0b111;  // Alpha would be the fourth.

int index_of_built_in(std::string_view name) {
  const std::vector<std::string>& names = StackFilter::built_in_names();
  return static_cast<int>(std::find(names.begin(), names.end(), name) - names.begin());
}

struct FilterSource {
  std::optional<std::string> location;
  int built_in = index_of_built_in(cellular::kDefaultStackFilter);

  bool operator==(const FilterSource&) const = default;

  StackFilter open() const {
    if (location) return StackFilter::load(*location);
    return StackFilter::built_in(StackFilter::built_in_names().at(built_in));
  }
};

struct Settings {
  Placement placement;
  FilterSource source;
  unsigned components = kColorComponents;
  int gray_depth = cellular::SampleFormat().depth;

  bool operator==(const Settings&) const = default;
};

GType built_in_type() {
  std::vector<Choice<int>> choices;
  for (const std::string& name : StackFilter::built_in_names()) {
    choices.push_back({index_of_built_in(name), name, name});
  }
  return register_enum("GstCellmatBuiltInFilter", choices);
}

int bytes_per_value(const GstVideoInfo& info) {
  return GST_VIDEO_INFO_COMP_DEPTH(&info, 0) > 8 ? 2 : 1;
}

// How the values of a plane are interleaved, and which of them are to be filtered.
cellular::SampleFormat sample_format(const GstVideoInfo& info, guint plane,
                                     const Settings& settings) {
  const int value_bytes = bytes_per_value(info);
  cellular::SampleFormat format{
      .filtered = 0,
      .limited_range = info.colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235,
      .chroma = GST_VIDEO_INFO_IS_YUV(&info) && plane > 0};
  if (value_bytes == 2) {
    format.depth =
        GST_VIDEO_INFO_IS_GRAY(&info) ? settings.gray_depth : GST_VIDEO_INFO_COMP_DEPTH(&info, 0);
    format.high_bits = info.finfo->shift[0] > 0;
  }
  for (guint component = 0; component < GST_VIDEO_INFO_N_COMPONENTS(&info); ++component) {
    if (GST_VIDEO_INFO_COMP_PLANE(&info, component) != plane) continue;
    format.channels = GST_VIDEO_INFO_COMP_PSTRIDE(&info, component) / value_bytes;
    // Rounded up, since GStreamer 1.22 puts P010's V one byte after its U.
    const guint channel =
        (GST_VIDEO_INFO_COMP_POFFSET(&info, component) + value_bytes - 1) / value_bytes;
    format.filtered |= (settings.components >> component & 1U) << channel;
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

class StackFilterElement : public Transform {
 public:
  static constexpr Manual kManual{
      "stackfilter", "GstStackFilter", "Stack filter", "Filter/Effect/Video",
      "Removes noise with a built-in stack filter, or with one that 'cellmat train' has made"};

  static std::vector<PadTemplate> pad_templates() {
    return {{"sink", GST_PAD_SINK, GST_PAD_ALWAYS, filter_caps()},
            {"src", GST_PAD_SRC, GST_PAD_ALWAYS, filter_caps()}};
  }

  static void add_properties(Properties<Settings>& properties) {
    add_placement_properties(properties);
    properties.add_string({"location", "Filter file", "A filter file from 'cellmat train'"},
                          [](Settings& s) { return &s.source.location; });
    properties.add_enum({"filter", "Built-in filter", "The filter to use if location is not set"},
                        built_in_type(), [](Settings& s) { return &s.source.built_in; });
    properties.add_number({"planes", "Planes",
                           "What to filter, as a sum: 1 = grey, Y or R; 2 = U or G; 4 = V or B. "
                           "The rest, and alpha, pass unchanged"},
                          0U, kColorComponents, [](Settings& s) { return &s.components; });
    properties.add_number({"depth", "Depth",
                           "How many low bits of 16-bit grey are used, which tells a filter where "
                           "white is. Other formats say so themselves"},
                          8, 16, [](Settings& s) { return &s.gray_depth; });
  }

  Locked<Settings> settings;

 private:
  Ref<GstCaps> other_caps(GstPadDirection /*direction*/, GstCaps* caps) const override {
    return adopt(gst_caps_ref(caps));
  }

  void configure() override {
    const Settings now = settings.snapshot();
    if (now != applied_) end_run();
    if (!filter_) {
      filter_ = now.source.open();
    } else if (now.source != applied_.source) {
      swap_filter(now.source);
    }
    applied_ = now;
    denoiser_.place(*this, now.placement, *filter_);
  }

  // A running stream is not worth losing to a mistyped path.
  void swap_filter(const FilterSource& source) {
    try {
      filter_ = source.open();
      denoiser_->set_filter(*filter_);
    } catch (const cellular::FileError&) {
      post_warning(current_failure());
    }
  }

  void release() override {
    denoiser_.release();
    filter_.reset();
    swapped_ = {};
  }

  int delay() const override { return filter_ ? filter_->latency() : 0; }

  void process(const Frame& input, bool follows, GstBuffer* output,
               const BufferFormat& /*format*/) override {
    if (!follows) denoiser_->reset();
    std::optional<Frame> result;
    if (output) result.emplace(output, input.info(), GST_MAP_WRITE);
    for_each_plane(input.info(), [&]<class T>(int plane, T /*value*/) {
      denoiser_->push(native_plane<T>(input, plane), result ? result->plane<T>(plane) : View<T>(),
                      sample_format(input.info(), plane, applied_), plane);
    });
    if (result) restore_byte_order(*result);
  }

  void drain(GstBuffer* output, const BufferFormat& format) override {
    const Frame result(output, format.video.value(), GST_MAP_WRITE);
    for_each_plane(result.info(), [&]<class T>(int plane, T /*value*/) {
      denoiser_->drain(result.plane<T>(plane), plane);
    });
    restore_byte_order(result);
  }

  // A window that reaches only into earlier frames owes nothing, so no drain resets it.
  void after_run() override {
    if (filter_) denoiser_->reset();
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

  Engine<cellular::StackDenoiser> denoiser_;
  std::optional<StackFilter> filter_;
  Settings applied_;  ///< Its source is the last that was tried.
  std::vector<std::uint16_t> swapped_;
};

}  // namespace

bool register_stackfilter(GstPlugin* plugin) {
  return Registration<StackFilterElement>::add_to(plugin);
}

}  // namespace cellmat
