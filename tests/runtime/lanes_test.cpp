#include <gmock/gmock.h>

#include "runtime/lane_conformance.h"
#include "support/executors.h"

namespace cellular::testing {
namespace {

TEST(Lanes, EveryOperationMeetsItsDefinitionOnEveryLayer) {
  for (const auto& [name, executor] : every_lane_layer()) {
    EXPECT_THAT(nonconforming_lane_operations(*executor), ::testing::IsEmpty()) << name;
  }
}

}  // namespace
}  // namespace cellular::testing
