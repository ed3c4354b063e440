#pragma once

#include "denoise/cosine-inl.h"
#include "denoise/patches.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const DescribePatches& k, Strip<float> at) {
  const auto spacing = [](int side, int patches) {
    return static_cast<float>(max(side - DescribePatches::kSide, 0)) / static_cast<float>(patches);
  };
  const Ints left = convert<int32_t>((convert<float>(at.columns()) + 0.5F) *
                                     spacing(k.picture.width, k.patches.width));
  const auto top = static_cast<int>((static_cast<float>(at.y) + 0.5F) *
                                    spacing(k.picture.height, k.patches.height));

  const FlowToPast& flow = k.flow;
  const auto moved = [&](Ints from, int axis) {
    const float* const row = flow.vectors.clamped_row((top + kBlockSide) << flow.halvings[1]);
    const Floats motion = gather(
        row + axis, min((left + kBlockSide) << flow.halvings[0], flow.vectors.width - 1) * 2);
    return convert<int32_t>(
        clamp(convert<float>(from) + motion * (flow.halvings[axis] > 0 ? 0.5F : 1.F) + 0.5F, 0,
              INT16_MAX));
  };
  const Ints last_left = flow.vectors ? moved(left, 0) : left;
  const Ints last_top = flow.vectors ? moved(top, 1) : top;

  Array<Floats, DescribePatches::kLayers> sums;
  LANE_UNROLL for (int i = 0; i < DescribePatches::kLayers; ++i) sums[i] = 0;
  Floats steps = 0;
  for (int block = 0; block < 4; ++block) {
    Block cosines;
    Floats before = 0;
    Floats signal_before = 0;
    find_cosines(cosines, [&](int x, int y) {
      const Floats value = gather(k.picture.clamped_row(top + block / 2 * kBlockSide + y),
                                  min(left + (block % 2 * kBlockSide + x), k.picture.width - 1));
      if (x > 0) sums[DescribePatches::kRepeats] += keep(value == before, Floats(1));
      before = value;
      sums[0] += value;
      const auto last = [&] {
        const Ints row = min(last_top + (block / 2 * kBlockSide + y), k.last.height - 1);
        return gather(k.last.data,
                      row * static_cast<int32_t>(k.last.pitch) +
                          min(last_left + (block % 2 * kBlockSide + x), k.last.width - 1));
      };
      const Floats signal = k.last ? (value - last()) * (1 / kRootOfTwo) : value;
      if (x > 0) {
        const Floats step = abs(signal - signal_before);
        steps += step;
        sums[DescribePatches::kEvenness] += step * step;
      }
      return signal_before = signal;
    });
    LANE_UNROLL for (int i = 1; i < kBlockArea; ++i) {
      const Floats cosine = cosines[i / kBlockSide][i % kBlockSide];
      sums[i / kBlockSide + i % kBlockSide] += cosine * cosine;
    }
  }
  LANE_UNROLL for (int band = 0; band < kBands; ++band) {
    at.store(k.patches.layer(band),
             sums[band] * (1.F / static_cast<float>(4 * kBlockArea * cosines_in(band))));
  }
  at.store(k.patches.layer(DescribePatches::kRepeats), sums[DescribePatches::kRepeats]);
  at.store(k.patches.layer(DescribePatches::kEvenness),
           steps * (1.F / DescribePatches::kPairs) * steps /
               max(sums[DescribePatches::kEvenness], ExpectNoise::kLeast));
}
CELLULAR_KERNEL(DescribePatches);

LANE_FN void run(const ExpectNoise& k, Item cell) {
  const auto place = [&](int index, int axis, int cells) {
    return clamp((index - 1) * (1 << k.halvings[axis]) + 1, 0, cells - 1);
  };
  const Item own{place(cell.x, 0, k.brightness.width), place(cell.y, 1, k.brightness.height), 0};
  put(cell.in(k.variance), max(k.curve.at(get(own.in(k.brightness))), ExpectNoise::kLeast));
}
CELLULAR_KERNEL(ExpectNoise);

}  // namespace cellular::LANE_LAYER
