// The cost of a patch, summed byte by byte, for the tests of the kernels that match patches.
#pragma once

#include <algorithm>
#include <array>

#include "flow/matching.h"
#include "support/bench.h"

namespace cellular::testing::patches {

inline constexpr Size kSize{45, 22};
inline constexpr int kSpacing = 4;
inline constexpr Size kNodes{12, 6};

inline Label label_in(const Pixels<float>& field, int x, int y, int way) {
  return Label::saturated(static_cast<int>(16 * field.at(x, y, 2 * way)),
                          static_cast<int>(16 * field.at(x, y, 2 * way + 1)));
}

inline void set_flow(Pixels<float>& field, int x, int y, int way, Label label) {
  field.at(x, y, 2 * way) = label.u / 16.F;
  field.at(x, y, 2 * way + 1) = label.v / 16.F;
}

inline Position pixel_of(int column, int row) {
  return {std::clamp(column * kSpacing + 2, 3, kSize.width - 4),
          std::clamp(row * kSpacing + 2, 3, kSize.height - 4)};
}

inline bool stays_in_frame(Position at, Label label) {
  const double x = at.x + label.u / 16. + 0.5;
  const double y = at.y + label.v / 16. + 0.5;
  return x >= 0 && x < kSize.width && y >= 0 && y < kSize.height;
}

class FlowMatching : public ::testing::Test {
 protected:
  // Of the patch at `at` in frame `way`, from the mean of two patches of frame `other`.
  int difference(Position at, int way, int other, Position a, Position b, bool is_weighted) const {
    int64_t total = 0;
    int weights = 0;
    for (const auto [i, j] : positions({8, is_weighted ? 5 : 4})) {
      const int x = at.x + i - 4;
      const int y = at.y + (is_weighted ? j - 2 : 2 * j - 3);
      int unlike = 0;
      int gap = 0;
      for (int c = 0; c < 4; ++c) {
        unlike += abs(guides_.clamped(x, y, 4 * way + c) - guides_.at(at.x, at.y, 4 * way + c));
        const int pair = textures_.clamped(x + a.x, y + a.y, 4 * other + c) +
                         textures_.clamped(x + b.x, y + b.y, 4 * other + c);
        gap += abs(textures_.clamped(x, y, 4 * way + c) - (pair + 1) / 2);
      }
      const int weight = is_weighted ? std::max(23 - unlike, 1) * std::min({i + 1, 9 - i, 4}) : 1;
      total += weight * gap;
      weights += weight;
    }
    return static_cast<int>(total * ((32 << 20) / weights) >> 20);
  }

  int one_pixel_cost(Position at, int way, bool is_weighted) const {
    return difference(at, way, way, {1, 0}, {1, 1}, is_weighted);
  }

  int cost(Position at, int way, Label label, bool is_weighted = false) const {
    if (!stays_in_frame(at, label)) return one_pixel_cost(at, way, is_weighted) * 13 / 16;
    const auto whole = [&](double bias) {
      return Position{static_cast<int>(std::floor(label.u / 16. + bias)),
                      static_cast<int>(std::floor(label.v / 16. + bias))};
    };
    return difference(at, way, 1 - way, whole(0.25), whole(0.75), is_weighted);
  }

  FramePair frames_on(Bench& on) const {
    const auto packed = [&](const Pixels<uint8_t>& bytes, int frame) {
      constexpr int kMargin = FlowFeatures::kMargin;
      Plane<int32_t> plane = on.plane(
          computed<int32_t>({kSize.width, kSize.height + 2 * kMargin}, 1, [&](int x, int y, int) {
            uint32_t word = 0;
            for (int c = 0; c < 4; ++c)
              word |= uint32_t{bytes.clamped(x, y - kMargin, 4 * frame + c)} << 8 * c;
            return word;
          }));
      return Plane<int32_t>{plane.row(kMargin), kSize.width, kSize.height, plane.pitch};
    };
    return {{{{}, packed(guides_, 0), packed(textures_, 0)},
             {{}, packed(guides_, 1), packed(textures_, 1)}}};
  }

  // The second frame is the first, moved by (2, 1), with some noise.
  static Pixels<uint8_t> moving_texture() {
    const auto first = uniform<uint8_t>(kSize, 4, 0, 200, 1);
    const auto grain = uniform<uint8_t>(kSize, 4, 0, 55, 2);
    return computed<uint8_t>(kSize, 8, [&](int x, int y, int c) {
      return c < 4 ? first.at(x, y, c) + 27
                   : first.clamped(x - 2, y - 1, c - 4) + grain.at(x, y, c - 4);
    });
  }

  static Pixels<Label> random_labels(uint32_t seed) {
    const auto parts = uniform<int>(kNodes, 4, -70, 70, seed);
    return computed<Label>(kNodes, 2, [&](int x, int y, int way) {
      // The last columns agree, so that pixels meet nodes with one motion too.
      return x > 8 ? Label{32, 16}
                   : Label::saturated(parts.at(x, y, 2 * way), parts.at(x, y, 2 * way + 1));
    });
  }

  Pixels<int32_t> costs_of(const Pixels<Label>& labels) const {
    return computed<int32_t>(kNodes, 2, [&](int x, int y, int way) {
      return cost(pixel_of(x, y), way, labels.at(x, y, way));
    });
  }

  Pixels<uint8_t> textures_ = moving_texture();
  Pixels<uint8_t> guides_ = uniform<uint8_t>(kSize, 8, 100, 112, 3);
  Pixels<float> field_ = uniform<float>(kSize, 4, -90, 90, 4, 1. / 16);
};

}  // namespace cellular::testing::patches
