#include "checked/checked_executor.h"

#include "runtime/planted_faults.h"
#include "runtime/workspace.h"
#include "support/errors.h"
#include "support/executors.h"

namespace cellular::testing {
namespace {

using Kind = PlantedFault::Kind;

constexpr int kTeams = 9;
constexpr size_t kValues = kTeams * kLanes + 1;

std::vector<int32_t> run(Executor& executor, Kind kind) {
  Buffer buffer(executor);
  auto* const out = buffer.reserve<int32_t>(kValues);
  executor.fill(out, 0, kValues * sizeof(int32_t));
  executor.launch(PlantedFault{kind, out, kTeams}, {kTeams});
  std::vector<int32_t> values(kValues);
  executor.copy(values.data(), out, kValues);
  return values;
}

std::vector<int32_t> run_checked(Kind kind, uint32_t seed = 1) {
  CheckedExecutor executor(seed);
  return run(executor, kind);
}

void expect_fault(Kind kind, const std::string& fault) {
  EXPECT_THAT([&] { run_checked(kind); },
              fails_with<KernelFault>(fault + " in cellular::PlantedFault"));
}

TEST(CheckedExecutor, PassesASoundKernel) {
  EXPECT_EQ(run_checked(Kind::none), run(*host_executor(), Kind::none));
  EXPECT_EQ(run_checked(Kind::none), run_checked(Kind::none, 2));
}

TEST(CheckedExecutor, PoisonsScratch) {
  EXPECT_NE(run_checked(Kind::stale_scratch), run_checked(Kind::stale_scratch, 2));
}

TEST(CheckedExecutor, PoisonsNewMemory) {
  CheckedExecutor executor;
  Buffer buffer(executor);
  std::vector<uint64_t> values(2);
  executor.copy(values.data(), buffer.reserve<uint64_t>(2), 2);
  EXPECT_NE(values[0], values[1]);
}

TEST(CheckedExecutor, ShufflesTeams) {
  EXPECT_NE(run_checked(Kind::order_of_teams), run(*host_executor(), Kind::order_of_teams));
}

TEST(CheckedExecutor, ShufflesTheMembersOfAPhase) {
  EXPECT_NE(run_checked(Kind::order_of_members), run_checked(Kind::order_of_members, 2));
}

TEST(CheckedExecutor, CatchesLanesThatDoNotSync) {
  expect_fault(Kind::lane_reads_without_sync, "a race between lanes with no sync");
  expect_fault(Kind::lane_overwrites_without_sync, "a race between lanes with no sync");
}

TEST(CheckedExecutor, CatchesRacesWithinAndBetweenTeams) {
  expect_fault(Kind::members_race, "a race between members of one phase");
  expect_fault(Kind::teams_race, "a race between cells of one launch");
  expect_fault(Kind::write_between_phases, "a write between the phases of a team");
}

TEST(CheckedExecutor, CatchesBadAddresses) {
  expect_fault(Kind::out_of_bounds, "an access out of bounds");
  expect_fault(Kind::misaligned, "a misaligned access");
}

TEST(CheckedExecutor, CatchesAKernelThatUsesHostMemory) {
  CheckedExecutor executor;
  std::vector<int32_t> host(kValues);
  const PlantedFault kernel{Kind::none, host.data(), kTeams};
  EXPECT_THAT([&] { executor.launch(kernel, {kTeams}); }, fails_with<KernelFault>("host memory"));
}

TEST(CheckedExecutorDeathTest, KeepsItsMemoryFromTheHost) {
  CheckedExecutor executor;
  Buffer buffer(executor);
  volatile int32_t* const value = buffer.reserve<int32_t>(1);
  EXPECT_DEATH(static_cast<void>(*value), "");
}

}  // namespace
}  // namespace cellular::testing
