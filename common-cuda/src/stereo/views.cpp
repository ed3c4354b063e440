#include "stereo/views.h"

#include "imaging/pyramid.h"
#include "imaging/shared_depth.h"
#include "stereo/exposure.h"

namespace cellular {
namespace {

constexpr int kViews = StereoFeatures::kViews;
constexpr int kColourLayers = kViews * StereoFeatures::kColourLayers;
// A histogram takes at most about this many samples.
constexpr int kToneSamples = 16'384;

}  // namespace

StereoViews::StereoViews(Workspace& workspace, const Frame& left, const Frame& right,
                         StereoModel model, int coarsest)
    : workspace_(workspace) {
  const bool is_robust = model == StereoModel::robust;
  // Until full size is reached the texture's lower half is free, and holds level 1's colours.
  const int half = side_at(left.height, 1);
  const Plane<uint8_t> texture = workspace.plane<uint8_t>(
      left.width, 2 * half, is_robust ? kViews * StereoFeatures::kTextureLayers : kColourLayers);
  Plane<uint8_t> lower_half = texture;
  lower_half.data = texture.row(half);
  const Plane<uint8_t> caps = workspace.plane<uint8_t>(left.width, left.height, 2 * kViews);
  for (int level = 0; level <= coarsest; ++level) {
    const int width = side_at(left.width, level);
    const int height = side_at(left.height, level);
    levels_[level] = {level == 1 ? lower_half.corner(width, height)
                                 : workspace.plane<uint8_t>(width, height, kColourLayers),
                      texture.corner(width, height), caps.corner(width, height)};
    if (level == 0) {
      import(left, right);
      if (is_robust) match_exposures();
    } else {
      workspace.executor().launch(
          HalveBox{levels_[level - 1].colour, levels_[level].colour, StereoFeatures::kMargin},
          {width, height, kColourLayers});
    }
  }
}

void StereoViews::import(const Frame& left, const Frame& right) {
  Executor& executor = workspace_.executor();
  SharedDepth depth(executor, workspace_.array<DepthTally>(1));
  const std::array frames{depth.add(left), depth.add(right)};
  for (int view = 0; view < kViews; ++view) {
    executor.launch(ImportView{frames[view], levels_[0].colour_of(view)},
                    {left.width, left.height});
  }
}

void StereoViews::match_exposures() {
  const StereoFeatures& features = levels_[0];
  const Grid grid{features.colour.width, features.colour.height, kViews};
  int step = 1;
  while (ceil_div(grid.width, step) * ceil_div(grid.height, step) > kToneSamples) step += 2;
  auto* const curves = workspace_.array<ToneCurve>(3 * kViews);
  workspace_.executor().launch(FitToneCurves{features, step, curves}, {3});
  workspace_.executor().launch(ApplyToneCurves{features, curves}, grid);
}

}  // namespace cellular
