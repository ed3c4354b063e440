#include "denoise/block_filter.h"

#include "denoise/history.h"

namespace cellular {
namespace {

// The first pass is nearly a threshold, and the second a Wiener filter on the pilot's powers.
constexpr Shrinkage kFirstPass{.own = 0.09F,
                               .near = 0.025F,
                               .whole = 0.018F,
                               .bias = 0.065F,
                               .linear = 0.012F,
                               .tilt = 0.022F};
constexpr Shrinkage kRefiningPass{.near = 0.049F, .linear = 3.2F, .tilt = 0.02F};
constexpr float kNoiseInMeans = 1.3F;  // Over what the spectrum says.

Plane<float> new_phases(Workspace& workspace, Grid cells) {
  return workspace
      .plane<float>(round_up(cells.width + 1, kLanes) + 1, (cells.height + 1) * kBlockArea)
      .corner(cells.width, cells.height * kBlockArea);
}

// A block keeps its mean, so the cells' means are filtered as a picture of their own.
Plane<float> noise_in_means(Workspace& workspace, const Plane<const float>& phases,
                            const Plane<const float>& variance, const Spectrum& spectrum,
                            int grids) {
  const Plane<float> means = cell_means(workspace, phases);
  const Plane<float> coarse = phases_of(workspace, means);
  ShrinkBlocks pass{.values = coarse,
                    .variance = cell_means(workspace, phases_of(workspace, variance)),
                    .rule = kFirstPass};
  for (float& band : pass.spectrum.at) band = spectrum[0] * kNoiseInMeans / kBlockArea;
  const auto noise = workspace.plane<float>(grid_of(means));
  join(workspace.executor(), without_noise(workspace, coarse, pass, grids), noise);
  workspace.executor().launch(Subtract{means, noise}, grid_of(noise));
  return noise;
}

}  // namespace

Plane<float> phases_of(Workspace& workspace, const Plane<const float>& picture) {
  const Grid cells{cells_along(picture.width), cells_along(picture.height)};
  const Plane<float> phases = new_phases(workspace, cells);
  workspace.executor().launch(SplitPhases{picture, phases},
                              {2 * (cells.width + 1), (cells.height + 1) * kBlockSide});
  return phases;
}

void join(Executor& executor, const Plane<const float>& phases, const Plane<float>& picture) {
  executor.launch(JoinPhases{phases, picture}, runs_of(picture, kBlockSide / 2));
}

Plane<float> cell_means(Workspace& workspace, const Plane<const float>& phases) {
  const auto means = workspace.plane<float>(phases.width, phases.height / kBlockArea);
  workspace.executor().launch(AverageCells{phases, means}, grid_of(means));
  return means;
}

Plane<float> without_noise(Workspace& workspace, const Plane<const float>& from, ShrinkBlocks pass,
                           int grids) {
  const Grid cells = grid_of(pass.variance);
  pass.sums = new_phases(workspace, cells);
  pass.weights = workspace.plane<float>(cells.width, cells.height, grids);
  for (pass.grid = 0; pass.grid < grids; ++pass.grid) workspace.executor().launch(pass, cells);
  workspace.executor().launch(RemoveNoise{from, pass.weights, pass.sums, grids},
                              {cells.width + 1, (cells.height + 1) * kBlockSide});
  return pass.sums;
}

Plane<float> smoothed(Workspace& workspace, const Plane<const float>& phases,
                      const Plane<const float>& variance, const Spectrum& spectrum,
                      const DenoiserEffort& effort) {
  ShrinkBlocks pass{
      .values = phases, .variance = variance, .rule = kFirstPass, .spectrum = spectrum};
  pass.offset = noise_in_means(workspace, phases, variance, spectrum, effort.spatial_grids);
  const Plane<float> first = without_noise(workspace, phases, pass, effort.spatial_grids);
  if (effort.refining_grids == 0) return first;
  pass.pilot = first;
  pass.rule = kRefiningPass;
  return without_noise(workspace, phases, pass, effort.refining_grids);
}

}  // namespace cellular
