#pragma once

#include "runtime/lanes/lanes.h"
#include "stereo/occlusion.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const CrossCheck& k, Strip<int32_t> at) {
  const auto own = convert<int32_t>(at.load(k.disparity.layer(at.layer)));
  const auto match = at.layer == 0 ? at.columns() - own : at.columns() + own;
  const auto seen = clamp(match, 0, k.disparity.width - 1);
  const auto theirs = (gather4(k.disparity.layer(1 - at.layer).row(at.y), seen + seen) << 16) >> 16;
  const auto gap = abs(theirs - own);
  const auto agreement = (all_bits<int32_t>(gap <= k.tolerance) & Agreement::kPasses) |
                         (all_bits<int32_t>(gap - 1 <= k.tolerance) & Agreement::kNearly);
  at.store(k.agreement.layer(at.layer), convert<uint8_t>(keep(seen == match, agreement)));
}
CELLULAR_KERNEL(CrossCheck);

LANE_FN void run(const FillOcclusions& k, Item item) {
  constexpr int kSpan = FillOcclusions::kSpan;
  const int width = k.disparity.width;
  const int first = item.x * kSpan;
  const uint8_t* const agreement = k.agreement.row(item.y);
  int16_t* const disparity = k.disparity.row(item.y);

  const uint64_t failed = bits((load<kSpan>(agreement + first) != Agreement::kPasses) &
                               lanes_between<uint8_t, kSpan>(0, width - first));
  const uint64_t failed_before =
      first > 0 && get(agreement + first - 1) != Agreement::kPasses ? 1 : 0;
  for (uint64_t starts = failed & ~(failed << 1 | failed_before); starts != 0;
       starts &= starts - 1) {
    const int start = first + first_bit(starts);
    int end = start + 1;
    while (end < width && get(agreement + end) != Agreement::kPasses) ++end;
    if (start == 0 && end == width) return;

    const int background = min(get(disparity + (start > 0 ? start - 1 : end)),
                               get(disparity + (end < width ? end : start - 1)));
    const int leeway = start > 0 && end < width ? 1 : 0;
    for (int x = start; x < end; ++x) {
      const int own = get(disparity + x);
      put(disparity + x, abs(own - background) > leeway ? background : own);
    }
  }
}
CELLULAR_KERNEL(FillOcclusions);

/// Disparities with weights.
class Ballot {
 public:
  LANE_FN Ballot(int disparity, int weight) : lowest_(disparity), highest_(disparity) {
    add(disparity, weight);
  }

  LANE_FN void add(int disparity, int weight) {
    // Neighbouring samples mostly agree, which keeps the list short.
    if (size_ == 0 || votes_[size_ - 1].disparity != disparity) votes_[size_++] = {disparity, 0};
    votes_[size_ - 1].weight += weight;
    total_ += weight;
    lowest_ = min(lowest_, disparity);
    highest_ = max(highest_, disparity);
  }

  /// The lower one wins a tie.
  LANE_FN int median() const {
    int low = lowest_;
    for (int high = highest_; low < high;) {
      const int middle = (low + high) >> 1;
      int above = 0;
      for (int i = 0; i < size_; ++i)
        above += votes_[i].weight & -static_cast<int>(votes_[i].disparity > middle);
      if (above > total_ / 2) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

 private:
  struct Vote {
    int disparity;
    int weight;
  };

  Array<Vote, VoteOnOcclusions::kSide * VoteOnOcclusions::kSide> votes_;
  int size_ = 0;
  int total_ = 0;
  int lowest_;
  int highest_;
};

LANE_FN void run(const VoteOnOcclusions& k, Item item) {
  constexpr int kRadius = VoteOnOcclusions::kRadius;
  constexpr int kStep = VoteOnOcclusions::kStep;
  const int x = item.x;
  const int y = item.y;
  if (get(k.agreement.row(y) + x) != Agreement::kFails) return;
  const int width = k.disparity.width;
  const auto is_inside = [&](int disparity) { return x - disparity >= 0 && x - disparity < width; };
  const auto would_hide = [&](int disparity) {
    return is_inside(disparity) &&
           get(k.agreement.layer(1).row(y) + x - disparity) != Agreement::kFails &&
           get(k.disparity.layer(1).row(y) + x - disparity) < disparity - 1;
  };
  const auto channel = [&](int c, int at_x, int at_y) -> int {
    return get(k.colour.layer(c).row(at_y) + at_x);
  };
  const Array<int, 3> colour{channel(0, x, y), channel(1, x, y), channel(2, x, y)};

  const int own = get(k.disparity.row(y) + x);
  Ballot ballot(own, would_hide(own) ? 1 : is_inside(own) ? k.own_weight : k.border_weight);
  for (int j = -min(kRadius, y / kStep); j <= min(kRadius, (k.disparity.height - 1 - y) / kStep);
       ++j) {
    for (int i = -min(kRadius, x / kStep); i <= min(kRadius, (width - 1 - x) / kStep); ++i) {
      const int at_x = x + i * kStep;
      const int at_y = y + j * kStep;
      if (get(k.agreement.row(at_y) + at_x) != Agreement::kPasses) continue;
      int step = 0;
      LANE_UNROLL for (int c = 0; c < 3; ++c) step =
          max(step, abs(channel(c, at_x, at_y) - colour[c]));
      const int disparity = get(k.disparity.row(at_y) + at_x);
      if (step >= VoteOnOcclusions::kColourSteps || would_hide(disparity)) continue;
      ballot.add(disparity,
                 k.colour_weight[step] *
                     k.place_weight[(j + kRadius) * VoteOnOcclusions::kSide + i + kRadius]);
    }
  }
  put(k.disparity.row(y) + x, ballot.median());
}
CELLULAR_KERNEL(VoteOnOcclusions);

}  // namespace cellular::LANE_LAYER
