#include "som/density.h"

#include "runtime/workspace.h"

namespace cellular {

Density Density::of(Workspace& workspace, Plane<const uint16_t> weights) {
  const Plane<int64_t> mass = workspace.plane<int64_t>(weights.width + 1, weights.height + 1);
  workspace.executor().launch(SumAlongRows{weights, mass}, {weights.height});
  workspace.executor().launch(SumDownColumns{mass}, {mass.width});
  return {mass};
}

}  // namespace cellular
