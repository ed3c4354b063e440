#pragma once

#include "imaging/depth.h"
#include "runtime/lanes/lanes.h"
#include "runtime/random.h"

namespace cellular::LANE_LAYER {

/// Floats are held within this, so that no difference overflows. NaN is sorted after it.
inline constexpr float kLargestValue = 1e30F;
inline constexpr float kNoValue = 2 * kLargestValue;

LANE_FN float value_at(const Frame& frame, int index, int y) {
  const uint8_t* const row = frame.planes[0].row(y);
  if (frame.layout == Frame::Layout::floats) {
    const float value = get(reinterpret_cast<const float*>(row) + index);
    return abs(value) <= kLargestValue ? value : kNoValue;
  }
  const int value = get(reinterpret_cast<const uint16_t*>(row) + index);
  return static_cast<float>(
      min(frame.swaps_bytes ? (value << 8 | value >> 8) & 0xFFFF : value, frame.highest));
}

// One from a random place in each equal part of the frames, so that no pattern can hide.
LANE_FN void take_samples(const FitDepthCurve& k, const Team& team,
                          FitDepthCurve::Scratch& scratch) {
  team.items(k.samples, [&](int i) {
    const Frame& frame = k.frames[i % 2];
    const int64_t pixels = int64_t{frame.width} * frame.height;
    const auto draw = static_cast<int64_t>(random_bits(0, 0, i / 2, 0) >> 1);
    const int64_t pixel = (i / 2 * pixels + draw % pixels) / (k.samples / 2);
    const auto x = static_cast<int>(pixel % frame.width);
    const auto at = [&](int column) {
      return value_at(frame, column * frame.packing.values + i / 2 % min(frame.packing.values, 3),
                      static_cast<int>(pixel / frame.width));
    };
    put(&scratch.sorted[0][i], at(x));
    put(&scratch.sorted[1][i], at(x) == kNoValue ? kNoValue : abs(at(x) - at(max(x - 1, 0))));
  });
}

// A bitonic network, on both lists at once.
LANE_FN void sort_samples(int count, const Team& team, FitDepthCurve::Scratch& scratch) {
  for (int run = 2; run <= count; run *= 2) {
    for (int distance = run / 2; distance > 0; distance /= 2) {
      team.items(count / 2, [&](int i) {
        const int first = 2 * i - (i & (distance - 1));
        const int turn = (first & run) == 0 ? 0 : distance;
        for (float* const list : scratch.sorted) {
          const float a = get(list + first);
          const float b = get(list + first + distance);
          put(list + first + turn, min(a, b));
          put(list + first + distance - turn, max(b, a));
        }
      });
    }
  }
}

LANE_FN float level_of(const DepthCurve& curve, float value) {
  float level = 0;
  for (int i = 0; i < get(&curve.count); ++i) {
    const DepthCurve::Segment& segment = curve.segments[i];
    level += clamp(value - get(&segment.start), 0, get(&segment.width)) * get(&segment.slope);
  }
  return level;
}

/// Makes a curve from the sorted samples, in one item.
class CurveFitter {
 public:
  LANE_FN CurveFitter(FitDepthCurve::Scratch& scratch, int samples, bool has_floats)
      : knots_(scratch.knots), has_floats_(has_floats) {
    const float* const values = scratch.sorted[0];
    int count = samples;
    while (count > 0 && get(values + count - 1) == kNoValue) --count;
    place_knots(values, count);
    const float grain = count > 0 ? min(get(&scratch.sorted[1][count / 2]), kLargestValue) : 0;
    const float usual = body();
    noise_span_ = kNoiseSpanInGrains * clamp(2 * grain - usual / kPlainBodyInGrains, 0, grain);
    widest_ = max(max(usual / kWidestShareDivisor, max(kWidestShareInGrains * grain, noise_span_)),
                  has_floats ? 0 : kLeastWidest);
    if (usual < kLeastFloatSpan) widest_ = kNoValue;
  }

  LANE_FN void write(DepthCurve& curve) const {
    if (is_widened_) return write_line(curve, 0, 0, UINT16_MAX, 1.F / 256);
    if (step_ > 1) return undo_scaling(curve);
    float total = 0;
    for (int i = 0; i < kSegments; ++i) total += allowed(i);
    const bool is_unit = has_floats_ && knot(kSegments - 1) <= 1;
    float range = is_unit ? 1 : 256;
    while (!is_unit && range <= knot(kSegments - 1)) range *= 2;
    const float used = total - allowed(0) - allowed(kSegments - 1);
    const bool fits_bytes = !has_floats_ && range == 256 && (used > 0 || knot(kSegments) < range);
    if (knot(1) < 0 || (used < kLeastFill * range && !fits_bytes)) return stretch(total, curve);

    // An ordinary picture keeps its contrast, and the very levels that it has in 8 bits.
    is_unit ? write_line(curve, 0.5F, 0, 1, 255) : write_line(curve, 0, 0, range - 1, 256 / range);
  }

