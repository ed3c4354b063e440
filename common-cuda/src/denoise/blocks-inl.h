#pragma once

#include "denoise/cosine-inl.h"

namespace cellular::LANE_LAYER {

/// For scalars and for vectors. What is still outside a tiny picture takes its border.
template <class T>
LANE_FN T mirrored(T place, int side) {
  return clamp(min(max(place, -1 - place), 2 * side - 1 - place), 0, side - 1);
}

inline constexpr int kHalfCell = kBlockSide / 2;

LANE_FN void run(const SplitPhases& k, Strip<float> at) {
  const float* const row = k.picture.row(mirrored(at.y - kBlockSide, k.picture.height));
  const int first = at.x * kHalfCell - kBlockSide;
  Array<Floats, kHalfCell> values;
  if (first >= 0 && first + at.kWidth * kHalfCell <= k.picture.width) {
    values = load_interleaved<kHalfCell, at.kWidth>(row + first);
  } else {
    LANE_UNROLL for (int i = 0; i < kHalfCell; ++i) values[i] =
        gather(row, mirrored(Ints::index() * kHalfCell + (first + i), k.picture.width));
  }
  LANE_UNROLL for (int i = 0; i < kHalfCell; ++i) {
    float* const phase = k.phases.row(at.y * kBlockSide + i) + at.x / 2;
    store_split(phase, phase + kHalfCell * k.phases.pitch, values[i]);
  }
}
CELLULAR_KERNEL(SplitPhases);

LANE_FN void run(const JoinPhases& k, Strip<float> at) {
  Array<Floats, kHalfCell> values;
  LANE_UNROLL for (int i = 0; i < kHalfCell; ++i) {
    const float* const phase = k.phases.row((at.y + kBlockSide) * kBlockSide + i) + at.x / 2 + 1;
    values[i] = select((Ints::index() & 1) == 0, load_doubled<at.kWidth>(phase),
                       load_doubled<at.kWidth>(phase + kHalfCell * k.phases.pitch));
  }
  store_interleaved(k.picture.row(at.y) + at.x * kHalfCell, values, at.count);
}
CELLULAR_KERNEL(JoinPhases);

LANE_FN void run(const AverageCells& k, Strip<float> at) {
  Floats total = 0;
  for (int i = 0; i < kBlockArea; ++i)
    total += load<at.kWidth>(k.phases.row(at.y * kBlockArea + i) + at.x);
  at.store(k.means, total * (1.F / kBlockArea));
}
CELLULAR_KERNEL(AverageCells);

class BlockShrinker {
 public:
  LANE_FN BlockShrinker(const ShrinkBlocks& kernel, Strip<float> at)
      : k_(kernel), at_(at), shift_(shift_of(kernel.grid)) {}

  LANE_FN void run() {
    find_powers();
    shrink();
    add_to_sums();
  }

 private:
  // Powers stop here, so that their cubes stay finite.
  static constexpr float kMostPower = 1e9F;

  template <class T>
  LANE_FN T* pixel(const Plane<T>& phases, int x, int y) const {
    const int column = shift_[0] + x;
    return phases.row((at_.y * kBlockSide + shift_[1] + y) * kBlockSide + column % kBlockSide) +
           at_.x + column / kBlockSide;
  }

  LANE_FN Floats covered(const Plane<const float>& cells) const {
    const auto mixed = [](Floats a, Floats b, int shift) {
      return a + (b - a) * (static_cast<float>(shift) / kBlockSide);
    };
    const auto across = [&](const float* row) {
      return mixed(load_replicated<Strip<float>::kWidth>(row, at_.x, cells.width),
                   load_replicated<Strip<float>::kWidth>(row, at_.x + 1, cells.width), shift_[0]);
    };
    return mixed(across(cells.row(at_.y)), across(cells.clamped_row(at_.y + 1)), shift_[1]);
  }

  LANE_FN void transform(Block& cosines, const Plane<const float>& phases) const {
    find_cosines(cosines, [&](int x, int y) {
      prefetch(pixel(phases, x, y + kBlockSide));
      return load<Strip<float>::kWidth>(pixel(phases, x, y));
    });
  }

  LANE_FN void find_powers() {
    const Floats inverse = (1.F / kBlockArea) / covered(k_.variance);
    Array<Floats, kBands> scale;
    LANE_UNROLL for (int band = 0; band < kBands; ++band) {
      scale[band] = inverse * (1 / (k_.spectrum[band] * (1 + k_.rule.tilt * band)));
    }
    transform(cosines_, k_.values);
    if (k_.pilot) transform(powers_, k_.pilot);
    LANE_UNROLL for (int i = 0; i < kBlockArea; ++i) {
      const int u = i / kBlockSide;
      const int v = i % kBlockSide;
      const Floats cosine = k_.pilot ? powers_[u][v] : cosines_[u][v];
      powers_[u][v] = min(cosine * cosine * scale[u + v], kMostPower);
    }
    if (k_.rule.mean == 0) powers_[0][0] = (powers_[0][1] + powers_[1][0]) * 0.5F;
  }

