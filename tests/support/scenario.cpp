#include "support/scenario.h"

namespace cellular::testing {

std::vector<uint8_t> Scenario::results(Rig& rig, Size size, int steps) const {
  const Step step = prepare(rig, size);
  for (int i = 0; i < steps; ++i) step();
  return rig.results();
}

std::vector<Scenario>& scenarios() {
  static std::vector<Scenario> all;
  return all;
}

bool add_scenarios(const std::vector<Scenario>& more) {
  scenarios().insert(scenarios().end(), more.begin(), more.end());
  return true;
}

}  // namespace cellular::testing
