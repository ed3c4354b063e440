// One call's inputs, and the sizes that follow from them.
#pragma once

#include "cellular/superpixels.h"
#include "imaging/frame.h"
#include "imaging/pyramid.h"
#include "superpixels/clusters.h"

namespace cellular {

struct SpasmJob {
  const Frame& frame;
  Plane<const uint16_t> map;  ///< The density map, at its own size, or null.
  const SuperpixelOptions& options;
  int count = static_cast<int>(min<int64_t>(options.num_superpixels, pixels_at(0)));
  int top = choose_top();  ///< The level that is clustered.

  bool is_published() const { return options.effort.model == SuperpixelModel::published; }

  int64_t pixels_at(int level) const {
    return int64_t{side_at(frame.width, level)} * side_at(frame.height, level);
  }

  int choose_top() const {
    // Clustering on fewer pixels than this saves no time that matters, and loses small objects.
    constexpr int kFewestPixels = 2048;
    if (is_published()) return 0;
    // A map can crowd seeds several times closer than the mean.
    const int spacing = options.effort.seed_spacing * (map ? 2 : 1);
    int level = 0;
    while (pixels_at(level + 1) >= max(count * spacing * spacing, kFewestPixels)) ++level;
    return level;
  }

  /// Between superpixels at the mean density, in pixels of the level that is clustered.
  float spacing() const {
    const float area = static_cast<float>(pixels_at(top)) / static_cast<float>(count);
    const auto thickness = static_cast<float>(side_at(min(frame.width, frame.height), top));
    return max(square_root(area), area / thickness);
  }

  Scale scale_at(int level) const {
    int bits = 0;
    while (max(frame.width, frame.height) << (bits + 1) <= INT16_MAX) ++bits;
    return {bits + level};
  }

  // Costs have few bits to spare, so a compactness above 1 lowers the colour's weight instead of
  // raising the others.
  float colour_pull() const { return 1 / max(options.compactness, 1); }
  float shape_pull() const { return min(options.compactness, 1); }

  /// `space_pull` is the sigmas that a superpixel's radius counts as, at a compactness of 1.
  CentrePrior prior(float space_pull) const {
    // The widest window, in spacings: on an even density, and what the most uneven one adds. Every
    // strip searches this far, and pixels that no window holds are left to merging.
    constexpr float kEvenReach = 1.5F;
    constexpr float kAdaptiveReach = 1.2F;
    const float reach = kEvenReach + kAdaptiveReach * (map ? 1 : options.adaptivity);
    const auto window = static_cast<int>(min(reach * spacing() + 1, AssignPixels::kLargestWindow));
    return {scale_at(top), spacing(), colour_pull(), space_pull * shape_pull(), window};
  }
};

}  // namespace cellular
