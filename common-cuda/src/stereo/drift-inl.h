#pragma once

#include "runtime/lanes/lanes.h"
#include "stereo/drift.h"

namespace cellular::LANE_LAYER {

LANE_FN int nearest_whole(float value) {
  return static_cast<int>(value + (value < 0 ? -0.5F : 0.5F));
}

// From -1 to 1 along a side.
LANE_FN float place_along(int side, int position) {
  return static_cast<float>(2 * position) / static_cast<float>(side) - 1;
}

/// How far a patch of the right view must move on to fit the left view's.
struct PatchStep {
  float x;
  float y;
  float variance;  ///< Of y.
};

// The patches start at (x, y) and at (x + dx, y + dy). Their means do not count.
LANE_FN PatchStep step_of_patch(const Plane<const uint8_t>& greys, int x, int y, int dx, int dy) {
  constexpr int kRun = 8;
  constexpr int kPixels = TrackProbes::kWidth * TrackProbes::kHeight;
  using Ints = Vec<int32_t, kRun>;
  enum : int { kX, kY, kE, kXX, kXY, kYY, kXE, kYE, kEE, kSums };
  Array<Ints, kSums> sums{0, 0, 0, 0, 0, 0, 0, 0, 0};
  for (int row = y; row < y + TrackProbes::kHeight; ++row) {
    const auto rows_around = [&](int view, int middle, int first) {
      const Plane<const uint8_t> grey = greys.layer(view);
      return Array<const uint8_t*, 3>{grey.clamped_row(middle - 1) + first,
                                      grey.clamped_row(middle) + first,
                                      grey.clamped_row(middle + 1) + first};
    };
    const auto left = rows_around(0, row, x);
    const auto right = rows_around(1, row + dy, x + dx);
    for (int i = 0; i < TrackProbes::kWidth; i += kRun) {
      const auto at = [&](const uint8_t* line) { return convert<int32_t>(load<kRun>(line + i)); };
      const auto both = [&](int line, int side) {
        return at(left[line] + side) + at(right[line] + side);
      };
      // Four times the gradient.
      const Ints gx = both(1, 1) - both(1, -1);
      const Ints gy = both(2, 0) - both(0, 0);
      const Ints e = at(left[1]) - at(right[1]);
      const Array<Ints, kSums> terms{gx, gy, e, gx * gx, gx * gy, gy * gy, gx * e, gy * e, e * e};
      LANE_UNROLL for (int term = 0; term < kSums; ++term) sums[term] += terms[term];
    }
  }
  Array<float, kSums> total;
  LANE_UNROLL for (int term = 0; term < kSums; ++term) total[term] =
      static_cast<float>(sum(sums[term]));
  const auto centred = [&](int product, int a, int b) {
    return total[product] - total[a] * total[b] / kPixels;
  };
  // As if there were noise of half a level, which keeps a blank patch where it is.
  constexpr float kNoise = kPixels;
  const float xx = centred(kXX, kX, kX) + kNoise;
  const float yy = centred(kYY, kY, kY) + kNoise;
  const float xy = centred(kXY, kX, kY);
  const float xe = centred(kXE, kX, kE);
  const float ye = centred(kYE, kY, kE);
  const float determinant = max(xx * yy - xy * xy, 1);
  const float along = (yy * xe - xy * ye) / determinant;
  const float down = (xx * ye - xy * xe) / determinant;
  const float residue = max(centred(kEE, kE, kE) - along * xe - down * ye, kNoise / 2);
  return {4 * along, 4 * down, 16 * residue / kPixels * xx / determinant};
}

LANE_FN DriftSample follow_probe(const TrackProbes& k, const Probe& probe) {
  constexpr int kWidth = TrackProbes::kWidth;
  constexpr int kHeight = TrackProbes::kHeight;
  if (get(&probe.guess) == Probe::kNoMatch) return {};
  const int middle_x = (get(&probe.x) + Probe::kSide / 2) << k.probed;
  const int middle_y = (get(&probe.y) + Probe::kSide / 2) << k.probed;
  auto dx = static_cast<float>(get(&probe.guess) - get(&probe.x));
  float dy = 0;
  for (int pass = k.probed; pass > -TrackProbes::kLastSteps; --pass) {
    const int level = max(pass, 0);
    const Plane<const uint8_t>& greys = k.greys[level];
    const int x = middle_x >> level;
    const int whole_x = nearest_whole(dx);
    const int whole_y = nearest_whole(dy);
    if (min(x, x + whole_x) < 0 || max(x, x + whole_x) >= greys.width) return {};
    const PatchStep step =
        step_of_patch(greys, x - kWidth / 2, (middle_y >> level) - kHeight / 2, whole_x, whole_y);
    const float scale = level > 0 ? 2 : 1;
    dx = (static_cast<float>(whole_x) + clamp(step.x, -1, 1)) * scale;
    dy = (static_cast<float>(whole_y) + clamp(step.y, -1, 1)) * scale;
    // A step of half a pixel is overestimated from both sides.
    if (level > 0 || max(abs(step.x), abs(step.y)) > 0.7F) continue;
    if (step.variance > TrackProbes::kMostError * TrackProbes::kMostError) return {};
    return {place_along(greys.width, x + whole_x), place_along(greys.height, middle_y), dy,
            1 / (step.variance + TrackProbes::kLeastError * TrackProbes::kLeastError)};
  }
  return {};
}

LANE_FN void run(const TrackProbes& k, Item at) {
  const DriftSample sample = follow_probe(k, k.probes[at.x]);
  DriftSample& to = k.samples[at.x];
  put(&to.u, sample.u);
  put(&to.v, sample.v);
  put(&to.rows, sample.rows);
  put(&to.weight, sample.weight);
}
CELLULAR_KERNEL(TrackProbes);

template <class F>
LANE_FN void for_drift_samples(const FitDrift& k, const F& f) {
  for (int i = 0; i < FitDrift::kSamples; ++i) {
    const DriftSample& each = k.samples[i];
    if (const float weight = get(&each.weight); weight > 0)
      f(DriftSample{get(&each.u), get(&each.v), get(&each.rows), weight});
  }
}

// Least squares, in which a sample counts for less the farther it is from `last`, and for nothing
// from `reach` rows on.
LANE_FN DriftPlane refit_drift(const FitDrift& k, const DriftPlane& last, float reach) {
  enum : int { kOne, kU, kV, kR, kUU, kUV, kVV, kUR, kVR, kSums };
  Array<float, kSums> sums{};
  for_drift_samples(k, [&](const DriftSample& sample) {
    const auto [u, v, rows, weight] = sample;
    const float off = (rows - last.at(u, v)) / reach;
    const float trust = max(1 - off * off, 0);
    const Array<float, kSums> terms{1, u, v, rows, u * u, u * v, v * v, u * rows, v * rows};
    LANE_UNROLL for (int i = 0; i < kSums; ++i) sums[i] += weight * trust * trust * terms[i];
  });
  if (sums[kOne] == 0) return last;
  const auto mean = [&](int term) { return sums[term] / sums[kOne]; };
  // Samples that lie along one line give no slope across it.
  constexpr float kLeastSpread = 0.01F;
  const float uu = mean(kUU) - mean(kU) * mean(kU) + kLeastSpread;
  const float vv = mean(kVV) - mean(kV) * mean(kV) + kLeastSpread;
  const float uv = mean(kUV) - mean(kU) * mean(kV);
  const float ur = mean(kUR) - mean(kU) * mean(kR);
  const float vr = mean(kVR) - mean(kV) * mean(kR);
  const float roll = (vv * ur - uv * vr) / (uu * vv - uv * uv);
  const float zoom = (uu * vr - uv * ur) / (uu * vv - uv * uv);
  return {mean(kR) - roll * mean(kU) - zoom * mean(kV), roll, zoom};
}

LANE_FN DriftPlane load_drift(const DriftPlane* drift) {
  return {get(&drift->offset), get(&drift->roll), get(&drift->zoom)};
}

LANE_FN bool has_drift(const DriftPlane& drift) {
  return drift.offset != 0 || drift.roll != 0 || drift.zoom != 0;
}

LANE_FN void run(const FitDrift& k, Item /*only*/) {
  DriftPlane fit{};
  for (int halvings = 0; halvings < 4; ++halvings)
    fit = refit_drift(k, fit, FitDrift::kAgreement * static_cast<float>(16 >> halvings));

  const DriftPlane last = k.follows ? load_drift(k.drift) : DriftPlane{};
  int samples = 0;
  int agreeing = 0;
  float size = 0;
  float change = 0;
  for_drift_samples(k, [&](const DriftSample& sample) {
    const float rows = fit.at(sample.u, sample.v);
    ++samples;
    if (abs(sample.rows - rows) > FitDrift::kAgreement) return;
    ++agreeing;
    size += rows * rows;
    change += (rows - last.at(sample.u, sample.v)) * (rows - last.at(sample.u, sample.v));
  });
  const auto exceeds = [&](float squares, float rows) {
    return squares > rows * rows * static_cast<float>(agreeing);
  };
  const bool stands = agreeing >= FitDrift::kLeastSamples && 2 * agreeing > samples;
  put(k.is_aligned, stands && !exceeds(size, FitDrift::kMostDrift) ? 1 : 0);
  if (!stands) {
    fit = k.persists ? last : DriftPlane{};
  } else if (!exceeds(change, FitDrift::kSteadiness)) {
    fit = last;
  } else if (!exceeds(size, FitDrift::kLeastDrift) || exceeds(size, FitDrift::kMostDrift)) {
    fit = {};
  }
  put(&k.drift->offset, fit.offset);
  put(&k.drift->roll, fit.roll);
  put(&k.drift->zoom, fit.zoom);
}
CELLULAR_KERNEL(FitDrift);

LANE_FN void run(const CopyDriftedView& k, Strip<uint8_t> at) {
  if (!has_drift(load_drift(k.drift))) return;
  LANE_UNROLL for (int c = 0; c < StereoFeatures::kColourLayers; ++c)
      at.store(k.to.layer(c), at.load(k.from.layer(c)));
}
CELLULAR_KERNEL(CopyDriftedView);

LANE_FN void run(const UndoDrift& k, Strip<int16_t> at) {
  constexpr int kRun = UndoDrift::kRun;
  static_assert(kRun % Strip<int16_t>::kWidth == 0);
  const DriftPlane drift = load_drift(k.drift);
  if (!has_drift(drift)) return;
  const float rows =
      drift.at(place_along(k.to.width, min(at.x / kRun * kRun + kRun / 2, k.to.width)),
               place_along(k.to.height, at.y));
  const int sixteenths = nearest_whole(rows * 16 / static_cast<float>(1 << k.level));
  // Catmull and Rom's weights, in 64ths.
  const int t = sixteenths & 15;
  const int before = (t * (t * (32 - t) - 256) + 64) >> 7;
  const int next = (t * (t * (64 - 3 * t) + 256) + 64) >> 7;
  const int last = (t * t * (t - 16) + 64) >> 7;
  LANE_UNROLL for (int c = 0; c < StereoFeatures::kColourLayers; ++c) {
    const auto tap = [&](int dy) {
      return convert<int16_t>(at.load(k.from.layer(c), 0, (sixteenths >> 4) + dy));
    };
    const auto sum =
        tap(-1) * before + tap(0) * (64 - before - next - last) + tap(1) * next + tap(2) * last;
    at.store(k.to.layer(c), convert<uint8_t>((sum + 32) >> 6), StereoFeatures::kMargin);
  }
}
CELLULAR_KERNEL(UndoDrift);

}  // namespace cellular::LANE_LAYER
