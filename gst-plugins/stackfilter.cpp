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
#include "frame_filter.h"

namespace cellmat {
namespace {

using cellular::StackFilter;

int index_of_built_in(std::string_view name) {
  const std::vector<std::string>& names = StackFilter::built_in_names();
  return static_cast<int>(std::find(names.begin(), names.end(), name) - names.begin());
}

struct FilterSource {
  Location location;
  int built_in = index_of_built_in(cellular::kDefaultStackFilter);

  bool operator==(const FilterSource&) const = default;

  StackFilter open() const {
    if (location.path) return StackFilter::load(*location.path);
    return StackFilter::built_in(StackFilter::built_in_names().at(built_in));
  }
};

struct Settings {
  Placement placement;
  FilterSource source;
  FrameFilter::Options frames;

  bool operator==(const Settings&) const = default;
};

std::string_view purpose_of(std::string_view built_in) {
  if (built_in == "auto") return "Measures the impulses, and chooses a trained filter, or none";
  if (built_in == "impulse") return "Trained for pixels that were replaced by random values";
  if (built_in == "salt-pepper") return "Trained for pixels that were replaced by black or white";
  return "The median of a square";
}

GType built_in_type() {
  std::vector<Choice<int>> choices;
  for (const std::string& name : StackFilter::built_in_names()) {
    choices.push_back({index_of_built_in(name), name, purpose_of(name)});
  }
  return register_enum("GstCellmatBuiltInFilter", choices);
}

class StackFilterElement : public Transform {
 public:
  static constexpr Manual kManual{
      "stackfilter", "GstStackFilter", "Stack filter", "Filter/Effect/Video",
      "Removes noise with a built-in stack filter, or with one that 'cellmat train' has made. Each "
      "component and each field is filtered on its own, and the format stays"};

  static std::vector<PadTemplate> pad_templates() {
    return {{"sink", GST_PAD_SINK, GST_PAD_ALWAYS, input_caps()},
            {"src", GST_PAD_SRC, GST_PAD_ALWAYS, any_video_caps()}};
  }

  static void add_properties(Properties<Settings>& properties) {
    add_placement_properties(properties);
    properties.add_location(
        {"location", "Filter file",
         "A filter file from 'cellmat train'. Setting it while playing reads it again; if it is "
         "bad, the old filter stays and a warning is posted"},
        [](Settings& s) { return &s.source.location; });
    properties.add_enum({"filter", "Built-in filter", "The filter to use if location is not set"},
                        built_in_type(), [](Settings& s) { return &s.source.built_in; });
    properties.add_number({"planes", "Planes",
                           "What to filter, as a sum: 1 = grey, Y or R; 2 = U or G; 4 = V or B. "
                           "The rest, and alpha, pass unchanged"},
                          0U, FrameFilter::kColorComponents,
                          [](Settings& s) { return &s.frames.components; });
    properties.add_number({"depth", "Depth",
                           "How many low bits of 16-bit grey are used, from 8 to 16; 0 finds the "
                           "levels in use. Other formats say so themselves"},
                          0, cellular::kMaxDepth, [](Settings& s) { return &s.frames.gray_depth; });
  }

  Locked<Settings> settings;

 private:
  Output output() const override { return Output::picture; }
  Likeness likeness() const override { return Likeness::format; }

  Ref<GstCaps> other_caps(GstPadDirection /*direction*/, GstCaps* caps,
                          Output /*kind*/) const override {
    return adopt(gst_caps_ref(caps));
  }

  void configure() override {
    const Settings now = settings.snapshot();
    validate(cellular::SampleFormat{.depth = now.frames.gray_depth});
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
    frames_ = {};
  }

  int delay() const override { return filter_ ? filter_->latency() : 0; }

  void process(const Frame& input, bool follows, const Target& target) override {
    if (!follows) denoiser_->reset();
    std::optional<Frame> result;
    if (target.buffer) result.emplace(target.buffer, input.info(), GST_MAP_WRITE, &sharing());
    const cellular::StackFindings found =
        frames_.push(*denoiser_, applied_.frames, input, result ? &*result : nullptr);
    report({{"black", found.levels.black},
            {"white", found.levels.white},
            {"impulses", name_of(found.impulses).data()},
            {"share", found.share},
            {"mosaic", found.is_mosaic ? 1 : 0},
            {"choice", found.choice}});
  }

  void drain(const Target& target) override { frames_.drain(*denoiser_, target.map()); }

  // A window that reaches only into earlier frames owes nothing, so no drain resets it.
  void after_run() override {
    if (filter_) denoiser_->reset();
  }

  Engine<cellular::StackDenoiser> denoiser_;
  std::optional<StackFilter> filter_;
  Settings applied_;  ///< Its source is the last that was tried.
  FrameFilter frames_;
};

}  // namespace

bool register_stackfilter(GstPlugin* plugin) {
  return Registration<StackFilterElement>::add_to(plugin);
}

}  // namespace cellmat
