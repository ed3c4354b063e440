// Measures noise by brightness and by frequency, from patches of a picture or of its change.
//
// Detail only adds to a patch's power. So among the patches of one brightness, those that are plain
// have the least, and since they hold nothing but noise, they all have about the same: the floor.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "denoise/patches.h"
#include "runtime/workspace.h"

namespace cellular {

/// Of one component.
struct Noise {
  NoiseCurve curve;
  Spectrum spectrum{{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}};
  float variance = 0;  ///< The mean over the picture. With 0, there is no noise.

  Noise times(float gain) const;
};

using Patch = std::array<float, DescribePatches::kLayers>;
using PatchList = std::vector<Patch>;

/// Runs `jobs` on one lattice of about `most` patches. `level` is 1/255 of the range. It waits
/// for the executor.
std::vector<PatchList> describe_patches(Workspace& workspace, std::span<const DescribePatches> jobs,
                                        int most, float level);

/// Whether nearly all that is not flat has stayed just as it was.
bool is_repeat(const PatchList& changes);

/// What some patches are of, which says how far their floor can be believed.
enum class Evidence {
  still,     ///< A picture, with nothing else to go by.
  frame,     ///< The same beside its change. It counts only if much of it is plain.
  change,    ///< The change since the last frame, in which detail mostly cancels.
  training,  ///< Many changes, or differences from a clean picture.
};

/// `leader` has the same patches of the brightness.
Noise noise_in(const PatchList& patches, const PatchList& leader, Evidence evidence, float level);

/// The floor of the patches as a multiple of a noise whose shape is known.
float floor_over(const Noise& known, const PatchList& patches, const PatchList& leader);

/// Compression leaves the plainest patches no colour noise at all, and the others large blotches.
/// So where the brightness has flattened noise, this gives a colour at least the usual blotches.
Noise with_blotches(const Noise& colour, const Noise& brightness, const PatchList& leader,
                    bool is_subsampled);

/// On video, what to use after `before`. It moves slowly unless the noise has clearly changed.
Noise steadied(const Noise& before, Noise measured);

}  // namespace cellular
