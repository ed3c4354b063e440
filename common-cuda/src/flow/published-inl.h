#pragma once

#include "dls/labelling-inl.h"
#include "flow/floats-inl.h"
#include "flow/published.h"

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

inline constexpr float kPixelsPerLabel = 1.F / PublishedFlow::kLabelsPerPixel;

LANE_FN void run(const LabelsFromField& k, Item item) {
  const auto component = [&](int c) {
    const float label =
        get(k.field.layer(2 * item.layer + c).row(item.y) + item.x) / kPixelsPerLabel;
    return static_cast<int>(label + (label < 0 ? -0.5F : 0.5F));
  };
  put(item.in(k.problem.labels), k.problem.nearest(component(0), component(1)));
}
CELLULAR_KERNEL(LabelsFromField);

LANE_FN void run(const ZeroIfFramesMatch& k, Item item) {
  if (get(k.zero_flow_energy) == 0) put(item.in(k.labels), Label{});
}
CELLULAR_KERNEL(ZeroIfFramesMatch);

LANE_FN void run(const FieldFromLabels& k, Strip<float> at) {
  const auto components =
      load_interleaved<2, at.kWidth>(&k.labels.layer(at.layer).row(at.y)[at.x].u);
  LANE_UNROLL for (int c = 0; c < 2; ++c) {
    at.store(k.field.layer(2 * at.layer + c), convert<float>(components[c]) * kPixelsPerLabel, 1);
  }
}
CELLULAR_KERNEL(FieldFromLabels);

/// The labels that passed the check around a pixel, and their weights.
class WeightedLabels {
 public:
  /// Of the pixels `step` apart.
  LANE_FN void collect(const FillByMedian& k, int x, int y, int step) {
    for (int i = 0; i < kSide * kSide; ++i) {
      const int dx = i % kSide - kRadius;
      const int dy = i / kSide - kRadius;
      const int from_x = x + dx * step;
      const int from_y = y + dy * step;
      if (from_x < 0 || from_x >= k.labels.width || from_y < 0 || from_y >= k.labels.height)
        continue;
      if (get(k.failed.row(from_y) + from_x) != 0) continue;
      int unlike = 0;
      for (int c = 0; c < 3; ++c)
        unlike += abs(get(k.rgb.layer(c).row(y) + x) - get(k.rgb.layer(c).row(from_y) + from_x));
      const int near = (kRadius + 1 - abs(dx)) * (kRadius + 1 - abs(dy));
      labels_[count_] = get(k.labels.row(from_y) + from_x);
      total_ += weights_[count_++] = 1 + near * (kLikeLevels * kLikeLevels * 256 /
                                                 (kLikeLevels * kLikeLevels + unlike * unlike));
    }
  }

  LANE_FN bool is_empty() const { return count_ == 0; }

  /// The least value that half the weight does not exceed.
  LANE_FN int median(int axis) const {
    int value = INT16_MIN;
    for (int bit = 1 << 15; bit > 0; bit /= 2) {
      int below = 0;
      for (int i = 0; i < count_; ++i)
        below += (axis == 0 ? labels_[i].u : labels_[i].v) < value + bit ? weights_[i] : 0;
      if (2 * below < total_) value += bit;
    }
    return value;
  }

 private:
  static constexpr int kRadius = FillByMedian::kRadius;
  static constexpr int kSide = 2 * kRadius + 1;
  /// A pixel that differs by this much, summed over red, green and blue, has half the weight.
  static constexpr int kLikeLevels = 15;

  Array<Label, kSide * kSide> labels_;
  Array<int, kSide * kSide> weights_;
  int count_ = 0;
  int total_ = 0;
};

LANE_FN void run(const FillByMedian& k, Item item) {
  if (get(k.failed.row(item.y) + item.x) == 0) return;
  WeightedLabels samples;
  for (int step = 1; samples.is_empty() && step < max(k.labels.width, k.labels.height); step *= 2) {
    samples.collect(k, item.x, item.y, step);
  }
  for (int c = 0; c < 2 && !samples.is_empty(); ++c) {
    put(k.field.layer(c).row(item.y) + item.x,
        static_cast<float>(samples.median(c)) * kPixelsPerLabel);
  }
}
CELLULAR_KERNEL(FillByMedian);

}  // namespace cellular::LANE_LAYER
