#include "plot.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace benchmark {
namespace {

constexpr int kPanelWidth = 620;
constexpr int kPanelHeight = 360;
// The axes' box within a panel. The legend is to its right.
constexpr int kLeft = 56;
constexpr int kTop = 34;
constexpr int kWidth = 360;
constexpr int kHeight = 280;
// The axes' ends, as powers of ten.
constexpr int kFirstX = -2;
constexpr int kLastX = 2;
constexpr int kFirstY = -1;
constexpr int kLastY = 3;

// Okabe and Ito's colours, which colour-blind readers tell apart. Further curves are dashed.
constexpr std::array kColours{"#000000", "#E69F00", "#56B4E9", "#009E73",
                              "#0072B2", "#D55E00", "#CC79A7"};

double share(double value, int first, int last) {
  return (std::log10(std::clamp(value, std::pow(10, first), std::pow(10, last))) - first) /
         (last - first);
}
double x_of(double seconds) { return kLeft + kWidth * share(seconds, kFirstX, kLastX); }
double y_of(double percent) { return kTop + kHeight * (1 - share(percent, kFirstY, kLastY)); }

std::string label(double x, double y, const char* anchor, const std::string& text,
                  const char* more = "") {
  return cv::format(R"(<text x="%.0f" y="%.0f" text-anchor="%s"%s>%s</text>)"
                    "\n",
                    x, y, anchor, more, text.c_str());
}

std::string axes(const std::string& title) {
  std::string svg = label(kLeft, kTop - 12, "start", title, R"( font-weight="bold")");
  std::string grid;
  for (int power = kFirstX; power <= kLastX; ++power) {
    const double value = std::pow(10, power);
    grid += cv::format("M%.0f %dv%d", x_of(value), kTop, kHeight);
    svg += label(x_of(value), kTop + kHeight + 16, "middle", cv::format("%g", value));
  }
  for (int power = kFirstY; power <= kLastY; ++power) {
    const double value = std::pow(10, power);
    grid += cv::format("M%d %.0fh%d", kLeft, y_of(value), kWidth);
    svg += label(kLeft - 6, y_of(value) + 4, "end",
                 cv::format(power == kFirstY ? "≤%g" : "%g", value));
  }
  return svg + R"(<path stroke="#ddd" d=")" + grid + "\"/>\n" +
         label(kLeft + kWidth / 2.0, kTop + kHeight + 34, "middle", "seconds") +
         label(-kTop - kHeight / 2.0, 16, "middle", "energy above alpha-expansion, %",
               R"x( transform="rotate(-90)")x");
}

std::string drawn(const Curve& curve, size_t index) {
  const char* const colour = kColours[index % kColours.size()];
  const double legend_y = kTop + 8 + 18 * static_cast<double>(index);
  std::string path = cv::format("M%d %.0fh20", kLeft + kWidth + 8, legend_y);
  std::string dots;
  for (const cv::Point2d& point : curve.points) {
    path += cv::format("%c%.1f %.1f", dots.empty() ? 'M' : 'L', x_of(point.x), y_of(point.y));
    dots += cv::format(R"(<circle cx="%.1f" cy="%.1f" r="2.5" fill="%s"/>)", x_of(point.x),
                       y_of(point.y), colour);
  }
  return cv::format(R"(<path fill="none" stroke="%s" stroke-width="1.5"%s d="%s"/>)", colour,
                    index < kColours.size() ? "" : R"( stroke-dasharray="4 3")", path.c_str()) +
         dots + label(kLeft + kWidth + 32, legend_y + 4, "start", curve.name);
}

}  // namespace

std::string plot(const std::vector<Panel>& panels) {
  const auto count = static_cast<int>(panels.size());
  std::string svg = cv::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="11">)"
      "\n"
      R"(<rect width="100%%" height="100%%" fill="white"/>)"
      "\n",
      2 * kPanelWidth, (count + 1) / 2 * kPanelHeight);
  for (int i = 0; i < count; ++i) {
    svg += cv::format("<g transform=\"translate(%d %d)\">\n", i % 2 * kPanelWidth,
                      i / 2 * kPanelHeight);
    svg += axes(panels[i].title);
    for (size_t j = 0; j < panels[i].curves.size(); ++j) svg += drawn(panels[i].curves[j], j);
    svg += "</g>\n";
  }
  return svg + "</svg>\n";
}

}  // namespace benchmark
