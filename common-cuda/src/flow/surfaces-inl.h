#pragma once

#include "flow/patch-inl.h"
#include "flow/surfaces.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const SampleSurfaces& k, Item square) {
  constexpr int kSide = Surfaces::kSide;
  int least = INT32_MAX;
  Item best{};
  for (int i = 0; i < kSide * kSide && least > 0; ++i) {
    const Item pixel{
        min(square.x * kSide + (i + kSide / 2) % kSide, k.fill.distance.width - 1),
        min(square.y * kSide + (i / kSide + kSide / 2) % kSide, k.fill.distance.height - 1),
        square.layer};
    if (get(pixel.in(k.fill.distance)) >= least) continue;
    least = get(pixel.in(k.fill.distance));
    best = pixel;
  }
  const auto sample = [&](int layer) {
    return Item{square.x, square.y, Surfaces::kSampleLayers * square.layer + layer}.in(
        k.surfaces.samples);
  };
  LANE_UNROLL for (int c = 0; c < 2; ++c) {
    put(sample(c), get(k.fill.before.layer(2 * square.layer + c).row(best.y) + best.x));
  }
  put(sample(Surfaces::kTrust),
      least < Fill::kUnreached
          ? 1 / (1 + static_cast<float>(least) / SampleSurfaces::kHalfTrustDistance)
          : 0);
}
CELLULAR_KERNEL(SampleSurfaces);

/// For u and for v: a value, and its rises across and down.
using AffineMotion = Array<Array<Floats, 3>, 2>;

class AffineFit {
 public:
  LANE_FN void add(int x, int y, const Array<Floats, 2>& flow, Floats weight) {
    const Array<Floats, 3> by{weight, weight * x, weight * y};
    second_ = {second_[0] + by[1] * x, second_[1] + by[1] * y, second_[2] + by[2] * y};
    LANE_UNROLL for (int i = 0; i < 3; ++i) {
      first_[i] += by[i];
      LANE_UNROLL for (int c = 0; c < 2; ++c) flow_[c][i] += by[i] * flow[c];
    }
  }

  LANE_FN AffineMotion solution() const {
    const Floats x = first_[1] / first_[0];
    const Floats y = first_[2] / first_[0];
    const Floats ridge = first_[0] * FitSurfaces::kRidge;
    const Floats xx = second_[0] - first_[1] * x + ridge;
    const Floats xy = second_[1] - first_[1] * y;
    const Floats yy = second_[2] - first_[2] * y + ridge;
    const Floats scale = 1.F / (xx * yy - xy * xy);
    AffineMotion motion;
    LANE_UNROLL for (int c = 0; c < 2; ++c) {
      const Floats with_x = flow_[c][1] - flow_[c][0] * x;
      const Floats with_y = flow_[c][2] - flow_[c][0] * y;
      const Floats across = (with_x * yy - with_y * xy) * scale;
      const Floats down = (with_y * xx - with_x * xy) * scale;
      motion[c] = {flow_[c][0] / first_[0] - across * x - down * y, across, down};
    }
    return motion;
  }

 private:
  // Weighted sums: of 1, x and y; of xx, xy and yy; and of the flow times the first three. The
  // first starts above 0, for a window that has no trusted sample.
  Array<Floats, 3> first_{1e-3F, 0, 0};
  Array<Floats, 3> second_{0, 0, 0};
  AffineMotion flow_{{{{0, 0, 0}}, {{0, 0, 0}}}};
};

