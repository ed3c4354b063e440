#include "stack/training/pairs.h"

#include "stack/channels.h"

namespace cellular {
namespace {

// So many squared 16-bit errors still fit a gain.
constexpr int64_t kMaxTrainingPixels = INT32_MAX;

// Null for the channels that are not `selected`.
template <class T>
ChannelPlanes<uint16_t> copy_channels(Plane<const T> from, int channels, unsigned selected,
                                      Executor& executor, Footage& footage) {
  ChannelPlanes<uint16_t> copies{};
  for_bits(selected, [&](int c) { copies[c] = footage.allocate({from.width, from.height}); });
  executor.launch(SplitChannels<T, uint16_t>{from, copies, channels}, {from.width, from.height});
  return copies;
}

}  // namespace

template <class T>
void Pairs::add(View<const T> clean_view, View<const T> noisy_view, const SampleFormat& format,
                bool follows) {
  require_whole_pixels(format);
  const SampleRange range = SampleRange::of(format, 8 * sizeof(T));
  Staging staging(executor_);
  Staging::Call call = staging.begin();
  const Plane<const T> clean = staging.input("the clean image", clean_view, format.channels);
  const Plane<const T> noisy = staging.input("the noisy image", noisy_view, format.channels);
  const Size size{clean.width, clean.height};
  require_same_size("the noisy image", {noisy.width, noisy.height}, "the clean image", size);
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

  const auto clean_copies = copy_channels(clean, format.channels, selected, executor_, clean_);
  const auto noisy_copies = copy_channels(noisy, format.channels, selected, executor_, noisy_);
  call.finish();
  size_t clip = clean_.clips().size() - (follows ? channels : 0);
  for_bits(selected, [&](int c) {
    clean_.append(clip, clean_copies[c]);
    noisy_.append(clip++, noisy_copies[c]);
  });
  pixels_ = total;
  range_ = range;
  last_channels_ = channels;
}

template void Pairs::add(View<const uint8_t>, View<const uint8_t>, const SampleFormat&, bool);
template void Pairs::add(View<const uint16_t>, View<const uint16_t>, const SampleFormat&, bool);

}  // namespace cellular
