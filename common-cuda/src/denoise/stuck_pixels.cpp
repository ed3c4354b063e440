#include "denoise/stuck_pixels.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace cellular {
namespace {

// A pixel is stuck if it hardly changes while its neighbours do.
constexpr double kStuckChange = 0.02;  // Of their squared change, with 16 frames.
// It is hot or dead if it stands beyond its neighbours in most frames, and its mean does so by this
// many times their range. That shows it only if the scene has moved past it, by kLeastTravel
// pixels, or if the clean frames lack it. Otherwise it must also stand alone in its 7x7 square.
constexpr double kLeastOutlyingShare = 0.8;
constexpr double kLeastProminence = 2.5;
constexpr double kLoneProminence = 6;

/// Of a pixel and its eight neighbours, which are mirrored at the borders. All but the pixel's are
/// sorted.
template <class F>
std::array<double, 9> around(Grid grid, int x, int y, const F& value) {
  const auto inside = [](int at, int side) {
    return clamp(side - 1 - abs(side - 1 - abs(at)), 0, side - 1);
  };
  std::array<double, 9> values{};
  for (int i = 0; i < 9; ++i) {
    values[(i + 5) % 9] =
        value(inside(x + i % 3 - 1, grid.width), inside(y + i / 3 - 1, grid.height));
  }
  std::sort(values.begin() + 1, values.end());
  return values;
}

template <class F>
bool stands_alone(Grid grid, int x, int y, const F& value) {
  Levels others{INFINITY, -INFINITY};
  for (int row = max(y - 3, 0); row < min(y + 4, grid.height); ++row) {
    for (int column = max(x - 3, 0); column < min(x + 4, grid.width); ++column) {
      if (row != y || column != x)
        others = {min(others.black, value(column, row)), max(others.white, value(column, row))};
    }
  }
  return max(value(x, y) - others.white, others.black - value(x, y)) >
         kLoneProminence * (others.white - others.black);
}

}  // namespace

std::vector<Place> stuck_in(Examples examples, int channel, const std::vector<bool>& has_moved) {
  const Grid grid = grid_of(examples[0].noisy[channel]);
  const auto frames = static_cast<double>(examples.size());
  std::vector<float> means(static_cast<size_t>(grid.width) * grid.height);
  std::vector<float> changes(means.size());
  for (size_t i = 0; i < examples.size(); ++i) {
    for (int y = 0, at = 0; y < grid.height; ++y) {
      for (int x = 0; x < grid.width; ++x, ++at) {
        const float value = value_at(examples[i].noisy[channel], x, y);
        const float change = value - value_at(examples[max<size_t>(i, 1) - 1].noisy[channel], x, y);
        means[at] += value / static_cast<float>(frames);
        changes[at] += change * change;
      }
    }
  }
  const auto in = [&](const std::vector<float>& map) {
    return [&](int x, int y) { return map[static_cast<size_t>(y) * grid.width + x]; };
  };
  // One neighbour may be stuck too.
  const auto beyond = [](const std::array<double, 9>& v) { return max(v[0] - v[7], v[2] - v[0]); };
  std::vector<Place> places;
  for (int y = 0; y < grid.height; ++y) {
    for (int x = 0; x < grid.width; ++x) {
      const std::array mean = around(grid, x, y, in(means));
      const std::array change = around(grid, x, y, in(changes));
      const auto outlies = [&](const Example& example) {
        return beyond(around(grid, x, y, [&](int i, int j) {
                 return value_at(example.noisy[channel], i, j);
               })) > 0;
      };
      const double stillness = kStuckChange * min(frames / 16, 1) * min(frames / 16, 1);
      // Compression and rounding freeze pixels too, but not ones that stand out.
      const bool is_frozen = change[0] < stillness * change[3] &&
                             abs(mean[0] - (mean[4] + mean[5]) / 2) > std::sqrt(change[4] / frames);
      const bool is_prominent = beyond(mean) > kLeastProminence * (mean[7] - mean[2]) &&
                                beyond(mean) > std::sqrt(change[4] / frames) &&
                                static_cast<double>(std::ranges::count_if(examples, outlies)) >=
                                    kLeastOutlyingShare * frames;
      if (!is_frozen && !is_prominent) continue;
      if (has_moved.empty()) {
        double error = mean[0];
        for (const Example& each : examples) error -= value_at(each.clean[channel], x, y) / frames;
        if (abs(error) > 2 * std::sqrt(change[4] / frames)) places.push_back({x, y});
      } else if (is_frozen ||
                 has_moved[static_cast<size_t>(y) * grid_of(examples[0].noisy[0]).width + x] ||
                 stands_alone(grid, x, y, in(means))) {
        places.push_back({x, y});
      }
    }
  }
  return places;
}

}  // namespace cellular
