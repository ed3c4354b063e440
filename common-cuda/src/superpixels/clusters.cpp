#include "runtime/descriptor.h"
#include "som/trainer.h"
#include "superpixels/spasm.h"

namespace cellular {
namespace {

// Seeds beyond the count, as a share of it, let merging choose. A map gets few, because on a plain
// image they may all be taken from one side of it.
constexpr float kSpareSeeds = 0.1F;
constexpr float kSpareSeedsWithAMap = 0.02F;
// With the rounding of the grid, the seeds' labels still fit 15 bits.
constexpr int kMostSeeds = 32000;
// In a round of the on-line SOM. More make it steadier, at the same cost as more rounds.
constexpr int kDrawsPerSeed = 2;
// Of the cells that draw. Each spreads its draws evenly, so larger ones add less noise.
constexpr int kSeedsPerCell = 8;
// The sigmas that a superpixel's radius counts as: for the seeds, whose colour is one pixel's, and
// in the later rounds.
constexpr float kSeedSpaceWeight = 0.5F;
constexpr float kClusterSpaceWeight = 1;

int seeds_wanted(const SpasmJob& job) {
  const float spare = job.map ? kSpareSeedsWithAMap : kSpareSeeds;
  return min(job.count + static_cast<int>(spare * static_cast<float>(job.count)), kMostSeeds);
}

SomSchedule online_schedule(const SpasmJob& job) {
  SomSchedule schedule = job.options.effort.online;
  schedule.rounds = online_rounds_made(job.options, static_cast<bool>(job.map));
  return schedule;
}

}  // namespace

Plane<int16_t> cluster_robustly(Workspace& workspace, const SpasmJob& job, const Samples& samples) {
  Executor& executor = workspace.executor();
  const Grid grid = grid_of(samples.colour);
  const MatrixOptions& matrix = job.options.matrix;
  const Density density = Density::of(workspace, samples.weights);
  const Network network =
      Network::grid(workspace, matrix.topology, seeds_wanted(job), grid.width, grid.height);
  const int seeds = network.count();
  const auto pixels = SpiralCells::make(matrix.topology, grid.width, grid.height, kPointBits,
                                        seeds / kSeedsPerCell);
  Trainer trainer(workspace, network, matrix, pixels.extent(), job.options.seed);
  executor.launch(LayOutNetwork{density, network, kPointBits}, grid_of(network.lattice));
  if (const SomSchedule schedule = online_schedule(job); schedule.rounds > 0) {
    trainer.train_online(pixel_source(workspace, pixels, samples.weights), kDrawsPerSeed * seeds,
                         schedule);
  }

  auto* const centres = workspace.array<Centre>(seeds);
  auto* const tallies = workspace.array<PixelTally>(seeds);
  const auto winners = workspace.plane<int16_t>(grid);
  const CentrePrior prior = job.prior(kClusterSpaceWeight);
  executor.launch(
      ProjectSeeds{samples, density, job.prior(kSeedSpaceWeight), network.neurons, centres},
      {seeds});
  for (int round = 0; round < job.options.effort.batch.rounds; ++round) {
    if (round > 0) {
      executor.launch(TallyWinners{samples, winners, seeds, tallies}, {});
      executor.launch(FitCentres{tallies, density, prior, network.neurons, centres}, {seeds});
    }
    executor.launch(AssignPixels{samples.colour, trainer.refresh(), centres, prior, winners},
                    {grid.width, ceil_div(grid.height, AssignPixels::kRows)});
  }
  return winners;
}

}  // namespace cellular
