#include "stack/training/pairs.h"

#include "stack/training/host_view.h"
#include "stack/training/observations.h"

namespace cellular {
namespace {

// So many squared 16-bit errors still fit a gain.
constexpr int64_t kMaxTrainingPixels = INT32_MAX;

template <class T>
Plane<const uint16_t> copy_channel(Plane<const T> from, int channel, int channels,
                                   Executor& executor, Footage& footage) {
  std::vector<uint16_t> values(static_cast<size_t>(from.width) * from.height);
  uint16_t* value = values.data();
  for (int y = 0; y < from.height; ++y) {
    for (int x = 0; x < from.width; ++x) *value++ = from.row(y)[x * channels + channel];
  }
  const Plane<uint16_t> copy = footage.allocate({from.width, from.height});
  executor.copy(copy.data, values.data(), values.size());
  return copy;
}

}  // namespace

template <class T>
void Pairs::add(View<const T> clean_view, View<const T> noisy_view, const SampleFormat& format,
                bool follows) {
  const SampleRange range = SampleRange::of(format, 8 * sizeof(T));
  const Plane<const T> clean = host_plane("the clean image", clean_view, format.channels);
  const Plane<const T> noisy = host_plane("the noisy image", noisy_view, format.channels);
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

  std::vector<std::array<Plane<const uint16_t>, 2>> copies;
  for_bits(selected, [&](int c) {
    copies.push_back({copy_channel(clean, c, format.channels, executor_, clean_),
                      copy_channel(noisy, c, format.channels, executor_, noisy_)});
  });
  size_t clip = clean_.clips().size() - (follows ? channels : 0);
  for (const auto& [clean_copy, noisy_copy] : copies) {
    clean_.append(clip, clean_copy);
    noisy_.append(clip++, noisy_copy);
  }
  pixels_ = total;
  range_ = range;
  last_channels_ = channels;
}

template void Pairs::add(View<const uint8_t>, View<const uint8_t>, const SampleFormat&, bool);
template void Pairs::add(View<const uint16_t>, View<const uint16_t>, const SampleFormat&, bool);

}  // namespace cellular
