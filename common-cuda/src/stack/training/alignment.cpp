#include "stack/training/pairs.h"

#include <cmath>
#include <map>
#include <set>

namespace cellular {
namespace {

using Offset = std::array<int, 3>;  // In frames, down and across.

constexpr int kComparisonsPerFrame = 1 << 17;
constexpr int kFewestPixelsPerFrame = 256;
// A pair is out of line if a shift leaves less than this share of its squared differences. A shift
// in time changes only what moves, so less is asked of it.
constexpr double kMostLeftByPlace = 0.25;
constexpr double kMostLeftByTime = 0.75;
// The gain must also be this many times what chance would give.
constexpr double kLeastDeviations = 6;

// All that a pixel of the last stage's output depends on. A gate sees the pixel itself.
std::set<Offset> offsets_seen(const StackWindow& window, const StackTrainingOptions& options) {
  std::vector<StackWindow> windows(options.stages, window);
  for (int i = 0; options.after && i < options.after->stages(); ++i)
    windows.push_back(options.after->window(i));
  std::set<Offset> seen{{0, 0, 0}};
  for (const StackWindow& each : windows) {
    for (const auto [frame, dy, dx] : std::set(seen)) {
      for (const StackSample& s : each.samples)
        seen.insert({frame + s.frame, dy + s.dy, dx + s.dx});
    }
  }
  return seen;
}

// Over the same noisy pixels, so the noise itself counts alike in both sums.
struct Mismatch {
  double aligned = 0;
  double shifted = 0;
  double variance = 0;  ///< Of the difference between the two.
};

std::map<Offset, Mismatch> compare(Executor& executor, const ClipSet::Clip& clean,
                                   const ClipSet::Clip& noisy, const std::set<Offset>& offsets) {
  const int width = clean[0].width;
  const int height = clean[0].height;
  const int area = width * height;
  const int pixels = std::min(
      area, std::max<int>(kFewestPixelsPerFrame, kComparisonsPerFrame / std::ssize(offsets)));
  const auto on_host = [&](Plane<const uint16_t> frame) {
    return executor.download(frame.data, area);
  };
  std::map<Offset, Mismatch> mismatches;
  for (int t = 0; t < std::ssize(noisy); ++t) {
    const std::vector<uint16_t> input = on_host(noisy[t]);
    std::map<int, std::vector<uint16_t>> targets{{0, on_host(clean[t])}};
    for (const Offset& offset : offsets) {
      const auto [frames, dy, dx] = offset;
      if (t - frames < 0 || t - frames >= std::ssize(clean)) continue;
      if (!targets.contains(frames)) targets[frames] = on_host(clean[t - frames]);
      const std::vector<uint16_t>& own = targets[0];
      const std::vector<uint16_t>& other = targets[frames];
      Mismatch& sums = mismatches[offset];
      for (int64_t i = 0; i < pixels; ++i) {
        // A prime scatters them over the rows and the columns.
        const auto at = static_cast<int>(i * 2654435761 % area);
        const int x = at % width - dx;
        const int y = at / width - dy;
        if (x < 0 || x >= width || y < 0 || y >= height) continue;
        const auto square = [](double value) { return value * value; };
        const double aligned = square(input[at] - own[at]);
        const double shifted = square(input[at] - other[y * width + x]);
        sums = {sums.aligned + aligned, sums.shifted + shifted,
                sums.variance + square(aligned - shifted)};
      }
    }
  }
  return mismatches;
}

}  // namespace

void require_aligned(Executor& executor, const Pairs& pairs, const StackWindow& window,
                     const StackTrainingOptions& options) {
  const std::set<Offset> offsets = offsets_seen(window, options);
  for (size_t clip = 0; clip < pairs.clean().clips().size(); ++clip) {
    std::optional<Offset> best;
    double least = 1;
    for (const auto& [offset, sums] :
         compare(executor, pairs.clean().clips()[clip], pairs.noisy().clips()[clip], offsets)) {
      if (sums.aligned - sums.shifted <= kLeastDeviations * std::sqrt(sums.variance)) continue;
      const double left = sums.shifted / sums.aligned;
      if (left < std::min(least, offset[0] == 0 ? kMostLeftByPlace : kMostLeftByTime))
        std::tie(least, best) = std::tuple(left, offset);
    }
    if (!best) continue;
    const auto [frames, dy, dx] = *best;
    reject(
        "the target lies inside the window: a clean image matches the noisy one ",
        frames == 0 ? "" : text(std::abs(frames), frames > 0 ? " frame(s) on" : " frame(s) back"),
        frames != 0 && (dx != 0 || dy != 0) ? " and " : "",
        dx == 0 && dy == 0 ? "" : text("at the offset (", dx, ", ", dy, ")"),
        ", so the filter would only learn to copy that sample; align the pair, or take a window "
        "without that sample");
  }
}

}  // namespace cellular
