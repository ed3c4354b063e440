// The two phases of SPASM in either model: an on-line SOM places seeds by the weights, and a batch
// SOM gives each pixel a winner, or kNoLabel. A winner's pixels need not be connected.
#pragma once

#include "runtime/workspace.h"
#include "superpixels/job.h"

namespace cellular {

Plane<int16_t> cluster_robustly(Workspace& workspace, const SpasmJob& job, const Samples& samples);

/// `weights` has the frame's size. If it is null, they are taken from the frame's gradient.
Plane<int16_t> cluster_as_published(Workspace& workspace, const SpasmJob& job,
                                    Plane<const uint16_t> weights);

}  // namespace cellular
