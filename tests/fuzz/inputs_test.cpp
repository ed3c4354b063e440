// The inputs that the fuzzer starts from, and those with which it has found faults.
#include <gtest/gtest.h>

#include <filesystem>

#include "cellular/files.h"
#include "fuzz/targets.h"

namespace cellular::testing {
namespace {

TEST(FuzzInputs, AreAcceptedOrRefusedAsTheirNamesSay) {
  const std::filesystem::path inputs = SOURCE_FOLDER "/tests/fuzz/inputs";
  for (const auto& [name, accepts] : fuzz_targets()) {
    for (const auto& file : std::filesystem::directory_iterator(inputs / name)) {
      EXPECT_EQ(accepts(read_file(file.path(), 1 << 16)),
                file.path().filename().string().starts_with("good-"))
          << file.path();
    }
  }
}

}  // namespace
}  // namespace cellular::testing
