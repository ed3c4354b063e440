// The segmenter's outputs, errors and reuse.
#include <array>
#include <cmath>

#include "superpixels/regions.h"
#include "support/errors.h"
#include "support/executors.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

class Segmenter : public ::testing::Test {
 protected:
  template <class F>
  void for_pixels(const F& f) const {
    for (int y = 0; y < image.height; ++y) {
      for (int x = 0; x < image.width; ++x) f(x, y);
    }
  }

  const SuperpixelOptions options{.num_superpixels = 300};
  const Pixels<uint8_t> image = moving_scene({131, 97}, {}, {}).first;
  const Labels labels = segment(image, options);
  SuperpixelSegmenter segmenter{options, {.executor = host_executor()}};
  Pixels<uint8_t> picture{image.width, image.height, 3};
  Pixels<uint8_t> mask{image.width, image.height};
};

TEST_F(Segmenter, EncodesLabelsInEitherByteOrder) {
  Pixels<uint16_t> encoded(image.width, image.height);
  for (const ByteOrder order : {ByteOrder::little, ByteOrder::big}) {
    segmenter.compute(image.image(), {.encoded = encoded.view(), .byte_order = order});
    for_pixels([&](int x, int y) {
      const auto* const bytes = reinterpret_cast<const uint8_t*>(&encoded.at(x, y));
      const int high = order == ByteOrder::little ? 1 : 0;
      ASSERT_EQ(bytes[high] * 256 + bytes[1 - high], labels.at(x, y));
    });
  }
}

TEST_F(Segmenter, MasksOneSideOfEachBoundaryOrBoth) {
  segmenter.compute(image.image(), {});
  for (const bool thick : {false, true}) {
    segmenter.contour_mask(mask.view(), thick);
    for_pixels([&](int x, int y) {
      const bool on = on_contour(labels, x, y) || (thick && on_contour(labels, x, y, -1));
      ASSERT_EQ(mask.at(x, y), on ? 255 : 0);
    });
  }
}

TEST_F(Segmenter, DrawsYellowContoursOverTheImage) {
  segmenter.compute(image.image(), {.picture = {PixelFormat::rgb, picture.view()}});
  for_pixels([&](int x, int y) {
    for (int c = 0; c < 3; ++c) {
      const int yellow = c < 2 ? 255 : 0;
      ASSERT_EQ(picture.at(x, y, c), on_contour(labels, x, y) ? yellow : image.at(x, y, c));
    }
  });
}

TEST_F(Segmenter, FillsEachSuperpixelWithItsMeanColour) {
  segmenter.compute(image.image(), {.picture = {PixelFormat::bgr, picture.view()},
                                    .style = SuperpixelStyle::mean_color});
  std::vector<std::array<double, 4>> sums(options.num_superpixels);
  for_pixels([&](int x, int y) {
    for (int c = 0; c < 4; ++c) sums[labels.at(x, y)][c] += c < 3 ? image.at(x, y, c) : 1;
  });
  for_pixels([&](int x, int y) {
    const auto& sum = sums[labels.at(x, y)];
    for (int c = 0; c < 3; ++c) ASSERT_EQ(picture.at(x, y, 2 - c), std::lround(sum[c] / sum[3]));
  });
}

TEST_F(Segmenter, RemembersNothingOfEarlierFrames) {
  const auto other = noise<uint8_t>({300, 200}, 1, 1);
  const Image density = other.image();
  segmenter.set_options({.num_superpixels = 9});
  segmenter.compute(other.image(), {}, &density);
  segmenter.set_options(options);
  Labels again(image.width, image.height);
  segmenter.compute(image.image(), {.labels = again.view()});
  EXPECT_TRUE(again == labels);
}

TEST_F(Segmenter, NamesABadOptionAndKeepsTheOldOnes) {
  const std::pair<SuperpixelOptions, const char*> cases[] = {
      {{.num_superpixels = 0}, "num_superpixels is 0"},
      {{.num_superpixels = kMaxSuperpixels + 1}, "from 1 to 30000"},
      {{.compactness = 0}, "compactness is 0"},
      {{.compactness = NAN}, "compactness is nan"},
      {{.adaptivity = 1.5F}, "adaptivity is 1.5"},
      {{.effort = {-1, 1, 3, 1, 1}}, "som_rounds"},
      {{.effort = {0, 0, 3, 1, 1}}, "batch_rounds"},
      {{.effort = {0, 1, 1, 1, 1}}, "seed_spacing"},
      {{.effort = {0, 1, 3, 0, 1}}, "sweeps is 0"},
      {{.effort = {0, 1, 3, 1, 17}}, "coarse_sweeps"}};
  for (const auto& bad : cases) {
    EXPECT_THAT([&] { segmenter.set_options(bad.first); }, fails_with(bad.second));
    EXPECT_EQ(segmenter.options().num_superpixels, options.num_superpixels);
  }
}

TEST_F(Segmenter, NamesABadViewAndKeepsTheLastResult) {
  EXPECT_THAT([&] { segmenter.contour_mask(mask.view(), true); }, fails_with("no contours yet"));
  segmenter.compute(image.image(), {});

  const Image empty;
  Labels small(5, 5);
  Pixels<uint8_t> small_mask(5, 5);
  EXPECT_THAT([&] { segmenter.compute(empty, {}); }, fails_with("the image is empty"));
  EXPECT_THAT([&] { segmenter.compute(image.image(), {}, &empty); },
              fails_with("the density map is empty"));
  EXPECT_THAT([&] { segmenter.compute(image.image(), {.labels = small.view()}); },
              fails_with("is 5x5"));
  EXPECT_THAT([&] { segmenter.compute(image.image(), {.style = static_cast<SuperpixelStyle>(7)}); },
              fails_with("style is 7"));
  EXPECT_THAT([&] { segmenter.contour_mask(small_mask.view(), true); },
              fails_with("the mask is 5x5"));
  EXPECT_THAT([&] { segmenter.contour_mask({}, true); }, fails_with("the mask has no data"));

  segmenter.contour_mask(mask.view(), false);
  for_pixels([&](int x, int y) { ASSERT_EQ(mask.at(x, y) != 0, on_contour(labels, x, y)); });
}

}  // namespace
}  // namespace cellular::testing