  LANE_FN void shrink() {
    const Shrinkage& rule = k_.rule;
    Floats power = 0;
    LANE_UNROLL for (int u = 0; u < kBlockSide; ++u) {
      const Line& p = powers_[u];
      power += ((p[0] + p[1]) + (p[2] + p[3])) + ((p[4] + p[5]) + (p[6] + p[7]));
    }
    power *= 1.F / kBlockArea;
    const Floats common = power * rule.whole - rule.bias;
    const Floats most = k_.most ? covered(k_.most) : 1;

    Floats removed = 0;
    Floats kept = 0;
    LANE_UNROLL for (int u = 0; u < kBlockSide; ++u) {
      Line near;
      LANE_UNROLL for (int v = 0; v < kBlockSide; ++v) {
        near[v] = powers_[max(u - 1, 0)][v] + powers_[u][v] + powers_[min(u + 1, 7)][v];
      }
      LANE_UNROLL for (int v = 0; v < kBlockSide; ++v) {
        const Floats t =
            max(powers_[u][v] * (u + v == 0 ? rule.mean : rule.own) +
                    (near[max(v - 1, 0)] + near[v] + near[min(v + 1, 7)]) * rule.near + common,
                0);
        const Floats share =
            u + v == 0 && rule.mean == 0 ? 0 : most / (1.F + t * (rule.linear + t * t));
        cosines_[u][v] *= share;
        removed += share * k_.spectrum[u + v];
        kept += (1.F - share) * (1.F - share);
      }
      if (u == 0 && k_.offset) cosines_[0][0] += covered(k_.offset) * kBlockArea;
      cosines_[u] = values_of(cosines_[u]);
    }
    weight_ = 1.F / (kept + ShrinkBlocks::kLeastKept);
    at_.store(k_.weights.layer(k_.grid), weight_);
    if (k_.grid > 0 || !k_.reports) return;
    at_.store(k_.reports.layer(ShrinkBlocks::kRemoved), removed * (1.F / kBlockArea));
    at_.store(k_.reports.layer(ShrinkBlocks::kPower), power);
  }

  LANE_FN void add_to_sums() const {
    LANE_UNROLL for (int y = 0; y < kBlockSide; ++y) {
      const Floats weight = weight_ * (window_at(y) / kBlockArea);
      Line line;
      LANE_UNROLL for (int u = 0; u < kBlockSide; ++u) line[u] = cosines_[u][y];
      line = values_of(line);
      LANE_UNROLL for (int x = 0; x < kBlockSide; ++x) {
        float* const sum = pixel(k_.sums, x, y);
        prefetch(pixel(k_.sums, x, y + kBlockSide));
        const Floats before = k_.grid > 0 ? load<Strip<float>::kWidth>(sum) : 0;
        store(sum, before + line[x] * (weight * window_at(x)));
      }
    }
  }

  const ShrinkBlocks& k_;
  Strip<float> at_;
  Array<int, 2> shift_;
  Block cosines_;
  Block powers_;
  Floats weight_;
};

LANE_FN void run(const ShrinkBlocks& k, Strip<float> at) { BlockShrinker(k, at).run(); }
CELLULAR_KERNEL(ShrinkBlocks);

LANE_FN void run(const RemoveNoise& k, Strip<float> at) {
  Line totals;
  LANE_UNROLL for (int x = 0; x < kBlockSide; ++x) totals[x] = 0;
  for (int grid = 0; grid < k.grids; ++grid) {
    const Array<int, 2> shift = shift_of(grid);
    const int y = at.y - shift[1];
    if (y < 0 || y >= k.weights.height * kBlockSide) continue;
    const float* const weights = k.weights.layer(grid).row(y / kBlockSide) + at.x;
    const Floats own = load<at.kWidth>(weights) * window_at(y % kBlockSide);
    const Floats left =
        keep(at.columns() > 0, load<at.kWidth>(weights - 1)) * window_at(y % kBlockSide);
    const auto add = [&](auto across) {
      LANE_UNROLL for (int x = 0; x < kBlockSide; ++x) totals[x] +=
          (x < across ? left : own) * window_at((x + kBlockSide - across) % kBlockSide);
    };
    LANE_UNROLL for (int across = 0; across < kBlockSide; ++across) {
      if (across == shift[0]) add(across);
    }
  }
  const auto is_covered =
      at.columns() < (at.y < k.weights.height * kBlockSide ? k.weights.width : 0);
  LANE_UNROLL for (int x = 0; x < kBlockSide; ++x) {
    const int row = at.y * kBlockSide + x;
    float* const sum = k.sums.row(row) + at.x;
    store(sum, load<at.kWidth>(k.from.row(row) + at.x) -
                   keep(is_covered, load<at.kWidth>(sum) / totals[x]));
  }
}
CELLULAR_KERNEL(RemoveNoise);

}  // namespace cellular::LANE_LAYER
