// Runs the kernels of blocks.h. Every plane that is returned lies in the workspace.
#pragma once

#include "cellular/denoiser.h"
#include "denoise/blocks.h"
#include "runtime/workspace.h"

namespace cellular {

Plane<float> phases_of(Workspace& workspace, const Plane<const float>& picture);
void join(Executor& executor, const Plane<const float>& phases, const Plane<float>& picture);
Plane<float> cell_means(Workspace& workspace, const Plane<const float>& phases);

/// `from`, less the noise that some grids find in the values of `pass`. Its `sums`, `weights` and
/// `grid` are set here.
Plane<float> without_noise(Workspace& workspace, const Plane<const float>& from, ShrinkBlocks pass,
                           int grids);

/// The spatial filter, from phases to phases. `variance` is in cells.
Plane<float> smoothed(Workspace& workspace, const Plane<const float>& phases,
                      const Plane<const float>& variance, const Spectrum& spectrum,
                      const DenoiserEffort& effort);

}  // namespace cellular
