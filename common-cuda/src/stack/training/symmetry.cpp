#include "stack/training/symmetry.h"

#include <optional>

namespace cellular {
namespace {

// Where symmetry `index` of the square takes each sample, if it keeps them all in the window.
std::optional<std::vector<int>> destinations(const StackWindow& window, int index) {
  std::vector<int> moved;
  for (StackSample s : window.samples) {
    if ((index & 1) != 0) s.dx = -s.dx;
    if ((index & 2) != 0) s.dy = -s.dy;
    if ((index & 4) != 0) std::swap(s.dx, s.dy);
    const auto found = std::find(window.samples.begin(), window.samples.end(), s);
    if (found == window.samples.end()) return std::nullopt;
    moved.push_back(static_cast<int>(found - window.samples.begin()));
  }
  return moved;
}

}  // namespace

Symmetries::Symmetries(const StackWindow& window, bool all)
    : samples_(static_cast<int>(window.samples.size())) {
  std::vector<std::vector<int>> group;
  for (int index = 0; index < (all ? kMost : 1); ++index) {
    if (auto moved = destinations(window, index)) group.push_back(std::move(*moved));
  }
  count_ = static_cast<int>(group.size());

  for (int i = 0; i < kMost; ++i) {
    const std::vector<int>& moved = group[i < count_ ? i : 0];
    for (int sample = 0; sample < samples_; ++sample) {
      for (Pattern byte = 0; byte < 256; ++byte) {
        by_byte_[sample / 8][byte][i] |= (byte >> sample % 8 & 1) << moved[sample];
      }
    }
  }
}

}  // namespace cellular
