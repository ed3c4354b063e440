#include "superpixels/spasm.h"

#include <cmath>

#include "imaging/pyramid.h"
#include "som/online.h"
#include "superpixels/boundaries.h"
#include "superpixels/clusters.h"
#include "superpixels/features.h"

namespace cellular {
namespace {

// Clustering on fewer pixels than this saves no time that matters, and loses small objects.
constexpr int kFewestClusteredPixels = 2048;
// Seeds beyond the count, as a share of it, let merging choose. A map gets few, because on a plain
// image they may all be taken from one side of it.
constexpr float kSpareSeeds = 0.1F;
constexpr float kSpareSeedsWithAMap = 0.02F;
// With the rounding of the grid, the seeds' labels still fit 15 bits.
constexpr int kMostSeeds = 32000;
// The SOM starts from a layout that already follows the density, so it only has to relax it.
constexpr Learning kFirstLearning{.rate = 0.5F, .radius = 1.5F};
constexpr Learning kLastLearning{.rate = 0.1F, .radius = 1};
// The rounds that a density map gets if the effort has none.
constexpr int kSomRoundsForAMap = 4;

// The sigmas that a superpixel's radius counts as, at a compactness of 1: for the seeds, whose
// colour is one pixel's; in clustering; and on the boundaries.
constexpr float kSeedPull = 0.5F;
constexpr float kClusterPull = 1;
constexpr float kBoundaryPull = 1.6F;
// The widest window, in spacings: on an even density, and what the most uneven one adds. Every
// strip searches this far, and pixels that no window holds are left to merging.
constexpr float kEvenReach = 1.5F;
constexpr float kAdaptiveReach = 1.2F;
// In merging, what one spacing between two regions counts as, in squared grey levels.
constexpr float kMergeSpaceCost = 400;
// The cost of a neighbour with another label, in squared sigmas. It is low at the smaller levels,
// so that thin shapes survive until there are pixels to draw them with.
constexpr float kSmoothness = 4;
constexpr float kCoarseSmoothness = 0.25F;

template <class T>
Grid grid_of(const Plane<T>& plane) {
  return {plane.width, plane.height};
}

// For the kernels that store a column of kNoLabel after each row.
Grid framed(Grid grid) { return {grid.width + 1, grid.height}; }

}  // namespace

/// One call's inputs, and what follows from them.
struct Spasm::Job {
  const Frame& frame;
  const Frame* map;
  const SuperpixelOptions& options;
  int count = static_cast<int>(min<int64_t>(options.num_superpixels, pixels_at(0)));
  int top = choose_top();  ///< The level that is clustered.

  int64_t pixels_at(int level) const {
    return int64_t{side_at(frame.width, level)} * side_at(frame.height, level);
  }

