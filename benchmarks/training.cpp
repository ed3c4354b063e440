// The time and memory that training a stack filter takes, with each solver.
#include <iostream>

#include "scenes.h"

namespace benchmark {
namespace {

using cellular::StackSolver, cellular::StackSymmetry;

struct Case {
  const char* window;
  const char* noise;
  const char* gate;  ///< Null to have it chosen.
  StackSymmetry symmetry;
  StackSolver solver = StackSolver::exact;
};

// `extremes` and no symmetry make the hardest problems for both solvers.
const Case kCases[] = {
    {"3x3", "impulse:0.1", nullptr, StackSymmetry::automatic},
    {"diamond13", "impulse:0.1", nullptr, StackSymmetry::automatic},
    {"diamond13", "impulse:0.1", nullptr, StackSymmetry::automatic, StackSolver::iterative},
    {"round21", "impulse:0.1", nullptr, StackSymmetry::automatic},
    {"round21", "impulse:0.1", nullptr, StackSymmetry::automatic, StackSolver::iterative},
    {"round21", "salt-pepper:0.1", "extremes", StackSymmetry::none},
    {"round21", "salt-pepper:0.1", "extremes", StackSymmetry::none, StackSolver::iterative},
    {"5x5", "impulse:0.1", nullptr, StackSymmetry::automatic},
    {"5x5", "impulse:0.1", "none", StackSymmetry::none},
    {"5x5", "impulse:0.1", "20", StackSymmetry::none},
    {"5x5", "gaussian:15", "none", StackSymmetry::none},
    {"5x5", "salt-pepper:0.1", "extremes", StackSymmetry::automatic},
    {"5x5", "salt-pepper:0.1", "extremes", StackSymmetry::none},
};

Table::Row measured(const Case& each, const Images& images, const Settings& settings) {
  cellular::StackTrainingOptions options{.symmetry = each.symmetry, .solver = each.solver};
  if (each.gate != nullptr) options.gate = cellular::StackGate::named(each.gate);
  reset_peak_bytes();
  std::map<std::string, std::string> record;
  const double milliseconds = time_once(
      [&] {
        const auto filter = trained_on(images, each.noise, each.window, options, settings);
        record.insert(filter.record().begin(), filter.record().end());
      },
      settings);
  return {each.window,
          each.noise,
          each.gate != nullptr ? each.gate : "auto",
          std::string(name_of(each.symmetry)),
          record["solver"],
          record["stage1.iterations"],
          record["stage1.gap"],
          fixed(milliseconds / 1000, 1),
          fixed(peak_bytes() / 1e6, 0)};
}

}  // namespace

void run_training(const Settings& settings) {
  const Images images = read_gray_images(settings.data / "denoise" / "bsd68");
  Table table("Training one stage", {"Window", "Noise", "Gate", "Symmetry", "Solver", "Iterations",
                                     "Gap", "Time, s", "Memory, MB"});
  for (const Case& each : kCases) {
    if (settings.window.empty() || settings.window == each.window)
      table.add(measured(each, images, settings));
  }
  std::cout << table;
}

}  // namespace benchmark
