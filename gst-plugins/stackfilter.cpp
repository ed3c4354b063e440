// stackfilter: removes noise with a built-in stack filter, or with one from `cellmat train`. Each
// component is filtered on its own, and the output has the input's format.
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
};

GType built_in_type() {
  std::vector<Choice<int>> choices;
  for (const std::string& name : StackFilter::built_in_names()) {
    choices.push_back({index_of_built_in(name), name, name});
  }
  return register_enum("GstCellmatBuiltInFilter", choices);
}

// How the values of a plane are interleaved, and which of them belong to `components`.
cellular::SampleFormat sample_format(const GstVideoInfo& info, guint plane, unsigned components) {
  const int value_bytes = GST_VIDEO_INFO_COMP_DEPTH(&info, 0) / 8;
  cellular::SampleFormat format{
      .filtered = 0,
      .limited_range = info.colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235,
      .chroma = GST_VIDEO_INFO_IS_YUV(&info) && plane > 0};
  for (guint component = 0; component < GST_VIDEO_INFO_N_COMPONENTS(&info); ++component) {
    if (GST_VIDEO_INFO_COMP_PLANE(&info, component) != plane) continue;
    format.channels = GST_VIDEO_INFO_COMP_PSTRIDE(&info, component) / value_bytes;
    const guint channel = GST_VIDEO_INFO_COMP_POFFSET(&info, component) / value_bytes;
    format.filtered |= (components >> component & 1U) << channel;
  }
  return format;
}

void swap_bytes(const Frame& from, const Frame& to) {
  const auto in = from.plane<const guint8>(0);
  const auto out = to.plane<guint8>(0);
  for (int y = 0; y < in.height; ++y) {
    const guint8* source = in.data + y * in.pitch;
    guint8* target = out.data + y * out.pitch;
    for (int x = 0; x < in.width; ++x) {
      const guint16 value = GST_READ_UINT16_BE(source + 2 * x);
      GST_WRITE_UINT16_LE(target + 2 * x, value);
    }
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
  }

  Locked<Settings> settings;

 private:
  Ref<GstCaps> other_caps(GstPadDirection /*direction*/, GstCaps* caps) const override {
    return adopt(gst_caps_ref(caps));
  }

  void configure() override {
    const Settings now = settings.snapshot();
    components_ = now.components;
    if (!filter_) {
      filter_ = now.source.open();
    } else if (now.source != source_) {
      swap_filter(now.source);
    }
    source_ = now.source;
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
  }

  void process(const Frame& input, bool /*follows*/, GstBuffer* output,
               const BufferFormat& /*format*/) override {
    const Frame result(output, input.info(), GST_MAP_WRITE);
    if (input.is_gray16() && input.byte_order() == cellular::ByteOrder::big) {
      swap_bytes(input, result);
      filter_planes<std::uint16_t>(result, result);
      swap_bytes(result, result);
    } else if (input.is_gray16()) {
      filter_planes<std::uint16_t>(input, result);
    } else {
      filter_planes<std::uint8_t>(input, result);
    }
  }

  template <class T>
  void filter_planes(const Frame& input, const Frame& result) {
    for (guint plane = 0; plane < GST_VIDEO_INFO_N_PLANES(&input.info()); ++plane) {
      denoiser_->apply(input.plane<const T>(plane), result.plane<T>(plane),
                       sample_format(input.info(), plane, components_));
    }
  }

  Engine<cellular::StackDenoiser> denoiser_;
  std::optional<StackFilter> filter_;
  FilterSource source_;  ///< The last that was tried.
  unsigned components_ = 0;
};

}  // namespace

bool register_stackfilter(GstPlugin* plugin) {
  return Registration<StackFilterElement>::add_to(plugin);
}

}  // namespace cellmat
