#include "stereo/confidence.h"

#include "stereo/stages.h"

namespace cellular {
namespace {

// For the robust model and then the published one, each with the cross-check and then without.
constexpr Regression kRegressions[] = {
#include "stereo/confidence_weights.inc"
};

}  // namespace

Plane<const uint8_t> estimate_confidence(Workspace& workspace, const FoundDisparities& found,
                                         Plane<uint8_t> scratch) {
  const Regression& regression =
      kRegressions[(found.to_sixteenths > 0 ? 2 : 0) + (found.agreement ? 0 : 1)];
  workspace.executor().launch(FindErrorCues{found, scratch}, grid_of(scratch));
  weigh_cues(workspace, regression, scratch);
  return scratch;
}

}  // namespace cellular
