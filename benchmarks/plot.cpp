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

// Okabe and Ito's colours, which colour-blind readers tell apart. Further curves are dashed.
constexpr std::array kColours{"#000000", "#E69F00", "#56B4E9", "#009E73",
                              "#0072B2", "#D55E00", "#CC79A7"};

double share(double value, const Axis& axis) {
  const auto scaled = [&](double each) { return axis.is_logarithmic ? std::log(each) : each; };
  const double first = scaled(axis.ticks.front());
  return (scaled(std::clamp(value, axis.ticks.front(), axis.ticks.back())) - first) /
         (scaled(axis.ticks.back()) - first);
}
double x_of(double value, const Panel& panel) { return kLeft + kWidth * share(value, panel.x); }
double y_of(double value, const Panel& panel) {
  return kTop + kHeight * (1 - share(value, panel.y));
}

std::string label(double x, double y, const char* anchor, const std::string& text,
                  const char* more = "") {
  return cv::format(R"(<text x="%.0f" y="%.0f" text-anchor="%s"%s>%s</text>)"
                    "\n",
                    x, y, anchor, more, text.c_str());
}

std::string axes(const Panel& panel) {
  std::string svg = label(kLeft, kTop - 12, "start", panel.title, R"( font-weight="bold")");
  std::string grid;
  for (const double value : panel.x.ticks) {
    grid += cv::format("M%.0f %dv%d", x_of(value, panel), kTop, kHeight);
    svg += label(x_of(value, panel), kTop + kHeight + 16, "middle", cv::format("%g", value));
  }
  for (const double value : panel.y.ticks) {
    grid += cv::format("M%d %.0fh%d", kLeft, y_of(value, panel), kWidth);
    const bool hides_less = panel.y.is_logarithmic && value == panel.y.ticks.front();
    svg += label(kLeft - 6, y_of(value, panel) + 4, "end",
                 cv::format(hides_less ? "≤%g" : "%g", value));
  }
  return svg + R"(<path stroke="#ddd" d=")" + grid + "\"/>\n" +
         label(kLeft + kWidth / 2.0, kTop + kHeight + 34, "middle", panel.x.title) +
         label(-kTop - kHeight / 2.0, 16, "middle", panel.y.title, R"x( transform="rotate(-90)")x");
}

std::string drawn(const Panel& panel, size_t index) {
  const Curve& curve = panel.curves[index];
  const char* const colour = kColours[index % kColours.size()];
  const double legend_y = kTop + 8 + 18 * static_cast<double>(index);
  std::string path = cv::format("M%d %.0fh20", kLeft + kWidth + 8, legend_y);
  std::string dots;
  for (size_t i = 0; i < curve.points.size(); ++i) {
    const double x = x_of(curve.points[i].x, panel);
    const double y = y_of(curve.points[i].y, panel);
    path += cv::format("%c%.1f %.1f", i == 0 ? 'M' : 'L', x, y);
    dots += cv::format(R"(<circle cx="%.1f" cy="%.1f" r="2.5" fill="%s"/>)", x, y, colour);
    // Below and above in turn, since neighbours may be close.
    if (i < curve.labels.size())
      dots += label(x, y + (i % 2 == 0 ? 14 : -6), "middle", curve.labels[i]);
  }
  return cv::format(R"(<path fill="none" stroke="%s" stroke-width="1.5"%s d="%s"/>)", colour,
                    index < kColours.size() ? "" : R"( stroke-dasharray="4 3")", path.c_str()) +
         dots + label(kLeft + kWidth + 32, legend_y + 4, "start", curve.name);
}

}  // namespace

Axis Axis::logarithmic(std::string title, double least, double most) {
  Axis axis{std::move(title), {}, true};
  const int first = cvFloor(std::log10(least));
  const int last = std::max(cvCeil(std::log10(most)), first + 1);
  for (int power = first; power <= last; ++power) axis.ticks.push_back(std::pow(10, power));
  return axis;
}

Axis Axis::linear(std::string title, double least, double most) {
  const double span = most > least ? most - least : 1;
  double step = std::pow(10, std::floor(std::log10(span)));
  step /= span < 1.5 * step ? 5 : span < 3 * step ? 2 : 1;
  Axis axis{std::move(title), {}, false};
  // With room for a label beyond each extreme.
  for (int i = cvFloor(least / step - 0.3); i <= cvCeil(most / step + 0.3); ++i) {
    axis.ticks.push_back(i * step);
  }
  return axis;
}

Panel score_against_time(std::string title, std::string score, const std::vector<Standing>& all) {
  const auto [quickest, slowest] = std::ranges::minmax(all, {}, &Standing::milliseconds);
  const auto [lowest, highest] = std::ranges::minmax(all, {}, &Standing::score);
  Panel panel{std::move(title),
              {},
              Axis::logarithmic("milliseconds", quickest.milliseconds, slowest.milliseconds),
              Axis::linear(std::move(score), lowest.score, highest.score)};
  for (const Standing& each : all) {
    const size_t space = each.method.find(' ');
    const std::string family = each.method.substr(0, space);
    if (panel.curves.empty() || panel.curves.back().name != family) {
      panel.curves.push_back({family, {}});
    }
    panel.curves.back().points.emplace_back(each.milliseconds, each.score);
    panel.curves.back().labels.push_back(each.method.substr(space + 1));
  }
  return panel;
}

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
    svg += axes(panels[i]);
    for (size_t j = 0; j < panels[i].curves.size(); ++j) svg += drawn(panels[i], j);
    svg += "</g>\n";
  }
  return svg + "</svg>\n";
}

}  // namespace benchmark
