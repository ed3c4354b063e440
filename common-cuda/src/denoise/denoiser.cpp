#include <algorithm>
#include <deque>

#include "denoise/cleaner.h"
#include "imaging/formats.h"
#include "runtime/capability.h"
#include "stack/definition.h"

namespace cellular {
namespace {

constexpr int kLeastInterlacedHeight = 4;  // Each field then has a row of every channel.

/// The channel itself, if it is a plane of bytes.
ChannelCopy in_place(const Channel& channel) {
  return {
      channel.type == Channel::Type::byte && channel.step == 1 ? channel.first : Plane<uint8_t>{},
      {}};
}

/// Row `first` and every `step`th after it.
ChannelCopies field_of(ChannelCopies channels, int first, int step) {
  const auto keep_rows = [&](auto& plane) {
    if (plane) {
      plane = {plane.row(first), plane.width, ceil_div(plane.height - first, step),
               plane.pitch * step};
    }
  };
  for (ChannelCopy& channel : channels.at) {
    keep_rows(channel.bytes);
    keep_rows(channel.floats);
  }
  return channels;
}

/// What all frames of a video share.
struct Shape {
  PixelFormat format;
  Size size;
  int depth;
  BayerPattern bayer;
  int fields;

  bool operator==(const Shape&) const = default;
};

struct Settings {
  DenoiserOptions options;
  StackFilter filter = StackFilter::built_in();
};

}  // namespace

struct [[gnu::visibility("hidden")]] Denoiser::State : Resources, Settings {
  State(const Settings& settings, const Execution& where)
      : Resources(where, kDenoiserTrial, kDenoiserMargin),
        Settings(settings),
        camera(CameraProfile::in(filter)) {}

  const Settings& settings() const { return *this; }

  std::optional<CameraProfile> camera;
  std::deque<Cleaner> cleaners;  ///< One for each field.
  std::optional<Shape> shape;
  StackDenoiser probe{StackFilter::built_in(), sharing(executor)};
  BayerPattern pattern = BayerPattern::none;
  DenoiserFindings findings;

  void clean(const Image& image, const FrameBuffer& result, int fields, bool is_still) {
    Staging::Call call = staging.begin();
    const Frame frame = stage_frame(staging, "the frame", image);
    const Shape now{image.format, size_of(image), image.depth, options.bayer,
                    image.height < kLeastInterlacedHeight ? 1 : fields};
    const Frame target = stage_result(staging, image, result);
    workspace.rewind();
    if (std::exchange(shape, {}) != now || is_still) {
      std::ranges::for_each(cleaners, &Cleaner::reset);
      pattern = pattern_in(workspace, probe, image, frame, options.bayer);
      workspace.rewind();
    }
    const ComponentLayout layout(image, frame, pattern);
    const std::vector<Channel> sources = layout.channels(frame);
    const std::vector<Channel> targets = layout.channels(target);
    findings = {};

    const int filtered = options.strength > 0 ? layout.count() : 0;
    ChannelCopies from{};
    ChannelCopies to{};
    for (int c = 0; c < std::ssize(sources); ++c) {
      from[c] = c < filtered && in_place(sources[c]).bytes ? in_place(sources[c])
                                                           : unpacked(workspace, sources[c]);
      to[c] = c < filtered && in_place(targets[c]).bytes ? in_place(targets[c]) : from[c];
    }
    for (int field = 0; field < now.fields && filtered > 0; ++field) {
      if (field == std::ssize(cleaners)) cleaners.emplace_back(executor).set_filter(filter, camera);
      const DenoiserFindings found =
          cleaners[field].clean(field_of(from, field, now.fields), field_of(to, field, now.fields),
                                {now.size, field, now.fields}, layout, options, is_still);
      if (field == 0) findings = found;
    }
    for (int c = 0; c < std::ssize(sources); ++c) {
      if (c < filtered && in_place(targets[c]).bytes) continue;
      executor->launch(PackChannel{to[c], targets[c], sources[c].first},
                       runs_of(targets[c].first, UnpackChannel::kRun));
    }
    call.finish();
    if (filtered > 0 && !is_still) shape = now;
  }
};

Denoiser::Denoiser(const DenoiserOptions& options, const Execution& execution) {
  validate(options);
  state_ = std::make_unique<State>(Settings{options}, execution);
}
CELLULAR_CAPABILITY(Denoiser);

const DenoiserOptions& Denoiser::options() const { return state_->options; }

void Denoiser::set_options(const DenoiserOptions& options) {
  validate(options);
  state_->options = options;
}

const StackFilter& Denoiser::filter() const { return state_->filter; }

void Denoiser::set_filter(const StackFilter& filter) {
  if (&StackDefinition::of(filter) == &StackDefinition::of(state_->filter)) return;
  if (filter.is_temporal())
    reject("the filter's window reaches into other frames; the denoiser takes one within a frame");
  State& state = usable(state_);
  state.camera = CameraProfile::in(filter);
  state.filter = filter;
  for (Cleaner& cleaner : state.cleaners) cleaner.set_filter(filter, state.camera);
}

void Denoiser::apply(const Image& image, const FrameBuffer& result) {
  usable(state_).clean(image, result, 1, true);
}

void Denoiser::next(const Image& frame, const FrameBuffer& result, bool is_interlaced) {
  usable(state_).clean(frame, result, is_interlaced ? 2 : 1, false);
}

const DenoiserFindings& Denoiser::findings() const { return state_->findings; }

void Denoiser::reset() { usable(state_).shape.reset(); }

}  // namespace cellular
