#include "imaging/confidence.h"

#include <array>

#include "imaging/pyramid.h"
#include "runtime/workspace.h"

namespace cellular {

void weigh_cues(Workspace& workspace, const Regression& regression, Plane<uint8_t> planes) {
  Executor& executor = workspace.executor();
  std::array<Plane<uint8_t>, Regression::kLevels> cues{planes.layer(1)};
  for (int level = 1; level < Regression::kLevels; ++level) {
    const Grid grid{side_at(planes.width, level), side_at(planes.height, level), Regression::kCues};
    cues[level] = workspace.plane<uint8_t>(grid);
    executor.launch(HalveSmooth{{cues[level - 1], cues[level], Regression::kMargin}}, grid);
  }

  Plane<float> sum{};
  const auto odds_at = [&](int level) {
    return ErrorOdds{cues[level], regression.weights[level], sum, regression.bias};
  };
  for (int level = Regression::kLevels - 1; level > 0; --level) {
    const Plane<float> larger = workspace.plane<float>(grid_of(cues[level]));
    executor.launch(SumErrorOdds{odds_at(level), larger}, grid_of(larger));
    sum = larger;
  }
  executor.launch(WeighConfidence{odds_at(0), planes}, grid_of(planes));
}

}  // namespace cellular
