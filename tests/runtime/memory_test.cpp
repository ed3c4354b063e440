// What an object asks of its executor follows the pixels, whatever their shape.
#include <gtest/gtest.h>

#include "cellular/superpixels.h"
#include "support/executors.h"
#include "support/forwarding_executor.h"
#include "support/planes.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

struct Accountant : ForwardingExecutor {
  Accountant() : ForwardingExecutor(host_executor()) {}
  void* allocate(size_t more) override {
    bytes += more;
    return ForwardingExecutor::allocate(more);
  }

  size_t bytes = 0;
};

TEST(Scratch, ATallThinFlowTakesLittleMoreThanAWideOne) {
  const auto bytes_at = [](Size size) {
    const auto accountant = std::make_shared<Accountant>();
    const Pixels<uint8_t> frame = noise<uint8_t>(size, 1, 1);
    FlowEstimator({}, sharing(accountant)).compute(frame.image(), frame.image(), {});
    return accountant->bytes;
  };
  EXPECT_LT(bytes_at({2, 4000}), 6 * bytes_at({4000, 2}));
}

TEST(Scratch, TheRegionGraphFollowsTheSuperpixelsUnderAnyDensity) {
  constexpr Size kSize{800, 600};
  const Pixels<uint8_t> image(kSize.width, kSize.height, 1, 128);
  for (const int squares : {2, 9, 100}) {
    Pixels<uint8_t> chequer(squares, squares);
    for (const auto [x, y] : positions({squares, squares})) chequer.at(x, y) = (x + y) % 2 * 255;
    const auto accountant = std::make_shared<Accountant>();
    const Image map = chequer.image();
    SuperpixelSegmenter segmenter({.num_superpixels = 4000}, sharing(accountant));
    EXPECT_EQ(segmenter.compute(image.image(), {}, &map), 4000);
    EXPECT_LT(accountant->bytes, 60 * image.values.size()) << squares;
  }
}

TEST(Scratch, NoiseDoesNotShatterTheRegionGraph) {
  const Pixels<uint8_t> image = noise<uint8_t>({420, 400}, 3, 1);
  SuperpixelOptions options{.num_superpixels = 2000, .compactness = 0.1F};
  options.effort.seed_spacing = 16;
  const auto accountant = std::make_shared<Accountant>();
  EXPECT_EQ(SuperpixelSegmenter(options, sharing(accountant)).compute(image.image(), {}), 2000);
  EXPECT_LT(accountant->bytes, 100 * image.width * image.height);
}

TEST(Scratch, ARegionGraphThatOutgrowsItsRoomGivesTheSameLabels) {
  const Pixels<uint8_t> image = noise<uint8_t>({420, 400}, 3, 1);
  const SuperpixelOptions options{.num_superpixels = 2000,
                                  .compactness = 0.1F,
                                  .effort = SuperpixelEffort::of(Preset::reference)};
  const auto labels_of = [&](SuperpixelSegmenter& segmenter) {
    Pixels<int32_t> labels(image.width, image.height);
    segmenter.compute(image.image(), {.labels = labels.view()});
    return labels;
  };
  const auto accountant = std::make_shared<Accountant>();
  SuperpixelSegmenter cramped(options, sharing(accountant));
  SuperpixelSegmenter roomy({.num_superpixels = kMaxSuperpixels}, sharing(host_executor()));
  labels_of(roomy);
  roomy.set_options(options);
  EXPECT_TRUE(labels_of(cramped) == labels_of(roomy));
  EXPECT_GT(accountant->bytes, 100 * image.width * image.height)
      << "the graph must have outgrown its room";
}

}  // namespace
}  // namespace cellular::testing
