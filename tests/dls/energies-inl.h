#pragma once

#include "dls/energies.h"
#include "dls/labelling-inl.h"

namespace cellular::LANE_LAYER {

template <>
class Evaluator<TabulatedEnergy> {
 public:
  static constexpr bool kFitsBytes = true;

  LANE_FN Evaluator(const TabulatedEnergy& energy, int /*layer*/) : energy_(energy) {}

  LANE_FN int data(int x, int y, int label) const { return get(cost_at(x, y, label)); }
  LANE_FN int edge(int x, int y, int way, int a, int b) const {
    return min(energy_.slope * abs(a - b), get(energy_.caps.layer(way).row(y) + x));
  }
  LANE_FN void gather(int x, int y, const Candidates& candidates, int count, uint8_t* costs) const {
    for (int i = 0; i < count; ++i)
      store(costs + i * Volume::kLabelPitch, load(cost_at(x, y, get(&candidates.label[i]))));
  }

 private:
  LANE_FN const uint8_t* cost_at(int x, int y, int label) const {
    return energy_.costs.layer(label - energy_.lowest).row(y) + x;
  }

  const TabulatedEnergy& energy_;
};
CELLULAR_LABELLING_KERNELS(TabulatedEnergy);

template <>
class Evaluator<TargetedEnergy> {
 public:
  LANE_FN Evaluator(const TargetedEnergy& energy, int /*layer*/) : energy_(energy) {}

  LANE_FN int data(int x, int y, Label label) const {
    return distance(label, get(energy_.targets.row(y) + x));
  }
  LANE_FN int edge(int /*x*/, int /*y*/, int /*way*/, Label a, Label b) const {
    return energy_.weight * min(distance(a, b), energy_.cap);
  }

 private:
  const TargetedEnergy& energy_;
};
CELLULAR_LABELLING_KERNELS(TargetedEnergy);

}  // namespace cellular::LANE_LAYER
