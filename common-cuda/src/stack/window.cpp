#include <algorithm>
#include <array>
#include <tuple>

#include "runtime/arguments.h"
#include "runtime/parse.h"
#include "stack/definition.h"

namespace cellular {
namespace {

/// The samples within some distance of the pixel.
struct Ball {
  std::string_view name;
  int squared_radius;
  int frames;
};
constexpr std::array<Ball, 4> kBalls{
    {{"diamond13", 4, 1}, {"round21", 5, 1}, {"ball7", 1, 3}, {"ball19", 2, 3}}};

using Sides = std::array<int, 3>;

StackWindow box(const Sides& sides) {
  const auto [width, height, frames] = sides;
  StackWindow window;
  for (int i = 0; i < width * height * frames; ++i) {
    window.samples.push_back({i % width - width / 2, i / width % height - height / 2,
                              i / (width * height) - frames / 2});
  }
  return window;
}

StackWindow window_of(const Ball& ball) {
  StackWindow window = box({5, 5, ball.frames});
  std::erase_if(window.samples,
                [&](StackSample s) { return squared_distance(s) > ball.squared_radius; });
  return window;
}

// "WxH" or "WxHxFRAMES", with sides that could be a window's.
std::optional<Sides> parse_sides(std::string_view name) {
  Sides sides{0, 0, 1};
  for (int& side : sides) {
    const size_t cross = name.find('x');
    side = parse_number<int>(name.substr(0, cross)).value_or(0);
    if (side < 1 || side > kMaxStackSamples) break;
    if (cross == std::string_view::npos) return sides[1] > 0 ? std::optional(sides) : std::nullopt;
    name.remove_prefix(cross + 1);
  }
  return std::nullopt;
}

}  // namespace

StackWindow StackWindow::named(std::string_view name) {
  for (const Ball& ball : kBalls) {
    if (name == ball.name) return window_of(ball);
  }
  if (const std::optional<Sides> sides = parse_sides(name)) {
    StackWindow window = box(*sides);
    if (window.samples.size() <= kMaxStackSamples) return window;
    reject("window is '", name, "', which has ", window.samples.size(), " samples; it can have ",
           kMaxStackSamples, " at most");
  }
  if (is_drawing(name)) return drawn(name);
  reject("window is '", name, "'; it must be WxH or WxHxFRAMES with up to ", kMaxStackSamples,
         " samples, diamond13, round21, ball7, ball19, or a drawing such as .x./xxx/.x.");
}

std::string name_of(const StackWindow& window) {
  validate(window);
  for (const Ball& ball : kBalls) {
    if (window == window_of(ball)) return std::string(ball.name);
  }
  const StackSample first = window.samples.front();
  const StackSample last = window.samples.back();
  const Sides sides{std::abs(last.dx - first.dx) + 1, std::abs(last.dy - first.dy) + 1,
                    last.frame - first.frame + 1};
  if (window != box(sides)) return "custom";
  return text(sides[0], 'x', sides[1], sides[2] > 1 ? text('x', sides[2]) : "");
}

StackSample reach_of(const StackWindow& window) {
  StackSample reach;
  for (const StackSample s : window.samples) {
    reach = {std::max(reach.dx, std::abs(s.dx)), std::max(reach.dy, std::abs(s.dy)),
             std::max(reach.frame, std::abs(s.frame))};
  }
  return reach;
}

void validate(const StackWindow& window) {
  const std::vector<StackSample>& samples = window.samples;
  require_range("the number of samples in the window", samples.size(), 1, kMaxStackSamples);
  for (const StackSample s : samples) {
    require_range("a sample's dx", s.dx, -kMaxStackReach, kMaxStackReach);
    require_range("a sample's dy", s.dy, -kMaxStackReach, kMaxStackReach);
    require_range("a sample's frame", s.frame, -kMaxStackReach, kMaxStackReach);
  }
  const auto out_of_order = [](StackSample a, StackSample b) {
    return std::tie(a.frame, a.dy, a.dx) >= std::tie(b.frame, b.dy, b.dx);
  };
  if (std::adjacent_find(samples.begin(), samples.end(), out_of_order) != samples.end()) {
    reject("the window's samples must be different, and in raster order, frame by frame");
  }
}

}  // namespace cellular
