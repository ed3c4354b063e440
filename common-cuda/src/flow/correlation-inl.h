#pragma once

#include "flow/correlation.h"
#include "flow/floats-inl.h"

namespace cellular::LANE_LAYER {

/// For scalars and for vectors.
template <class T>
LANE_FN auto correlate(T product, T first_square, T second_square, float least) {
  return product * abs(product) > first_square * second_square * (least * abs(least));
}

LANE_FN int step_for(int side) { return ceil_div(side, CorrelateFrames::kSamples); }

LANE_FN void find_bars(const MatchedFrames& frames, Team team, int32_t* bars) {
  const Array<int, 2> sides{frames.grey[0].width, frames.grey[0].height};
  team.items(2, [&](int i) { put(bars + i, INT16_MAX); });
  team.items(2 * ceil_div(sides[1], step_for(sides[1])), [&](int i) {
    const Plane<const uint8_t>& grey = frames.grey[i % 2];
    const int y = i / 2 * step_for(sides[1]);
    int least = INT32_MAX;
    for (int x = 0; x < sides[0]; x += step_for(sides[0])) {
      if (abs(get(grey.row(y) + x) - get(grey.row(0))) > CorrelateFrames::kBarTolerance)
        least = min(least, min(x, sides[0] - 1 - x));
    }
    team_min(bars, least);
    if (least < INT32_MAX) team_min(bars + 1, min(y, sides[1] - 1 - y));
  });
}

LANE_FN void run(const CorrelateFrames& k, Team team, CorrelateFrames::Scratch& scratch) {
  const MatchedFrames& frames = k.levels[team.x];
  const int width = frames.grey[0].width;
  const int height = frames.grey[0].height;
  find_bars(frames, team, scratch.bars);
  const auto is_in_bar = [&](int axis, int place, int side) {
    constexpr int kEdge = 3;  // The pixels that a bar's edge reaches, through blur and gradient.
    const int bar = get(&scratch.bars[axis]);
    return bar > 0 && 100 * bar < CorrelateFrames::kWidestBarPercent * side &&
           min(place, side - 1 - place) < bar + kEdge;
  };
  const auto gradient = [&](int frame, int x, int y) {
    const Plane<const uint8_t>& grey = frames.grey[frame];
    const auto step = [](const uint8_t* from, const uint8_t* to) {
      return clamp(get(to) - get(from), -CorrelateFrames::kSteepest, CorrelateFrames::kSteepest);
    };
    return Array<int, 2>{step(grey.row(y) + x - 1, grey.row(y) + x + 1),
                         step(grey.clamped_row(y - 1) + x, grey.clamped_row(y + 1) + x)};
  };
  const auto moved = [&](int c, int x, int y) {
    const float flow =
        get(frames.field.layer(c).row(y << frames.levels_apart) + (x << frames.levels_apart));
    return flow / static_cast<float>(1 << frames.levels_apart) +
           static_cast<float>(c == 0 ? x : y) + 0.5F;
  };
  team.items(4, [&](int i) { put(&scratch.sums[i], 0); });
  team.items(ceil_div(height, step_for(height)), [&](int row) {
    const int y = row * step_for(height);
    Array<int32_t, 4> sums{0, 0, 0, 0};
    for (int x = 0; x < width; x += step_for(width)) {
      const float to_x = moved(0, x, y);
      const float to_y = moved(1, x, y);
      const bool stays = to_x >= 0 && to_x < static_cast<float>(width) && to_y >= 0 &&
                         to_y < static_cast<float>(height);
      if (!stays || is_in_bar(0, x, width) || is_in_bar(1, y, height)) continue;
      const auto a = gradient(0, x, y);
      const auto b = gradient(1, static_cast<int>(to_x), static_cast<int>(to_y));
      sums = {sums[0] + a[0] * b[0] + a[1] * b[1], sums[1] + a[0] * a[0] + a[1] * a[1],
              sums[2] + b[0] * b[0] + b[1] * b[1],
              sums[3] + abs(get(frames.grey[0].row(y) + x) - get(frames.grey[1].row(y) + x))};
    }
    LANE_UNROLL for (int i = 0; i < 4; ++i) team_add(&scratch.sums[i], sums[i]);
  });
  team.items(1, [&](int /*only*/) {
    const auto total = [&](int i) { return static_cast<float>(get(&scratch.sums[i])); };
    put(&k.kinship->correlate[team.x],
        correlate(total(0), total(1), total(2), k.least_correlation) ? 1 : 0);
    const auto samples =
        static_cast<float>(ceil_div(width, step_for(width)) * ceil_div(height, step_for(height)));
    const bool has_picture =
        max(total(1), total(2)) >= CorrelateFrames::kLeastMeanSquare * samples ||
        total(3) >= CorrelateFrames::kLeastMeanChange * samples;
    put(&k.kinship->have_picture[team.x], has_picture ? 1 : 0);
  });
}
CELLULAR_KERNEL(CorrelateFrames);

LANE_FN void run(const MultiplyGradients& k, Strip<float> at) {
  if (k.unless_related != nullptr && read(k.unless_related).are_related()) return;
  const MatchedFrames& frames = k.frames;
  const Plane<const uint8_t>& other = frames.grey[1];
  const Ints columns = min(at.columns(), other.width - 1);
  const auto moved = [&](int c, Ints from, int side) {
    const Floats flow = gather(frames.field.layer(c).row(at.y << frames.levels_apart),
                               columns << frames.levels_apart);
    return convert<int32_t>(clamp(
        flow * (1.F / static_cast<float>(1 << frames.levels_apart)) + convert<float>(from) + 0.5F,
        0, side - 1));
  };
  const Ints x = moved(0, columns, other.width);
  const Ints y = moved(1, at.y, other.height);
  const auto own = [&](int dx, int dy) {
    return convert<int32_t>(at.load(frames.grey[0], dx, dy));
  };

  const Array<Ints, 2> a{own(1, 0) - own(-1, 0), own(0, 1) - own(0, -1)};
  const Array<Ints, 2> b = gradient_at(other, x, y);
  at.store(k.products, a[0] * b[0] + a[1] * b[1], MultiplyGradients::kRadius);
  at.store(k.products.layer(1), a[0] * a[0] + a[1] * a[1], MultiplyGradients::kRadius);
  at.store(k.products.layer(2), b[0] * b[0] + b[1] * b[1], MultiplyGradients::kRadius);
}
CELLULAR_KERNEL(MultiplyGradients);

LANE_FN void run(const GradeCorrelation& k, Strip<float> at) {
  constexpr int kRadius = MultiplyGradients::kRadius;
  const bool is_related = read(k.kinship).are_related();
  if (is_related && !k.grades_related) return;
  const auto total = [&](int layer) {
    Ints all = 0;
    for (int dy = -kRadius; dy <= kRadius; ++dy) {
      LANE_UNROLL for (int dx = -kRadius; dx <= kRadius; ++dx) all +=
          at.load(k.products.layer(layer), dx, dy);
    }
    return convert<float>(all);
  };
  const Array<Floats, 3> sums{total(0), total(1), total(2)};
  const auto lacks = [&](float least) {
    return keep(!correlate(sums[0], sums[1], sums[2], least), Ints(1));
  };
  at.store(k.unmatched, is_related ? lacks(GradeCorrelation::kWeakCorrelation)
                                   : lacks(GradeCorrelation::kFairCorrelation) +
                                         lacks(GradeCorrelation::kStrongCorrelation));
}
CELLULAR_KERNEL(GradeCorrelation);

LANE_FN void run(const ZeroUnmatchedFlow& k, Item row) {
  if (read(k.kinship).are_related()) return;
  const int32_t* const unmatched = k.unmatched.row(row.x >> k.levels_apart);
  // With the margin, which enlarging reads.
  for (int x = -1; x <= k.field.width; ++x) {
    const int grade = get(unmatched + (clamp(x, 0, k.field.width - 1) >> k.levels_apart));
    float* const u = k.field.row(row.x) + x;
    float* const v = k.field.layer(1).row(row.x) + x;
    if (grade == 0 || (grade == 1 && abs(get(u)) + abs(get(v)) <= k.longest_weak_motion)) continue;
    put(u, 0);
    put(v, 0);
  }
}
CELLULAR_KERNEL(ZeroUnmatchedFlow);

}  // namespace cellular::LANE_LAYER
