#include "cellular/superpixels.h"
#include "runtime/arguments.h"
#include "som/trainer.h"

namespace cellular {
namespace {

// The robust model's seeds start from a layout that already follows the density, so its on-line
// SOM only has to relax that.
SomSchedule relaxing(int rounds) { return {0.1F, 0.05F, 1.3F, 0.9F, rounds}; }
SomSchedule k_means(int rounds) { return {.rounds = rounds}; }

}  // namespace

SuperpixelEffort SuperpixelEffort::of(Preset preset) {
  using enum SuperpixelModel;
  switch (preset) {
    case Preset::fast: return {robust, relaxing(0), k_means(2), 3, 1, 1};
    case Preset::balanced: return {robust, relaxing(2), k_means(2), 3, 2, 1};
    case Preset::quality: return {robust, relaxing(8), k_means(4), 5, 4, 2};
    case Preset::reference:
      return {published, {1, 0.01F, 20, 0.5F, 100}, {1, 0.1F, 1.5F, 0.5F, 5}, 3, 1, 1};
  }
  reject_preset(preset);
}

std::string_view name_of(SuperpixelModel model) { return model_name(model); }

std::string_view name_of(SuperpixelStyle style) {
  switch (style) {
    case SuperpixelStyle::contours: return "contours";
    case SuperpixelStyle::mean_color: return "mean-color";
    case SuperpixelStyle::mesh: return "mesh";
  }
  reject("style is ", static_cast<int>(style), "; it must be contours, mean-color or mesh");
}

int superpixels_of_size(int region_size, int width, int height) {
  require_size("the image", {width, height});
  const auto count_at = [&](int64_t side) {
    return (int64_t{width} * height + side * side / 2) / (side * side);
  };
  int least = 1;
  while (count_at(least) > kMaxSuperpixels) ++least;
  if (region_size < least) {
    reject("region_size is ", region_size, "; for ", Size{width, height}, " it must be ", least,
           " or more");
  }
  return static_cast<int>(max<int64_t>(count_at(region_size), 1));
}

void validate(const SuperpixelOptions& options) {
  const SuperpixelEffort& effort = options.effort;
  require_range("num_superpixels", options.num_superpixels, 1, kMaxSuperpixels);
  require_range("compactness", options.compactness, kMinCompactness, kMaxCompactness);
  require_range("adaptivity", options.adaptivity, kMinAdaptivity, kMaxAdaptivity);
  name_of(effort.model);
  validate(options.matrix);
  validate("online", effort.online);
  validate("batch", effort.batch);
  require_range("seed_spacing", effort.seed_spacing, 2, 16);
  require_range("sweeps", effort.sweeps, 1, 16);
  require_range("coarse_sweeps", effort.coarse_sweeps, 0, 16);
  if (effort.model == SuperpixelModel::published) {
    if (options.temporal) {
      reject(
          "temporal is set, but the published model, which the reference preset has, takes each "
          "frame alone");
    }
  } else {
    require_range("batch_rounds", effort.batch.rounds, 1, kMaxClusteringRounds);
    if (effort.batch != k_means(effort.batch.rounds))
      reject("batch has rates or radii, but the robust model's batch SOM is plain k-means");
  }
}

}  // namespace cellular
