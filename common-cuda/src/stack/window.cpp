// Windows, by name and as masks of text.
#include <algorithm>
#include <array>
#include <optional>
#include <tuple>
#include <utility>

#include "runtime/arguments.h"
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

constexpr std::string_view kSamples = "xX#1";
constexpr std::string_view kGaps = ".o0";
constexpr std::string_view kPixelMarks = "Xo";
constexpr std::string_view kSpaces = " \t\r,";
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

using Rows = std::vector<std::string>;

// Each frame's rows, with nothing but samples and gaps in them.
std::vector<Rows> frames_of(std::string_view mask) {
  if (mask.starts_with(kByteOrderMark)) mask.remove_prefix(kByteOrderMark.size());
  std::vector<Rows> frames(1);
  std::string row;
  std::string ended = std::string(mask) + '|';
  // A carriage return ends a line only where nothing else does.
  if (!is_one_of('\n', ended)) std::replace(ended.begin(), ended.end(), '\r', '\n');
  for (const char c : ended) {
    if (is_one_of(c, kSamples) || is_one_of(c, kGaps)) {
      row += c;
    } else if (is_one_of(c, "/\n|")) {
      const bool ends_frame = c == '|' || (c == '\n' && row.empty());
      if (!row.empty()) frames.back().push_back(std::exchange(row, {}));
      if (ends_frame && !frames.back().empty()) frames.emplace_back();
    } else if (!is_one_of(c, kSpaces)) {
      const auto byte = static_cast<unsigned char>(c);
      reject("the window's drawing has ",
             byte > ' ' && byte <= '~' ? text("'", c, "'") : text("the byte ", +byte), " in row ",
             frames.back().size() + 1,
             "; it must be plain text, with x for a sample and . for none");
    }
  }
  frames.pop_back();
  return frames;
}

void require_box(const std::vector<Rows>& frames) {
  if (frames.empty()) reject("the window's drawing is empty");
  for (const Rows& rows : frames) {
    if (rows.size() != frames[0].size()) {
      reject("the window's drawing has frames of ", frames[0].size(), " and ", rows.size(),
             " rows; an empty line or | starts a frame, and all must have one size");
    }
    for (const std::string& row : rows) {
      if (row.size() == frames[0][0].size()) continue;
      reject("the window's drawing has rows of ", frames[0][0].size(), " and ", row.size(),
             " places; fill the shorter with dots");
    }
  }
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

bool is_drawing(std::string_view text) {
  const std::string allowed = cellular::text(kSamples, kGaps, kSpaces, "/\n|");
  return text.find_first_not_of(allowed) == std::string_view::npos &&
         (text.find_first_of("/\n|") != std::string_view::npos ||
          (text.find_first_of("01") == std::string_view::npos && !text.empty()));
}

StackWindow StackWindow::drawn(std::string_view mask) {
  const std::vector<Rows> frames = frames_of(mask);
  require_box(frames);
  const auto width = static_cast<int>(frames[0][0].size());
  const auto height = static_cast<int>(frames[0].size());
  const auto count = static_cast<int>(frames.size());

  StackWindow window;
  std::optional<StackSample> marked;
  for (int i = 0; i < count * height * width; ++i) {
    const StackSample place{i % width, i / width % height, i / (width * height)};
    const char c = frames[place.frame][place.dy][place.dx];
    if (is_one_of(c, kSamples)) window.samples.push_back(place);
    if (is_one_of(c, kPixelMarks) && std::exchange(marked, place)) {
      reject(
          "the window's drawing has more than one X or o, which mark the pixel; use x and . "
          "for the other places");
    }
  }
  const StackSample pixel = marked.value_or(StackSample{width / 2, height / 2, count / 2});
  for (StackSample& s : window.samples)
    s = {s.dx - pixel.dx, s.dy - pixel.dy, s.frame - pixel.frame};
  validate(window);
  return window;
}

std::string drawing_of(const StackWindow& window) {
  validate(window);
  const StackSample reach = reach_of(window);
  std::string mask;
  for (int frame = -frames_before(window); frame <= frames_after(window); ++frame) {
    if (!mask.empty()) mask += '\n';
    for (int dy = -reach.dy; dy <= reach.dy; ++dy) {
      for (int dx = -reach.dx; dx <= reach.dx; ++dx) {
        const StackSample place{dx, dy, frame};
        const auto taken = std::count(window.samples.begin(), window.samples.end(), place);
        mask += std::string_view(place == StackSample{} ? "oX" : ".x")[taken];
        mask += dx < reach.dx ? ' ' : '\n';
      }
    }
  }
  return mask;
}

std::string spelling_of(const StackWindow& window) {
  if (std::string name = name_of(window); name != "custom") return name;
  std::string line;
  for (const Rows& frame : frames_of(drawing_of(window))) {
    for (const std::string& row : frame) line += row + '/';
    line.back() = '|';
  }
  line.pop_back();
  return line;
}

}  // namespace cellular
