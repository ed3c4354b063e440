// repeat WORKLOAD WIDTH HEIGHT STEPS: the work whose instructions scripts/count-instructions
// counts.
#include <algorithm>
#include <cstdio>

#include "cuda/workloads.h"
#include "runtime/host_executor.h"

int main(int argc, char** argv) try {
  using namespace cellular;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const std::vector<testing::Scenario> all = testing::workloads();
  const auto chosen = std::find_if(all.begin(), all.end(),
                                   [&](const auto& each) { return each.name == arguments.at(0); });
  if (chosen == all.end()) throw std::invalid_argument("there is no workload " + arguments[0]);
  testing::Rig rig(std::make_shared<HostExecutor>(Execution{.threads = 1}));
  const auto step = chosen->prepare(rig, {std::stoi(arguments.at(1)), std::stoi(arguments.at(2))});
  for (int i = 0; i < std::stoi(arguments.at(3)); ++i) step();
  std::printf("%s\n", std::string(cpu_device().simd).c_str());
} catch (const std::exception& error) {
  std::fprintf(stderr, "repeat: %s\n", error.what());
  return 1;
}