  /// Whether a curve clips little of these frames, and gives them half the contrast of `best`.
  LANE_FN bool suits(const DepthCurve& curve, const DepthCurve& best) const {
    const float low = knot(2);
    const float high = knot(kSegments - 2);
    const DepthCurve::Segment& last = curve.segments[get(&curve.count) - 1];
    return low >= get(&curve.segments[0].start) && high <= get(&last.start) + get(&last.width) &&
           2 * (level_of(curve, high) - level_of(curve, low)) >=
               level_of(best, high) - level_of(best, low);
  }

 private:
  static constexpr int kSegments = DepthCurve::kMostSegments;
  /// Each tail is one sample in this many, so that hot and dead pixels fall into the tails.
  static constexpr int kSamplesPerTail = 200;
  /// No share counts as wider than the body divided by this. More keeps more contrast beside a hot
  /// object, and less within it.
  static constexpr float kWidestShareDivisor = 3;
  /// But it may be as wide as this many grains, which are the usual step between neighbours.
  static constexpr float kWidestShareInGrains = 8;
  /// A body of no more grains than this is the noise of a plain background, and one of twice as
  /// many is a picture. Noise would drown a small object that the sample missed, so the levels are
  /// then spread over kNoiseSpanInGrains.
  static constexpr float kPlainBodyInGrains = 3;
  static constexpr float kNoiseSpanInGrains = 80;
  static constexpr float kWidestTailDivisor = 4;
  static constexpr float kLeastWidest = 64;  ///< Of whole values, which are never spread out.
  static constexpr float kLeastFloatSpan = 1e-30F;
  /// Data that fills this much of a usual range, from 0 to 1 or a power of two, is not stretched.
  static constexpr float kLeastFill = 0.7F;

  /// Values on a lattice are taken for a scaled 8-bit picture if they span this many steps.
  static constexpr int kLeastSteps = 32;
  static constexpr int kWidening = 257;  ///< The usual factor from 8 bits to 16.

  static LANE_FN void set(DepthCurve::Segment& segment, float start, float width, float slope) {
    put(&segment.start, start);
    put(&segment.width, width);
    put(&segment.slope, slope);
  }

  static LANE_FN void write_line(DepthCurve& curve, float base, float start, float width,
                                 float slope) {
    put(&curve.count, 1);
    put(&curve.base, base);
    set(curve.segments[0], start, width, slope);
  }

  LANE_FN float knot(int i) const { return get(knots_ + i); }
  LANE_FN float width(int i) const { return knot(i + 1) - knot(i); }
  LANE_FN float allowed(int i) const {
    return min(width(i), i == 0 || i == kSegments - 1 ? widest_ / kWidestTailDivisor : widest_);
  }

  // Samples at the lowest or the highest value are taken to be clipped, however many they are.
  LANE_FN void place_knots(const float* values, int count) {
    const auto value = [&](int i) { return count > 0 ? get(values + i) : 0; };
    int first = 0;
    int last = count - 1;
    while (first < count && value(first) == value(0)) ++first;
    while (last >= 0 && value(last) == value(count - 1)) --last;
    if (first > last) {
      first = 0;
      last = count - 1;
    }
    const int tail = (last - first) / kSamplesPerTail;
    for (int i = 0; i <= DepthCurve::kShares; ++i) {
      put(knots_ + 1 + i,
          value(first + tail + (last - first - 2 * tail) * i / DepthCurve::kShares));
    }
    put(knots_, value(0));
    put(knots_ + kSegments, value(count - 1));
    if (has_floats_) return;
    find_lattice(values + first, last + 1 - first);
    is_widened_ = value(count - 1) > 0;
    for (int i = 0; i < count && is_widened_; ++i)
      is_widened_ = static_cast<int>(value(i)) % kWidening == 0;
  }

  LANE_FN void find_lattice(const float* values, int count) {
    lowest_ = static_cast<int>(get(values));
    highest_ = static_cast<int>(get(values + count - 1));
    int step = 0;
    for (int i = 1; i < count && step != 1; ++i) {
      for (int rest = static_cast<int>(get(values + i)) - lowest_; rest != 0;) {
        const int next = step % rest;
        step = rest;
        rest = next;
      }
    }
    const int span = highest_ - lowest_;
    if (step <= kWidening && span >= kLeastSteps * step && span <= 255 * step) step_ = step;
  }

