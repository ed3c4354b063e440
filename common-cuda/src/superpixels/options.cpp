#include "cellular/superpixels.h"
#include "runtime/descriptor.h"

namespace cellular {
namespace {

// The robust model's seeds start from a layout that already follows the density, so its on-line
// SOM only has to relax that.
SomSchedule relaxing(int rounds) { return {0.1F, 0.05F, 1.3F, 0.9F, rounds}; }
SomSchedule k_means(int rounds) { return {.rounds = rounds}; }

// The rounds that a density map gets if the effort has none.
constexpr int kSomRoundsForAMap = 4;

Descriptors<SuperpixelOptions> batch_descriptors() {
  auto all =
      Descriptors<SuperpixelOptions>().with(schedule_descriptors("batch"), AT(o.effort.batch));
  const Condition<SuperpixelOptions> published{
      "the model is published",
      [](auto& o) { return o.effort.model == SuperpixelModel::published; }};
  for (Descriptor<SuperpixelOptions>& option : all) {
    if (option.info.name == "batch_rounds") {
      option.info.help += text(" The robust model takes 1 to ", kMaxClusteringRounds, ".");
    } else {
      option = std::move(option).only_if(published);
    }
  }
  return all;
}

}  // namespace

int online_rounds_made(const SuperpixelOptions& options, bool has_density_map) {
  const int rounds = options.effort.online.rounds;
  if (options.effort.model == SuperpixelModel::published) return rounds;
  if (has_density_map) return rounds > 0 ? rounds : kSomRoundsForAMap;
  // On an even density the layout is already the best.
  return options.adaptivity == 0 ? 0 : rounds;
}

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
  return name_among({"contours", "mean-color", "mesh"}, "style", style);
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
  return static_cast<int>(std::max<int64_t>(count_at(region_size), 1));
}

const Descriptors<SuperpixelOptions>& superpixel_descriptors() {
  using Option = Descriptor<SuperpixelOptions>;
  static const Condition<SuperpixelOptions> robust{
      "the model is robust", [](auto& o) { return o.effort.model == SuperpixelModel::robust; }};
  static const auto all =
      Descriptors<SuperpixelOptions>{
          Option::choice("model", AT(o.effort.model), "The method: this project's or the thesis's.",
                         SuperpixelModel::published)
              .effort(),
          Option::of("num_superpixels", AT(o.num_superpixels), "How many superpixels to make.", 1,
                     kMaxSuperpixels),
          Option::of("compactness", AT(o.compactness),
                     "Low values give tight boundaries, and high ones regular cells.",
                     kMinCompactness, kMaxCompactness),
          Option::of("adaptivity", AT(o.adaptivity),
                     "How strongly they crowd where there is detail; 0 spreads them evenly.",
                     kMinAdaptivity, kMaxAdaptivity),
          Option::of("temporal", AT(o.temporal),
                     "Whether superpixels keep their labels from frame to frame.")
              .only_if(robust),
          Option::of("seed", AT(o.seed), kSeedHelp).expert(),
          Option::of("seed_spacing", AT(o.effort.seed_spacing),
                     "Clustering takes the smallest level whose seeds are this many pixels apart.",
                     2, 16)
              .effort()
              .only_if(robust),
          Option::of("sweeps", AT(o.effort.sweeps), "The sweeps over the boundaries at full size.",
                     1, 16)
              .effort()
              .only_if(robust),
          Option::of("coarse_sweeps", AT(o.effort.coarse_sweeps),
                     "The sweeps over the boundaries at each smaller level.", 0, 16)
              .effort()
              .only_if(robust)}
          .with(matrix_descriptors(), AT(o.matrix))
          .with(schedule_descriptors("online", false), AT(o.effort.online))
          .with(batch_descriptors(), AT(o));
  return all;
}

void validate(const SuperpixelOptions& options) {
  const SuperpixelEffort& effort = options.effort;
  superpixel_descriptors().check(options);
  if (effort.model == SuperpixelModel::published) {
    if (options.temporal) {
      reject(
          "temporal is set, but the published model, which the reference preset has, takes each "
          "frame alone");
    }
  } else {
    require_range("batch_rounds", effort.batch.rounds, 1, kMaxClusteringRounds);
  }
}

}  // namespace cellular
