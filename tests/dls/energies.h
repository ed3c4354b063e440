// Energies whose data costs are tables or formulas, so that a test can evaluate them on its own.
#pragma once

#include "dls/labelling.h"

namespace cellular {

struct TabulatedEnergy {
  using LabelType = int16_t;
  Plane<const uint8_t> costs;  ///< A layer for each label, from the lowest.
  Plane<const uint8_t> caps;
  int lowest;
  int slope;
};

/// A pixel's data cost is the distance of its label from its target. An edge costs `weight` times
/// the distance of its labels, up to `cap`.
struct TargetedEnergy {
  using LabelType = Label;
  Plane<const Label> targets;
  int weight;
  int cap;
};

}  // namespace cellular
