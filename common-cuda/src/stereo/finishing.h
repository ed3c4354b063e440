// What follows the search, outside its energy.
#pragma once

#include "stereo/delivery.h"
#include "stereo/disparity_search.h"

namespace cellular {

/// Cross-checks the labels if there are 2 `views`. For the robust model it then fills occlusions,
/// takes medians, and finds the fractions. Points `found` at the result. `history` may be null.
void finish(Workspace& workspace, const StereoOptions& options, const StereoFeatures& features,
            LabelPlanes planes, int views, const StereoHistory* history, FoundDisparities& found);

}  // namespace cellular