  // More contrast would show nothing more. An offset is dropped only if the levels need it.
  LANE_FN void undo_scaling(DepthCurve& curve) const {
    const int spare_steps = 255 - (highest_ - lowest_) / step_;
    const int start = highest_ / step_ <= 255 ? lowest_ % step_ : lowest_ - spare_steps / 2 * step_;
    const auto step = static_cast<float>(step_);
    write_line(curve, 0.5F, static_cast<float>(start), 255 * step, 1 / step);
  }

  /// The total width of the narrowest three quarters of the shares that have any.
  LANE_FN float body() const {
    float total = 0;
    for (int i = 1; i <= DepthCurve::kShares; ++i) {
      int narrower = 0;
      int all = 0;
      for (int j = 1; j <= DepthCurve::kShares; ++j) {
        all += width(j) > 0 ? 1 : 0;
        narrower += width(j) > 0 && width(j) < width(i) ? 1 : 0;
      }
      if (4 * narrower < 3 * all) total += width(i);
    }
    return total;
  }

  LANE_FN void stretch(float total, DepthCurve& curve) const {
    const float flat = !has_floats_ ? 255 : total < kLeastFloatSpan ? max(abs(knot(0)), 1) : 0;
    const float least = max(flat, noise_span_);
    const float gain = 255 / max(total, least);
    // Levels that are left over go to values that the sample missed. A flat frame of whole values
    // then has the brightness that its highest 8 bits give it.
    const float spare = max(least - total, 0);
    const float for_noise = clamp((noise_span_ - total) / 2, 0, max(knot(0), 0));
    const float below = has_floats_ ? spare / 2 : max(spare * (knot(0) / UINT16_MAX), for_noise);
    float start = knot(0) - below;
    int count = 0;
    const auto end_segment = [&](float end, float slope) {
      if (end > start) set(curve.segments[count++], start, end - start, slope);
      start = end;
    };
    for (int i = 0; i < kSegments; ++i) {
      if (allowed(i) == width(i)) continue;
      end_segment(knot(i), gain);
      end_segment(knot(i + 1), gain * (allowed(i) / width(i)));
    }
    end_segment(knot(kSegments) + (spare - below), gain);
    put(&curve.count, count);
    put(&curve.base, 0.5F);
  }

  float* knots_;
  bool has_floats_;
  float widest_ = 0;
  float noise_span_ = 0;
  bool is_widened_ = false;
  // Of whole values that are not clipped. The step is 0 or 1 unless they lie on a lattice.
  int lowest_ = 0;
  int highest_ = 0;
  int step_ = 0;
};

LANE_FN void run(const FitDepthCurve& k, Team team, FitDepthCurve::Scratch& scratch) {
  take_samples(k, team, scratch);
  sort_samples(k.samples, team, scratch);
  team.items(1, [&](int /*only*/) {
    const CurveFitter fitter(scratch, k.samples, k.frames[0].layout == Frame::Layout::floats);
    fitter.write(*k.fresh);
    if (!k.has_held || !fitter.suits(*k.held, *k.fresh)) fitter.write(*k.held);
  });
}
CELLULAR_KERNEL(FitDepthCurve);

LANE_FN void run(const ApplyDepthCurve& k, Strip<uint8_t> at) {
  const uint8_t* const row = k.frame.planes[0].row(at.y);
  Strip<uint8_t>::Of<float> values;
  if (k.frame.layout == Frame::Layout::floats) {
    values = load<at.kWidth>(reinterpret_cast<const float*>(row) + at.x, at.count);
    values = clamp(select(abs(values) >= 0, values, -kLargestValue), -kLargestValue, kLargestValue);
  } else {
    const auto words = load<at.kWidth>(reinterpret_cast<const uint16_t*>(row) + at.x, at.count);
    values =
        convert<float>(min(with_bytes_swapped_if(k.frame.swaps_bytes, words), k.frame.highest));
  }
  Strip<uint8_t>::Of<float> levels = get(&k.curve->base);
  for (int i = 0, count = get(&k.curve->count); i < count; ++i) {
    const DepthCurve::Segment& segment = k.curve->segments[i];
    levels += clamp(values - get(&segment.start), 0, get(&segment.width)) * get(&segment.slope);
  }
  at.store(k.to, convert<uint8_t>(levels));
}
CELLULAR_KERNEL(ApplyDepthCurve);

}  // namespace cellular::LANE_LAYER
