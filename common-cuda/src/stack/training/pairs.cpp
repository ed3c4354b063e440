#include "stack/training/pairs.h"

#include "stack/measuring/levels.h"

namespace cellular {
namespace {

// So many squared 16-bit errors still fit a gain.
constexpr int64_t kMaxTrainingPixels = INT32_MAX;

bool is_stretched(const SampleFormat& format, size_t value_bytes) {
  return value_bytes == sizeof(float) || leaves_levels_open(format, value_bytes);
}

/// One image of a pair, and its copies, which are null for the channels that are not selected.
template <class T>
struct ImageCopies {
  Plane<const T> image;
  ChannelPlanes<uint16_t> copies{};
};

// Returns the levels, if they had to be found. They are the noisy image's, as a denoiser sees them.
template <class T>
std::optional<Levels> stretch(const ImageCopies<T>& clean, const ImageCopies<T>& noisy,
                              const ChannelLayout& layout, const std::optional<Levels>& before,
                              Workspace& workspace) {
  std::optional<Levels> levels;
  for (const ImageCopies<T>* const each : {&noisy, &clean}) {
    workspace.rewind();
    const auto planes = layout.filtered_among(layout.split(workspace, each->image));
    if (!levels && layout.leaves_levels_open())
      levels = LevelFinder(workspace.executor()).find(planes, before);
    const LevelMap map = LevelMap::of<T>(layout.range(0, levels), UINT16_MAX);
    for (int c = 0; c < layout.count(); ++c) {
      workspace.executor().launch(MapLevels<T>{planes[c], each->copies[c], map},
                                  grid_of(planes[c]));
    }
  }
  return levels;
}

}  // namespace

Frames<uint16_t> ClipSet::frames_around(size_t clip, size_t frame,
                                        const StackWindow& window) const {
  const Clip& frames = clips_[clip];
  return {window, [&](int i) {
            return frames[clamp(static_cast<ptrdiff_t>(frame) + i, 0, std::ssize(frames) - 1)];
          }};
}

Plane<uint16_t> ClipSet::allocate(Size size) {
  const size_t pixels = static_cast<size_t>(size.width) * size.height;
  return {memory_.emplace_back(*executor_).reserve<uint16_t>(pixels), size.width, size.height,
          size.width};
}

void ClipSet::append(size_t clip, Plane<const uint16_t> frame) {
  (clip < clips_.size() ? clips_[clip] : clips_.emplace_back()).push_back(frame);
}

ClipSet ClipSet::filtered(const StackStage& stage, const SampleRange& range) const {
  ClipSet result(*executor_);
  if (clips_.empty()) return result;
  StageRunner runner(*executor_, stage);
  for (size_t clip = 0; clip < clips_.size(); ++clip) {
    for (size_t frame = 0; frame < clips_[clip].size(); ++frame) {
      const Plane<uint16_t> output =
          result.allocate({clips_[clip][0].width, clips_[clip][0].height});
      runner.run(frames_around(clip, frame, stage.window), output, range);
      result.append(clip, output);
    }
  }
  return result;
}

SampleRange Pairs::range_for(const SampleFormat& format, size_t value_bytes) {
  const SampleRange told = SampleRange::of(format, 8 * value_bytes);
  return is_stretched(format, value_bytes) ? SampleRange::of({}, kMaxDepth) : told;
}

template <class T>
void Pairs::add(View<const T> clean_view, View<const T> noisy_view, const SampleFormat& format,
                bool follows) {
  require_whole_pixels(format);
  const SampleRange range = range_for(format, sizeof(T));
  Workspace workspace(executor_);
  Staging staging(executor_);
  Staging::Call call = staging.begin();
  ImageCopies<T> clean{staging.input("the clean image", clean_view, format.channels)};
  ImageCopies<T> noisy{staging.input("the noisy image", noisy_view, format.channels)};
  const Size size{clean_view.width, clean_view.height};
  require_same_size("the noisy image", {noisy_view.width, noisy_view.height}, "the clean image",
                    size);
  if (!empty()) require_same_range("this pair", range, range_);

  const unsigned selected = format.filtered & ((1U << format.channels) - 1);
  const size_t channels = std::popcount(selected);
  const int64_t total = pixels_ + static_cast<int64_t>(channels) * size.width * size.height;
  require_range("the number of training pixels", total, 0, kMaxTrainingPixels);
  if (follows) {
    if (last_channels_ == 0) reject("no pair comes before this one; add a video's first with add");
    const Plane<const uint16_t> last = clean_.clips().back().back();
    require_same_size("this frame", size, "the one before it", {last.width, last.height});
    if (channels != last_channels_) {
      reject("this frame has ", channels, " channel(s), but the one before it ", last_channels_);
    }
  }

  for_bits(selected, [&](int c) {
    clean.copies[c] = clean_.allocate(size);
    noisy.copies[c] = noisy_.allocate(size);
  });
  if constexpr (sizeof(T) > 1) {
    if (is_stretched(format, sizeof(T))) {
      last_levels_ = stretch(clean, noisy, {size, sizeof(T), format},
                             follows ? last_levels_ : std::nullopt, workspace);
    }
  }
  if constexpr (std::is_integral_v<T>) {
    for (const ImageCopies<T>& each : {clean, noisy}) {
      if (is_stretched(format, sizeof(T))) break;
      executor_.launch(SplitChannels<T, uint16_t>{each.image, each.copies, format.channels},
                       grid_of(each.image));
    }
  }
  call.finish();
  size_t clip = clean_.clips().size() - (follows ? channels : 0);
  for_bits(selected, [&](int c) {
    clean_.append(clip, clean.copies[c]);
    noisy_.append(clip++, noisy.copies[c]);
  });
  pixels_ = total;
  range_ = range;
  last_channels_ = channels;
}

template void Pairs::add(View<const uint8_t>, View<const uint8_t>, const SampleFormat&, bool);
template void Pairs::add(View<const uint16_t>, View<const uint16_t>, const SampleFormat&, bool);
template void Pairs::add(View<const float>, View<const float>, const SampleFormat&, bool);

}  // namespace cellular
