#include "harness.h"

#include <malloc.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <iostream>
#include <limits>

#include "scores.h"

namespace benchmark {
namespace {

double milliseconds_on(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

Method without_result(const Call& call) {
  return {"", [&call] { return call(), cv::Mat(); }};
}

}  // namespace

std::string method_name(cellular::Preset preset) {
  return "cellmat " + std::string(cellular::name_of(preset));
}

std::vector<Lap> race(const std::vector<Method>& methods, const Settings& settings) {
  const clockid_t clock = settings.cpu_time ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC;
  std::vector<Lap> laps(methods.size(), {{}, std::numeric_limits<double>::infinity()});
  for (int repeat = 0; repeat < settings.repeats; ++repeat) {
    for (size_t i = 0; i < methods.size(); ++i) {
      const double start = milliseconds_on(clock);
      laps[i].result = methods[i].run();
      laps[i].milliseconds = std::min(laps[i].milliseconds, milliseconds_on(clock) - start);
    }
  }
  return laps;
}

double time_once(const Call& work, const Settings& settings) {
  return race({without_result(work)}, settings.once()).front().milliseconds;
}

Table::Row overheads(const std::string& work, const std::vector<Call>& calls, Settings settings) {
  settings.repeats *= 5;  // The differences are smaller than the noise of a few runs.
  std::vector<Method> methods(calls.size());
  std::ranges::transform(calls, methods.begin(), without_result);
  const std::vector<Lap> laps = race(methods, settings);
  Table::Row row{work, fixed(laps[0].milliseconds)};
  for (size_t i = 1; i < laps.size(); ++i)
    row.push_back(fixed(laps[i].milliseconds / laps[0].milliseconds));
  return row;
}

double Tally::mean(const std::string& score) const { return benchmark::mean(scores.at(score)); }

void Standings::run(const std::vector<Method>& methods, const std::string& scene,
                    const std::string& set, const std::function<Scores(const cv::Mat&)>& score) {
  const std::vector<Lap> laps = race(methods, settings_);
  for (size_t i = 0; i < methods.size(); ++i) {
    const Scores scores = score(laps[i].result);
    for (std::vector<Tally>* tallies : {&scenes_[scene], &sets_[set]}) {
      if (tallies->size() == i) tallies->push_back({methods[i].name, {}});
      for (const auto& [name, value] : scores) tallies->at(i).scores[name].push_back(value);
      tallies->at(i).milliseconds += laps[i].milliseconds;
    }
  }
}

void Standings::print(const std::string& title, Table::Row headings, const Cells& cells) const {
  headings.insert(headings.begin(), {"Scenes", "Method"});
  const auto print_table = [&](Table table, const auto& groups) {
    for (const auto& [group, tallies] : groups) {
      for (const Tally& tally : tallies) {
        Table::Row row = cells(tally, tallies);
        row.insert(row.begin(), {group, tally.method});
        table.add(row);
      }
    }
    std::cout << table;
  };
  if (settings_.per_scene) print_table({title + ", by scene", headings}, scenes_);
  print_table({title, headings}, sets_);
}

double bytes_in_use() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

double peak_bytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024;
}

void reset_peak_bytes() {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";
}

}  // namespace benchmark
