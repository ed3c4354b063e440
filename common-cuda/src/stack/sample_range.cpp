#include "stack/sample_range.h"

#include "runtime/arguments.h"
#include "stack/definition.h"

namespace cellular {
namespace {

constexpr int kVideoBlack = 16;
constexpr int kVideoWhite = 235;
constexpr int kVideoChromaTop = 240;

}  // namespace

void validate(const SampleFormat& format) {
  require_range("channels", format.channels, 1, kMaxStackChannels);
  require_range("depth", format.depth, kMinDepth, kMaxDepth);
}

SampleRange SampleRange::of(const SampleFormat& format, int bits) {
  validate(format);
  const int depth = std::min(format.depth, bits);
  const int step = format.high_bits ? 1 << (bits - depth) : 1;
  const int highest = ((1 << depth) - 1) * step;
  if (!format.limited_range) return {0, highest, highest, step};
  const int scale = step << (depth - 8);
  return {kVideoBlack * scale, (format.chroma ? kVideoChromaTop : kVideoWhite) * scale, highest,
          step};
}

void require_same_range(const char* name, const SampleRange& range, const SampleRange& first) {
  if (range == first) return;
  reject("the values of ", name, " run from ", range.black, " to ", range.white,
         ", but those before from ", first.black, " to ", first.white,
         "; all must have one depth and range");
}

void require_whole_pixels(const SampleFormat& format) {
  if (format.interleaving == Interleaving::pixels) return;
  reject(
      "interleaving is yuyv or uyvy; noise and training need a value of each channel in a pixel");
}

}  // namespace cellular
