// Holds the lane operations of the fastest layer against their definitions. It links none of the
// product's kernels, so it is quick to compile for another processor.
#include <cstdio>

#include "runtime/host_executor.h"
#include "runtime/lane_conformance.h"

int main() try {
  cellular::HostExecutor executor({.threads = 1});
  const std::set<std::string> faults = cellular::testing::nonconforming_lane_operations(executor);
  for (const std::string& fault : faults) std::printf("wrong: %s\n", fault.c_str());
  std::printf("%s has %zu wrong lane operations.\n", std::string(name_of(executor.simd())).c_str(),
              faults.size());
  return faults.empty() ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "lanes: %s\n", error.what());
  return 1;
}
