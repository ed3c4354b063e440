#include "som/density.h"

#include <bit>

#include "runtime/arguments.h"
#include "runtime/workspace.h"

namespace cellular {
namespace {

// One value in this many may be stray, such as the depth of a disparity near 0. It would leave the
// others no weight, so it is held to this power of 2 above them. No density is steeper than that.
constexpr int kValuesPerOutlier = 100;
constexpr int kOutlierExponents = 4;

float greatest_of(const MapSurvey& survey) {
  const auto greatest = std::bit_cast<float>(~survey.inverted_greatest);
  int samples = 0;
  for (const int32_t count : survey.exponents) samples += count + 1;
  if (samples < kValuesPerOutlier) return greatest;
  int exponent = UINT8_MAX;
  for (int outliers = samples / kValuesPerOutlier; survey.exponents[exponent] < outliers;
       --exponent)
    outliers -= survey.exponents[exponent] + 1;
  return min(greatest,
             std::bit_cast<float>(min(exponent + 1 + kOutlierExponents, UINT8_MAX) << 23));
}

}  // namespace

Plane<const uint16_t> weights_of(Workspace& workspace, std::string_view name,
                                 Plane<const float> map) {
  Executor& executor = workspace.executor();
  auto* const found = workspace.filled<MapSurvey>(1, UINT8_MAX);
  executor.launch(SurveyMap{map, found}, runs_of(map, SurveyMap::kRun));
  const MapSurvey survey = executor.download(found);
  if (survey.first_fault != UINT32_MAX) {
    const auto x = static_cast<int>(survey.first_fault % map.width);
    const auto y = static_cast<int>(survey.first_fault / map.width);
    const float value = executor.download(map.row(y) + x);
    reject(name, " is ", value < 0 ? text("negative (", value, ")") : "NaN", " at x = ", x,
           ", y = ", y, "; it must be 0 or more everywhere");
  }
  const float greatest = greatest_of(survey);
  const auto weights = workspace.plane<uint16_t>(map.width, map.height);
  executor.launch(ScaleMap{map, greatest > 0 ? greatest : 1, weights}, grid_of(map));
  return weights;
}

Plane<const uint16_t> with_contrast(Workspace& workspace, Plane<const uint16_t> weights,
                                    int greatest) {
  const auto raised = workspace.plane<uint16_t>(weights.width, weights.height);
  workspace.executor().launch(RaiseContrast{weights, static_cast<float>(greatest), raised},
                              grid_of(weights));
  return raised;
}

Density Density::of(Workspace& workspace, Plane<const uint16_t> weights) {
  const Plane<int64_t> mass = workspace.plane<int64_t>(weights.width + 1, weights.height + 1);
  workspace.executor().launch(SumAlongRows{weights, mass}, {weights.height});
  workspace.executor().launch(SumDownColumns{mass}, {mass.width});
  return {mass};
}

}  // namespace cellular
