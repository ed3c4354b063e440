#pragma once

#include "dls/labelling-inl.h"
#include "flow/published_energy.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const DescribePublishedFrames& k, Item item) {
  const PublishedFlow& energy = k.energy;
  const int x = clamp(item.x - energy.window / 2, 0, energy.width - 1);
  const int y = clamp(item.y - energy.window / 2, 0, energy.height - 1);
  int16_t* const features =
      energy.features.layer(item.layer).row(item.y) + item.x * PublishedFlow::kFeatures;
  for (int c = 0; c < 3; ++c) {
    const auto value = [&](int dx, int dy) {
      return get(k.rgb[item.layer].layer(c).clamped_row(y + dy) + x + dx);
    };
    const auto weighted = [](int levels, int percent) {
      return levels * percent * PublishedFlow::kPerGreyLevel / 100;
    };
    put(features + c, weighted(value(0, 0), 100 - k.gradient_percent));
    put(features + 3 + c, weighted(value(1, 0) - value(-1, 0), k.gradient_percent));
    put(features + 6 + c, weighted(value(0, 1) - value(0, -1), k.gradient_percent));
  }
}
CELLULAR_KERNEL(DescribePublishedFrames);

template <>
class Evaluator<PublishedFlow> {
 public:
  LANE_FN Evaluator(const PublishedFlow& energy, int layer)
      : energy_(energy),
        own_(energy.features.layer(layer)),
        other_(energy.features.layer(1 - layer)) {}

  /// Interpolation is linear, so a gradient of the moved frame is the moved gradient.
  LANE_FN int data(int x, int y, Label label) const {
    const int to_x = clamp(x * kEighths + label.u, 0, (energy_.width - 1) * kEighths);
    const int to_y = clamp(y * kEighths + label.v, 0, (energy_.height - 1) * kEighths);
    const auto between = [](Run a, Run b, int position) {
      return a + mul_q15(b - a, position % kEighths * (32768 / kEighths));
    };
    const int length = energy_.window * kFeatures;
    Vec<int32_t, kRun> total = 0;
    for (int first = 0; first < length; first += kRun) {
      const int16_t* const own = own_.row(y) + x * kFeatures + first;
      const int16_t* const other =
          other_.row(to_y / kEighths) + to_x / kEighths * kFeatures + first;
      const auto across = [&](int row) {
        const int16_t* const left = other + row * other_.pitch;
        return between(load<kRun>(left), load<kRun>(left + kFeatures), to_x);
      };
      Vec<int32_t, kRun> columns = 0;
      Run upper = across(0);
      for (int row = 0; row < energy_.window; ++row) {
        const Run lower = across(row + 1);
        columns +=
            convert<int32_t>(abs(between(upper, lower, to_y) - load<kRun>(own + row * own_.pitch)));
        upper = lower;
      }
      total += keep(lanes_between<int32_t, kRun>(0, length - first), columns);
    }
    return sum(total);
  }

  LANE_FN int edge(int /*x*/, int /*y*/, int /*way*/, Label a, Label b) const {
    return static_cast<int>(min<int64_t>(int64_t{energy_.weight} * distance(a, b), kDearestEdge));
  }

 private:
  static constexpr int kEighths = PublishedFlow::kLabelsPerPixel;
  static constexpr int kFeatures = PublishedFlow::kFeatures;
  /// So that a pixel's terms fit an int. It is eight times the dearest data cost.
  static constexpr int kDearestEdge = 1 << 27;
  static constexpr int kRun = 16;
  using Run = Vec<int16_t, kRun>;

  const PublishedFlow& energy_;
  Plane<const int16_t> own_;
  Plane<const int16_t> other_;
};
CELLULAR_LABELLING_KERNELS(PublishedFlow);

}  // namespace cellular::LANE_LAYER
