#include "stack/channels.h"

namespace cellular {

ChannelLayout::ChannelLayout(Size size, size_t value_bytes, const SampleFormat& format)
    : size_(size), value_bytes_(value_bytes), format_(format) {
  SampleRange::of(format, 8 * value_bytes);
  require_size("input", size);
  require_range("interleaving", static_cast<int>(format.interleaving), 0,
                static_cast<int>(Interleaving::uyvy));
  if (is_paired() && (value_bytes != 1 || format.channels != 3)) {
    reject("yuyv and uyvy need 3 channels of 8 bits, not ", format.channels, " of ",
           8 * value_bytes);
  }
}

SampleRange ChannelLayout::range(int channel, const std::optional<Levels>& found) const {
  if (found) return SampleRange::between(*found, 8 * value_bytes_);
  SampleFormat format = format_;
  if (is_paired()) format.chroma = channel > 0;
  return SampleRange::of(format, 8 * value_bytes_);
}

SampleRange ChannelLayout::luma_range(const std::optional<Levels>& found) const {
  if (found) return range(0, found);
  SampleFormat format = format_;
  format.chroma = false;
  return SampleRange::of(format, 8 * value_bytes_);
}

void ChannelLayout::require_output(Size size, size_t value_bytes, bool has_data) const {
  if (!has_data) reject("output has no data");
  if (value_bytes != value_bytes_) {
    reject("output has ", 8 * value_bytes, " bits, but the frames have ", 8 * value_bytes_);
  }
  require_same_size("output", size, "the input", size_);
}

}  // namespace cellular
