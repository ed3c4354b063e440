#include "stereo/confidence.h"

#include "imaging/pyramid.h"
#include "stereo/stages.h"

namespace cellular {
namespace {

struct Regression {
  float bias;
  Array<float, ErrorCues::kCount> weights[ErrorCues::kLevels];
};

// For the robust model and then the published one, each with the cross-check and then without.
constexpr Regression kRegressions[] = {
#include "stereo/confidence_weights.inc"
};

}  // namespace

Plane<const uint8_t> estimate_confidence(Workspace& workspace, const FoundDisparities& found,
                                         Plane<uint8_t> scratch) {
  Executor& executor = workspace.executor();
  const Regression& regression =
      kRegressions[(found.to_sixteenths > 0 ? 2 : 0) + (found.agreement ? 0 : 1)];
  std::array<Plane<uint8_t>, ErrorCues::kLevels> cues{scratch.layer(1)};
  executor.launch(FindErrorCues{found, cues[0]}, grid_of(scratch));
  for (int level = 1; level < ErrorCues::kLevels; ++level) {
    const Grid grid{side_at(scratch.width, level), side_at(scratch.height, level),
                    ErrorCues::kCount};
    cues[level] = workspace.plane<uint8_t>(grid);
    executor.launch(HalveSmooth{{cues[level - 1], cues[level], ErrorCues::kMargin}}, grid);
  }

  Plane<float> sum{};
  const auto odds_at = [&](int level) {
    return ErrorOdds{cues[level], regression.weights[level], sum, regression.bias};
  };
  for (int level = ErrorCues::kLevels - 1; level > 0; --level) {
    const Plane<float> larger = workspace.plane<float>(grid_of(cues[level]));
    executor.launch(SumErrorOdds{odds_at(level), larger}, grid_of(larger));
    sum = larger;
  }
  executor.launch(WeighConfidence{odds_at(0), found.disparity, scratch}, grid_of(scratch));
  return scratch;
}

}  // namespace cellular
