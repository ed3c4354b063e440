// Prints a digest of each scenario's results, for scripts/test-portability to compare between
// compilers and processors. A scenario has one line, unless the lane layers differ.
#include <cinttypes>
#include <cstdio>
#include <set>

#include "runtime/host_executor.h"
#include "support/scenario.h"

namespace cellular::testing {
namespace {

// FNV-1a.
uint64_t digest_of(const Scenario& scenario, Simd simd) {
  uint64_t hash = 0xCBF29CE484222325;
  for (const Size size : {Size{1, 1}, Size{2, 37}, Size{65, 3}, Size{133, 75}}) {
    Rig rig(std::make_shared<HostExecutor>(Execution{.threads = 1}, simd));
    for (const uint8_t byte : scenario.results(rig, size)) hash = (hash ^ byte) * 0x100000001B3;
  }
  return hash;
}

}  // namespace
}  // namespace cellular::testing

int main() try {
  for (const auto& scenario : cellular::testing::scenarios()) {
    std::set<uint64_t> digests;
    for (const auto simd : cellular::supported_simd()) {
      digests.insert(cellular::testing::digest_of(scenario, simd));
    }
    for (const uint64_t digest : digests) {
      std::printf("%s %016" PRIx64 "\n", scenario.name.c_str(), digest);
    }
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "digests: %s\n", error.what());
  return 1;
}
