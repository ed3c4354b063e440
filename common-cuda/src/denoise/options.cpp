#include "runtime/descriptor.h"

namespace cellular {
namespace {

constexpr int kMostGrids = 32;

}  // namespace

std::string_view name_of(BayerPattern pattern) {
  return name_among({"none", "rggb", "bggr", "grbg", "gbrg"}, "bayer", pattern);
}

DenoiserEffort DenoiserEffort::of(Preset preset) {
  switch (preset) {
    case Preset::fast:
      return {.temporal_grids = 1,
              .spatial_grids = 2,
              .refining_grids = 0,
              .tries_stillness = false,
              .patches = 200,
              .flow = {.blur = false,
                       .finest_level = 2,
                       .search_level = 5,
                       .keypoint_level = 16,
                       .median_level = 16,
                       .rounds = 1,
                       .smoothness = 300,
                       .warps = 1,
                       .relax_sweeps = 5}};
    case Preset::balanced: return {};
    case Preset::quality:
      return {.temporal_grids = 16,
              .spatial_grids = 16,
              .refining_grids = 32,
              .refines_video = true,
              .patches = 1200};
    case Preset::reference: reject("the denoiser has no reference preset");
  }
  reject_preset(preset);
}

const Descriptors<DenoiserOptions>& denoiser_descriptors() {
  using Option = Descriptor<DenoiserOptions>;
  static const Descriptors<DenoiserOptions> all{
      Option::of("strength", AT(o.strength),
                 "Multiplies the noise that was measured: more is smoother, and 0 changes nothing.",
                 0, 8),
      Option::choice("bayer", AT(o.bayer),
                     "The pattern of a raw mosaic, which comes as a grey image.",
                     BayerPattern::gbrg)
          .expert()};
  return all;
}

void validate(const DenoiserOptions& options) {
  denoiser_descriptors().check(options);
  const DenoiserEffort& effort = options.effort;
  require_range("temporal_grids", effort.temporal_grids, 1, kMostGrids);
  require_range("spatial_grids", effort.spatial_grids, 1, kMostGrids);
  require_range("refining_grids", effort.refining_grids, 0, kMostGrids);
  require_range("patches", effort.patches, 100, 10000);
  if (effort.flow.model != FlowModel::robust) reject("the denoiser needs flow's robust model");
  validate(FlowOptions{.effort = effort.flow});
}

}  // namespace cellular
