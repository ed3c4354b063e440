#include "stereo/stages.h"

#include "imaging/pyramid.h"
#include "stereo/features.h"

namespace cellular {
namespace {

constexpr int kViews = StereoFeatures::kViews;
constexpr int kColourLayers = kViews * StereoFeatures::kColourLayers;
static_assert(StereoViews::kMaxLevels <= TrackProbes::kMostLevels);
static_assert(side_at(kMaxImageSide, StereoViews::kMaxLevels - 1) <= MatchProbes::kWidest);

}  // namespace

StereoViews::StereoViews(Workspace& workspace, const Frame& left, const Frame& right,
                         StereoModel model, int coarsest, const RowAlignment& alignment)
    : workspace_(workspace) {
  const bool is_robust = model == StereoModel::robust;
  // Until full size is reached the texture's lower half is free, and holds level 1's colours.
  const int half = side_at(left.height, 1);
  const Plane<uint8_t> texture = workspace.plane<uint8_t>(
      left.width, 2 * half, is_robust ? kViews * StereoFeatures::kTextureLayers : kColourLayers);
  Plane<uint8_t> lower_half = texture;
  lower_half.data = texture.row(half);
  // Until the search starts, these are scratch.
  static_assert(StereoFeatures::kColourLayers <= 2 * kViews);
  const Plane<uint8_t> caps = workspace.plane<uint8_t>(left.width, left.height, 2 * kViews);
  int probed = 0;
  while (is_robust && side_at(left.width, probed) > MatchProbes::kWidest) ++probed;
  if (probed > 0) probed = max(probed, DriftCorrector::kLeastProbedLevel);
  for (int level = 0; level <= max(coarsest, probed); ++level) {
    const int width = side_at(left.width, level);
    const int height = side_at(left.height, level);
    levels_[level] = {level == 1 ? lower_half.corner(width, height)
                                 : workspace.plane<uint8_t>(width, height, kColourLayers),
                      texture.corner(width, height), caps.corner(width, height)};
    if (level == 0) {
      alignment.rectifier.import(left, 0, levels_[0].colour_of(0), caps);
      alignment.rectifier.import(right, 1, levels_[0].colour_of(1), caps);
      alignment.rectifier.draw(levels_[0].colour_of(0), alignment.rectified);
    } else {
      workspace.executor().launch(
          HalveBox{{levels_[level - 1].colour, levels_[level].colour, StereoFeatures::kMargin}},
          {width, height, kColourLayers});
    }
  }
  if (!is_robust) return;
  const Probe* const probes = match_exposures(probed, coarsest);
  if (alignment.drift != nullptr)
    alignment.drift->correct(std::span(levels_).first(probed + 1), probes, caps);
}

const Probe* StereoViews::match_exposures(int probed, int coarsest) {
  Executor& executor = workspace_.executor();
  auto* const probes = workspace_.array<Probe>(Probe::kAcross * Probe::kDown);
  auto* const curves = workspace_.array<ToneCurve>(3 * kViews);
  executor.launch(MatchProbes{levels_[probed], probes}, {Probe::kAcross, Probe::kDown});
  executor.launch(FitToneCurves{levels_[probed], probes, curves}, {3});
  for (int level = 0; level <= coarsest; ++level) {
    const Plane<uint8_t>& colour = levels_[level].colour;
    executor.launch(ApplyToneCurves{levels_[level], curves}, grid_of(colour, kViews));
  }
  return probes;
}

}  // namespace cellular
