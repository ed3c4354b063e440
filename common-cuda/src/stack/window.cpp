#include <algorithm>
#include <array>
#include <tuple>

#include "runtime/arguments.h"
#include "stack/definition.h"
#include "stack/parse.h"

namespace cellular {
namespace {

struct Disc {
  std::string_view name;
  int squared_radius;
};
constexpr std::array<Disc, 2> kDiscs{{{"diamond13", 4}, {"round21", 5}}};

StackWindow rectangle(int reach_x, int reach_y) {
  StackWindow window;
  for (int dy = -reach_y; dy <= reach_y; ++dy) {
    for (int dx = -reach_x; dx <= reach_x; ++dx) window.samples.push_back({dx, dy});
  }
  return window;
}

StackWindow window_of(const Disc& disc) {
  StackWindow window = rectangle(2, 2);
  std::erase_if(window.samples,
                [&](StackSample s) { return s.dx * s.dx + s.dy * s.dy > disc.squared_radius; });
  return window;
}

}  // namespace

StackWindow StackWindow::named(std::string_view name) {
  for (const Disc& disc : kDiscs) {
    if (name == disc.name) return window_of(disc);
  }
  if (const size_t cross = name.find('x'); cross != std::string_view::npos) {
    const int width = parse_number<int>(name.substr(0, cross)).value_or(0);
    const int height = parse_number<int>(name.substr(cross + 1)).value_or(0);
    if (width % 2 == 1 && height % 2 == 1 && width <= kMaxStackSamples / height) {
      return rectangle(width / 2, height / 2);
    }
  }
  reject("window is '", name, "'; it must be diamond13, round21, or WxH with odd sides and up to ",
         kMaxStackSamples, " samples");
}

std::string name_of(const StackWindow& window) {
  validate(window);
  for (const Disc& disc : kDiscs) {
    if (window == window_of(disc)) return std::string(disc.name);
  }
  const StackSample reach = reach_of(window);
  if (window != rectangle(reach.dx, reach.dy)) return "custom";
  return text(2 * reach.dx + 1, 'x', 2 * reach.dy + 1);
}

StackSample reach_of(const StackWindow& window) {
  StackSample reach;
  for (const StackSample s : window.samples) {
    reach = {std::max(reach.dx, std::abs(s.dx)), std::max(reach.dy, std::abs(s.dy))};
  }
  return reach;
}

void validate(const StackWindow& window) {
  const std::vector<StackSample>& samples = window.samples;
  require_range("the number of samples in the window", samples.size(), 1, kMaxStackSamples);
  for (const StackSample s : samples) {
    require_range("a sample's dx", s.dx, -kMaxStackReach, kMaxStackReach);
    require_range("a sample's dy", s.dy, -kMaxStackReach, kMaxStackReach);
  }
  const auto out_of_order = [](StackSample a, StackSample b) {
    return std::tie(a.dy, a.dx) >= std::tie(b.dy, b.dx);
  };
  if (std::adjacent_find(samples.begin(), samples.end(), out_of_order) != samples.end()) {
    reject("the window's samples must be different, and in raster order");
  }
}

}  // namespace cellular
