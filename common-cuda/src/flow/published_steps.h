// The published model's kernels before and after its search. A layer of each launch is a direction.
#pragma once

#include "flow/published_energy.h"

namespace cellular {

/// Each pixel takes the label nearest to its flow. An item is a pixel.
struct LabelsFromField {
  using Shape = Items<10>;
  Plane<const float> field;
  Labelling<Label> problem;
};

/// Makes every label zero if `energy_at_rest` is, since nothing can then be better. An item is a
/// pixel.
struct StayAtRest {
  using Shape = Items<5>;
  const int64_t* energy_at_rest;
  Plane<Label> labels;
};

/// The field gets a margin of 1.
struct FieldFromLabels {
  using Shape = Strips<float>;
  Plane<const Label> labels;
  Plane<float> field;
};

/// Each pixel that failed the check takes the median of those around it that passed, weighted by
/// nearness in place and in colour. If there are none, it looks twice as far. An item is a pixel.
struct FillByMedian {
  static constexpr int kRadius = 9;

  using Shape = Items<500>;
  Plane<const Label> labels;
  Plane<const int32_t> failed;
  Plane<const uint8_t> rgb;
  Plane<float> field;
};

}  // namespace cellular
