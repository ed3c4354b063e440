#include "superpixels/published.h"

#include <array>

#include "runtime/arguments.h"
#include "som/trainer.h"
#include "superpixels/features.h"
#include "superpixels/results.h"
#include "superpixels/spasm.h"

namespace cellular {
namespace {

// In a round of the on-line SOM.
constexpr int kDrawsPerNeuron = 2;

// The thesis's (1 / 2Rc², 1/3, 1/100), for plain norms of pixels and of values from 0 to 1.
CompositeWeights weights_for(const SpasmJob& job) {
  return {job.options.compactness / (2 * job.spacing() * job.spacing()), 1.F / 3 / UINT8_MAX,
          1.F / 100 / UINT8_MAX};
}

// The layout for an even density, whose rows all share one.
void lay_out_regularly(Workspace& workspace, const Network& network, const SpiralCells& pixels) {
  auto* const row = workspace.filled<uint16_t>(pixels.width + kSlack, 1);
  const Density even = Density::of(workspace, {row, pixels.width, pixels.height, 0});
  workspace.executor().launch(LayOutNetwork{even, network, pixels.bits}, grid_of(network.lattice));
}

}  // namespace

Plane<int16_t> cluster_as_published(Workspace& workspace, const SpasmJob& job,
                                    Plane<const uint16_t> weights) {
  Executor& executor = workspace.executor();
  const SuperpixelOptions& options = job.options;
  const int width = job.frame.width;
  const int height = job.frame.height;
  // A piece may be a few times the mean.
  const int least = ceil_div(width * height, PixelTally::kMostPixelsToMerge / 4);
  if (job.count < least) {
    reject("num_superpixels is ", job.count, "; at ", Size{width, height},
           " the published model needs ", least, " or more");
  }
  const auto rgb = workspace.plane<uint8_t>(width, height, kChannels);
  const auto gradient = workspace.plane<uint8_t>(width, height);
  executor.launch(SplitColours{job.frame, rgb}, {width, height});
  executor.launch(FindGradient{rgb, gradient}, {width, height});
  Plane<uint16_t> chances;
  if (!weights) {
    const auto mixed = workspace.plane<uint16_t>(width, height);
    chances = workspace.plane<uint16_t>(width, height);
    executor.launch(WeighAsPublished{gradient, options.adaptivity, mixed, chances},
                    {width, height});
    weights = mixed;
  }

  const Network network =
      Network::grid(workspace, options.matrix.topology, job.count, width, height);
  const int count = network.count();
  const auto pixels = SpiralCells::make(options.matrix.topology, width, height,
                                        SpiralCells::finest_bits(width, height), count);
  Trainer trainer(workspace, network, options.matrix, pixels.extent(), options.seed);
  lay_out_regularly(workspace, network, pixels);
  trainer.train_online(
      pixel_source(workspace, pixels, with_contrast(workspace, weights, kGreatestWeight), chances),
      kDrawsPerNeuron * count, options.effort.online);

  const Attributes<Point> neurons{
      {network.neurons, workspace.array<Point>(count), workspace.array<Point>(count)}};
  const PixelData data{pixels, weights};
  executor.launch(
      ProjectOffEdges{data, rgb, gradient, static_cast<int>(job.spacing() / 2), neurons}, {count});
  const auto pulls_on = [&](int i) {
    return Pulls(workspace, {network.lattice, false, neurons[i]});
  };
  std::array pulls{pulls_on(0), pulls_on(1), pulls_on(2)};
  const auto partition = [&](Plane<int16_t> winners) {
    executor.launch(PartitionPixels{data,
                                    rgb,
                                    trainer.refresh(),
                                    neurons,
                                    weights_for(job),
                                    {{pulls[0].sums(), pulls[1].sums(), pulls[2].sums()}},
                                    winners},
                    {width, height});
    return winners;
  };
  for (int round = 0; round < options.effort.batch.rounds; ++round) {
    partition({});
    const Learning learning = Learning::in_round(options.effort.batch, round);
    for (int i = 0; i < 3; ++i) pulls[i].apply(learning, true, neurons[i]);
  }
  return partition(workspace.plane<int16_t>(width, height));
}

}  // namespace cellular