LANE_FN void run(const FitSurfaces& k, Strip<float> at) {
  const Plane<const float> samples = k.surfaces.samples.layer(Surfaces::kSampleLayers * at.layer);
  const auto sample = [&](int layer, int dx, int dy) {
    return keep(lanes_between<float, at.kWidth>(-dx - at.x, samples.width - dx - at.x),
                at.load(samples.layer(layer), dx, dy));
  };
  const Array<Floats, 2> own{sample(Surfaces::kU, 0, 0), sample(Surfaces::kV, 0, 0)};
  const Floats tolerance =
      FitSurfaces::kTolerance + FitSurfaces::kRelativeTolerance * (abs(own[0]) + abs(own[1]));
  const Floats sharpness = 1.F / (tolerance * tolerance);

  AffineMotion motion{{{{0, 0, 0}}, {{0, 0, 0}}}};  // Less the square's own sample.
  for (const int step : k.steps.at) {
    const int reach = FitSurfaces::kRadius * step;
    AffineFit fit;
    for (int dy = -reach; dy <= reach; dy += step) {
      if (at.y + dy < 0 || at.y + dy >= samples.height) continue;
      for (int dx = -reach; dx <= reach; dx += step) {
        Array<Floats, 2> flow;
        Floats miss = 0;
        LANE_UNROLL for (int c = 0; c < 2; ++c) {
          flow[c] = sample(c, dx, dy) - own[c];
          const Floats off = flow[c] - (motion[c][0] + motion[c][2] * dy + motion[c][1] * dx);
          miss += off * off;
        }
        const Floats fits = rough_inverse(1.F + miss * sharpness);
        fit.add(dx, dy, flow, sample(Surfaces::kTrust, dx, dy) * fits * fits);
      }
    }
    motion = fit.solution();
  }
  LANE_UNROLL for (int c = 0; c < 2; ++c) {
    motion[c][0] += own[c];
    LANE_UNROLL for (int i = 0; i < 3; ++i) {
      at.store(k.surfaces.motions.layer(Surfaces::kMotionLayers * at.layer + 3 * c + i),
               motion[c][i]);
    }
  }
}
CELLULAR_KERNEL(FitSurfaces);

LANE_FN Label extended_motion(const AcceptFill& k, Item pixel) {
  constexpr int kSide = Surfaces::kSide;
  const int x = column_of(get(pixel.in(k.fill.source)));
  const int y = row_of(get(pixel.in(k.fill.source)));
  const Plane<const float> motions =
      k.surfaces.motions.layer(Surfaces::kMotionLayers * pixel.layer);
  Array<float, 2> at_source;
  Array<float, 2> here;
  float miss = 0;
  LANE_UNROLL for (int c = 0; c < 2; ++c) {
    const auto term = [&](int i) {
      return get(motions.layer(3 * c + i).row(y / kSide) + x / kSide);
    };
    const auto rise = [&](int dx, int dy) {
      return (term(1) * static_cast<float>(dx) + term(2) * static_cast<float>(dy)) / kSide;
    };
    at_source[c] = get(k.fill.before.layer(2 * pixel.layer + c).row(y) + x);
    here[c] = at_source[c] + rise(pixel.x - x, pixel.y - y);
    miss += abs(term(0) + rise(x % kSide - kSide / 2, y % kSide - kSide / 2) - at_source[c]);
  }
  return miss < AcceptFill::kOtherSurface ? label_of(here[0], here[1])
                                          : label_of(at_source[0], at_source[1]);
}

LANE_FN void run(const AcceptFill& k, Item item) {
  const Plane<float> field = k.field.layer(2 * item.layer);
  for (int x = item.x * AcceptFill::kRun; x < min((item.x + 1) * AcceptFill::kRun, field.width);
       ++x) {
    const Item pixel{x, item.y, item.layer};
    if (get(pixel.in(k.fill.source)) == place_of(x, item.y)) continue;
    const Label own = label_at(field, x, item.y);
    const Label offer = extended_motion(k, pixel);
    const int least_change = stays_inside(field, x, item.y, offer)
                                 ? AcceptFill::kLeastChange
                                 : AcceptFill::kLeastChangeOutside;
    if (distance(own, offer) < least_change) continue;
    const Patch<true> patch(k.fill.frames, item.layer, x, item.y);
    if (patch.is_in_frame(own) && patch.is_in_frame(offer)) {
      const int cost = 16 * patch(own);
      if (cost < AcceptFill::kKeepOverShiftRatio * patch.one_pixel_cost() &&
          cost < AcceptFill::kKeepOverFillRatio * patch(offer))
        continue;
    }
    set_label(field, x, item.y, offer);
  }
}
CELLULAR_KERNEL(AcceptFill);

}  // namespace cellular::LANE_LAYER
