#pragma once

#include "flow/floats-inl.h"
#include "flow/published_steps.h"

namespace cellular::LANE_LAYER {

inline constexpr float kPixelsPerLabel = 1.F / PublishedFlow::kLabelsPerPixel;

LANE_FN void run(const LabelsFromField& k, Item item) {
  const auto component = [&](int c) {
    const float label =
        get(k.field.layer(2 * item.layer + c).row(item.y) + item.x) / kPixelsPerLabel;
    return static_cast<int>(label + (label < 0 ? -0.5F : 0.5F));
  };
  put(k.problem.labels.layer(item.layer).row(item.y) + item.x,
      k.problem.nearest(component(0), component(1)));
}
CELLULAR_KERNEL(LabelsFromField);

LANE_FN void run(const StayAtRest& k, Item item) {
  if (get(k.energy_at_rest) == 0) put(k.labels.layer(item.layer).row(item.y) + item.x, Label{});
}
CELLULAR_KERNEL(StayAtRest);

LANE_FN void run(const FieldFromLabels& k, Strip<float> at) {
  const auto components =
      load_interleaved<2, at.kWidth>(&k.labels.layer(at.layer).row(at.y)[at.x].u);
  LANE_UNROLL for (int c = 0; c < 2; ++c) {
    at.store(k.field.layer(2 * at.layer + c), convert<float>(components[c]) * kPixelsPerLabel, 1);
  }
}
CELLULAR_KERNEL(FieldFromLabels);

/// The labels that passed the check around a pixel, and their weights.
class Voters {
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
  Voters voters;
  for (int step = 1; voters.is_empty() && step < max(k.labels.width, k.labels.height); step *= 2) {
    voters.collect(k, item.x, item.y, step);
  }
  for (int c = 0; c < 2 && !voters.is_empty(); ++c) {
    put(k.field.layer(c).row(item.y) + item.x,
        static_cast<float>(voters.median(c)) * kPixelsPerLabel);
  }
}
CELLULAR_KERNEL(FillByMedian);

}  // namespace cellular::LANE_LAYER
