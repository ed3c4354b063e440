// libFuzzer's way in. FUZZ_TARGET names the target.
#include <cstdint>
#include <cstdlib>

#include "fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const name = std::getenv("FUZZ_TARGET");
  static const auto target = cellular::testing::fuzz_targets().at(name != nullptr ? name : "");
  target({reinterpret_cast<const char*>(data), size});
  return 0;
}
