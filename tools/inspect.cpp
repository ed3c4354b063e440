#include <algorithm>
#include <iostream>
#include <memory>

#include "options.h"

namespace cellmat {
namespace {

// A sample is x and any other place a dot. The pixel itself is X, or o if it is not a sample.
void draw(const cellular::StackWindow& window) {
  const cellular::StackSample reach = reach_of(window);
  for (int dy = -reach.dy; dy <= reach.dy; ++dy) {
    std::cout << ' ';
    for (int dx = -reach.dx; dx <= reach.dx; ++dx) {
      const auto taken =
          std::count(window.samples.begin(), window.samples.end(), cellular::StackSample{dx, dy});
      std::cout << ' ' << (dx == 0 && dy == 0 ? "oX" : ".x")[taken];
    }
    std::cout << '\n';
  }
}

void inspect(const cellular::StackFilter& filter) {
  std::cout << "stages: " << filter.stages() << '\n';
  for (int stage = 0; stage < filter.stages(); ++stage) {
    const cellular::StackWindow& window = filter.window(stage);
    std::cout << "stage" << stage + 1 << ".window: " << name_of(window) << '\n';
    draw(window);
    std::cout << "stage" << stage + 1 << ".gate: " << name_of(filter.gate(stage)) << '\n';
  }
  for (const auto& [key, value] : filter.record()) {
    std::cout << printable(key) << ": " << printable(value) << '\n';
  }
}

}  // namespace

void add_inspect(CLI::App& program) {
  const auto filter = std::make_shared<std::string>();
  CLI::App& command =
      *program.add_subcommand("inspect", "Check a stack filter, and show how it was made");
  command.add_option("FILE", *filter, "A filter file, or a built-in filter's name")->required();
  command.callback([filter] { inspect(find_filter(*filter)); });
}

}  // namespace cellmat