  int choose_top() const {
    // A map can crowd seeds several times closer than the mean.
    const int spacing = options.effort.seed_spacing * (map != nullptr ? 2 : 1);
    int level = 0;
    while (pixels_at(level + 1) >= max(count * spacing * spacing, kFewestClusteredPixels)) ++level;
    return level;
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

  CentrePrior prior(float space_pull) const {
    const float area = static_cast<float>(pixels_at(top)) / static_cast<float>(count);
    const auto thickness = static_cast<float>(side_at(min(frame.width, frame.height), top));
    const float spacing = max(std::sqrt(area), area / thickness);
    const float reach = kEvenReach + kAdaptiveReach * (map != nullptr ? 1 : options.adaptivity);
    const auto window = static_cast<int>(min(reach * spacing + 1, AssignPixels::kLargestWindow));
    return {scale_at(top), spacing, colour_pull(), space_pull * shape_pull(), window};
  }

  int seeds_wanted() const {
    const float spare = map != nullptr ? kSpareSeedsWithAMap : kSpareSeeds;
    return min(count + static_cast<int>(spare * static_cast<float>(count)), kMostSeeds);
  }

  SomSchedule som_schedule() const {
    const int rounds = options.effort.som_rounds;
    if (map != nullptr)
      return {rounds > 0 ? rounds : kSomRoundsForAMap, kFirstLearning, kLastLearning};
    // On an even density the layout is already the best.
    return {options.adaptivity > 0 ? rounds : 0, kFirstLearning, kLastLearning};
  }
};

Segmentation Spasm::segment(const Frame& frame, const Frame* map,
                            const SuperpixelOptions& options) {
  const Job job{frame, map, options};
  workspace_.rewind();
  build_pyramid(job);
  const Samples samples{pyramid_[job.top], map != nullptr ? weigh_map(job) : weigh_gradient(job)};
  const Plane<int16_t> labels = merge(job, samples, cluster(job, samples));
  return {refine(job, labels, fit_regions(job)), job.count};
}

void Spasm::build_pyramid(const Job& job) {
  pyramid_.resize(job.top + 1);
  for (int level = 0; level <= job.top; ++level) {
    const int width = side_at(job.frame.width, level);
    const int height = side_at(job.frame.height, level);
    pyramid_[level] = workspace_.plane<uint8_t>(width, height, kChannels);
    if (level == 0) {
      executor_.launch(ToOpponentColours{job.frame, pyramid_[0]}, {width, height});
    } else {
      executor_.launch(HalveBox{pyramid_[level - 1], pyramid_[level], 1},
                       {width, height, kChannels});
    }
  }
}

Plane<const uint16_t> Spasm::weigh_gradient(const Job& job) {
  const Plane<uint8_t>& colour = pyramid_[job.top];
  const auto weights = workspace_.plane<uint16_t>(colour.width, colour.height);
  const auto share = static_cast<int16_t>(job.options.adaptivity * INT16_MAX);
  executor_.launch(WeighGradient{colour, share, weights}, grid_of(weights));
  return weights;
}

Plane<const uint16_t> Spasm::weigh_map(const Job& job) {
  const Grid grid = grid_of(pyramid_[job.top]);
  const auto map = workspace_.plane<uint16_t>(job.map->width, job.map->height);
  const auto stretched = workspace_.plane<float>(grid.width, grid.height);
  const auto weights = workspace_.plane<uint16_t>(grid.width, grid.height);
  auto* const total = workspace_.array<int64_t>(1);
  const auto ratio = [&](int map_side, int side) {
    return std::ldexp(static_cast<float>(map_side) / static_cast<float>(side), job.top);
  };
  executor_.launch(ReadBrightness{*job.map, map}, grid_of(map));
  executor_.fill(total, 0, sizeof *total);
  executor_.launch(StretchMap{map, ratio(map.width, job.frame.width),
                              ratio(map.height, job.frame.height), stretched, total},
                   {ceil_div(grid.width, StretchMap::kColumns), grid.height});
  executor_.launch(WeighMap{stretched, total, weights}, grid);
  return weights;
}

Plane<int16_t> Spasm::cluster(const Job& job, const Samples& samples) {
  const Grid grid = grid_of(samples.colour);
  const Density density = Density::of(workspace_, samples.weights);
  const Network network = Network::make(workspace_, job.seeds_wanted(), grid.width, grid.height);
  const int seeds = network.count();
  const BufferedCells cells = BufferedCells::make(workspace_, density.extent(), seeds);
  executor_.launch(LayOutNetwork{density, network}, {network.columns, network.rows});
  train_online(workspace_, network, density, cells, job.som_schedule(), job.options.seed);

  auto* const centres = workspace_.array<Centre>(seeds);
  auto* const tallies = workspace_.array<Tally>(seeds);
  const auto winners = workspace_.plane<int16_t>(grid.width, grid.height);
  const CentrePrior prior = job.prior(kClusterPull);
  executor_.launch(ProjectSeeds{samples, density, job.prior(kSeedPull), network.neurons, centres},
                   {seeds});
  for (int round = 0; round < job.options.effort.batch_rounds; ++round) {
    if (round > 0) {
      executor_.launch(TallyWinners{samples, winners, seeds, tallies}, {});
      executor_.launch(FitCentres{tallies, density, prior, network.neurons, centres}, {seeds});
    }
    executor_.launch(RefreshCells{network.neurons, seeds, cells}, {});
    executor_.launch(AssignPixels{samples.colour, cells, centres, prior, winners},
                     {grid.width, ceil_div(grid.height, AssignPixels::kRows)});
  }
  return winners;
}

Plane<int16_t> Spasm::merge(const Job& job, const Samples& samples, const Plane<int16_t>& winners) {
  const Grid grid = grid_of(winners);
  const FindPieces find = FindPieces::make(workspace_, samples, winners);
  executor_.launch(find, {});
  if (merger_.read(executor_, find) < job.count) {
    // Seeds about a pixel apart can leave too few pieces. Then every pixel is one.
    executor_.fill(winners.data, kNoLabel, winners.pitch * grid.height * sizeof(int16_t));
    executor_.launch(find, {});
    merger_.read(executor_, find);
  }
  merger_.merge(job.count, kMergeSpaceCost * job.options.compactness * job.options.compactness);

  const std::vector<int32_t>& label_of_piece = merger_.label_of_piece();
  auto* const uploaded = workspace_.array<int32_t>(job.pixels_at(job.top));
  executor_.copy(uploaded, label_of_piece.data(), label_of_piece.size());
  // Its strips are narrower than those of the sweeps, which need kNoLabel to the end of theirs.
  executor_.launch(LabelPieces{find.pieces, uploaded, winners},
                   {round_up(framed(grid).width, kLanes), grid.height});
  return winners;
}

const Centre* Spasm::fit_regions(const Job& job) {
  const CentrePrior prior = job.prior(kBoundaryPull);
  centres_.clear();
  for (const Moments& region : merger_.regions()) {
    centres_.push_back(fit_centre(region, merger_.mean_weight(), prior));
  }
  auto* const uploaded = workspace_.array<Centre>(centres_.size());
  executor_.copy(uploaded, centres_.data(), centres_.size());
  return uploaded;
}

Plane<int16_t> Spasm::refine(const Job& job, Plane<int16_t> labels, const Centre* centres) {
  auto* const outside = workspace_.array<int16_t>(2 * kSlack);
  executor_.fill(outside, kNoLabel, 2 * kSlack * sizeof(int16_t));
  for (int level = job.top; level >= 0; --level) {
    const Plane<uint8_t>& colour = pyramid_[level];
    if (level < job.top) {
      const auto larger = workspace_.plane<int16_t>(colour.width, colour.height);
      executor_.launch(EnlargeLabels{labels, larger}, framed(grid_of(larger)));
      labels = larger;
    }
    const auto moves = workspace_.plane<int16_t>(colour.width, side_at(colour.height, 1));
    const float smoothness = (level == 0 ? kSmoothness : kCoarseSmoothness) * job.shape_pull();
    const SuperpixelEffort& effort = job.options.effort;
    const int sweeps = level == 0 ? effort.sweeps : effort.coarse_sweeps;
    // At full size, moves are too short for position to matter beside the smoothness.
    const bool with_space = level > 0;
    for (int half = 0; half < 2 * sweeps; ++half) {
      const int parity = half % 2;
      const Grid rows{colour.width, (colour.height + 1 - parity) / 2};
      executor_.launch(
          ProposeMoves{colour, labels, outside + kSlack, centres, job.scale_at(level), with_space,
                       static_cast<int16_t>(smoothness * kSigma * kSigma), parity, moves},
          framed(rows));
      executor_.launch(MakeMoves{moves, parity, labels}, rows);
    }
  }
  return labels;
}

}  // namespace cellular
