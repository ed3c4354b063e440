// Tours of TSPLIB's instances, against their optima. OpenCV has no peer.
#include <algorithm>
#include <climits>
#include <iostream>

#include "cellular/files.h"
#include "files/text_lines.h"
#include "files/tour_files.h"
#include "harness.h"
#include "scores.h"

namespace benchmark {
namespace {

// The thesis's means are over the instances from this size up.
constexpr size_t kLargeInstance = 1000;

struct Known {
  cellmat::Instance instance;
  double optimum;
};

// From the smallest to the largest.
std::vector<Known> read_instances(const Path& folder) {
  const std::string optima = cellular::read_file(folder / "optima.tsv", INT_MAX);
  cellmat::TextLines lines(folder / "optima.tsv", optima);
  std::vector<Known> all;
  for (lines.next(); lines.next();) {
    const auto words = cellmat::words_of(lines.line());
    const std::optional<double> optimum = cellmat::number_in(words.back());
    if (!optimum) lines.fail("it must be a name and a length");
    const Path file = folder / (std::string(words.front()) + ".tsp");
    all.push_back({cellmat::parse_instance(file, cellular::read_file(file, INT_MAX)), *optimum});
  }
  std::ranges::stable_sort(all, {}, [](const Known& each) { return each.instance.cities.size(); });
  return all;
}

}  // namespace

void run_tour(const Settings& settings) {
  const std::vector<cellular::Preset> presets = settings.presets_and_reference();
  Table::Row headings{"Instance"};
  for (const cellular::Preset preset : presets)
    headings.insert(headings.end(), {std::string(name_of(preset)) + ", %", "s"});
  Table table("Tours, excess over the optimum", headings);
  std::vector<std::vector<double>> excesses(presets.size());
  std::vector<std::vector<double>> times(presets.size());
  for (const Known& known : read_instances(settings.data / "tsp")) {
    const cellmat::Instance& instance = known.instance;
    Table::Row row{instance.name};
    for (size_t i = 0; i < presets.size(); ++i) {
      cellular::TourSolver solver(
          {.metric = instance.metric, .effort = cellular::TourEffort::of(presets[i])},
          settings.execution());
      std::vector<int> order;
      const double seconds =
          time_once([&] { order = solver.solve(instance.cities); }, settings) / 1000;
      const double excess =
          100 * (tour_length(instance.cities, order, instance.metric) / known.optimum - 1);
      row.insert(row.end(), {fixed(excess), fixed(seconds)});
      if (instance.cities.size() < kLargeInstance) continue;
      excesses[i].push_back(excess);
      times[i].push_back(seconds);
    }
    table.add(row);
  }
  Table::Row means{"Mean from 1,000 cities"};
  for (size_t i = 0; i < presets.size(); ++i)
    means.insert(means.end(), {fixed(mean(excesses[i])), fixed(mean(times[i]))});
  if (!excesses.front().empty()) table.add(means);
  std::cout << table;
}

}  // namespace benchmark
