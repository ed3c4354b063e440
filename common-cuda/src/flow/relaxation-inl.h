#pragma once

#include "flow/bicubic-inl.h"
#include "flow/relaxation.h"

namespace cellular::LANE_LAYER {

inline constexpr float kMostGain = 4;

LANE_FN void run(const FitContrast& k, Team team, FitContrast::Scratch& scratch) {
  const Plane<const float> field = k.field.layer(2 * team.layer);
  const int step = ceil_div(max(field.width, field.height), FitContrast::kSamples);
  const auto contrast = [&](int frame, int x, int y) {
    const Plane<const uint8_t>& luma = k.frames[frame].channels;
    return abs(get(luma.row(y) + x + 1) - get(luma.row(y) + x - 1)) +
           abs(get(luma.clamped_row(y + 1) + x) - get(luma.clamped_row(y - 1) + x));
  };
  team.items(2, [&](int i) { put(&scratch.contrast[i], 1); });
  team.items(ceil_div(field.height, step), [&](int row) {
    const int y = row * step;
    Array<int32_t, 2> sums{0, 0};
    for (int x = 0; x < field.width; x += step) {
      const float to_x = get(field.row(y) + x) + static_cast<float>(x) + 0.5F;
      const float to_y = get(field.layer(1).row(y) + x) + static_cast<float>(y) + 0.5F;
      if (!(to_x >= 0 && to_x < static_cast<float>(field.width) && to_y >= 0 &&
            to_y < static_cast<float>(field.height)))
        continue;
      sums[0] += contrast(team.layer, x, y);
      sums[1] += contrast(1 - team.layer, static_cast<int>(to_x), static_cast<int>(to_y));
    }
    for (int i = 0; i < 2; ++i) team_add(&scratch.contrast[i], sums[i]);
  });
  team.items(1, [&](int /*only*/) {
    const float gain = static_cast<float>(get(&scratch.contrast[0])) /
                       static_cast<float>(get(&scratch.contrast[1]));
    put(k.gains + team.layer, clamp(gain, 1 / kMostGain, kMostGain));
  });
}
CELLULAR_KERNEL(FitContrast);

LANE_FN void run(const WarpFrames& k, Strip<float> at) {
  const Plane<const uint8_t>& other = k.frames[1 - at.layer].channels;
  const Plane<const float> field = k.field.layer(2 * at.layer);
  const Floats moved = bicubic(other, convert<float>(at.columns()) + at.load_exact(field),
                               at.load_exact(field.layer(1)) + at.y) *
                       get(k.gains + at.layer);
  const Floats own = convert<float>(at.load(k.frames[at.layer].channels));
  at.store(k.warped.layer(2 * at.layer), (moved + own) * 0.5F, 2);
  at.store(k.warped.layer(2 * at.layer + 1), moved - own, 1);
}
CELLULAR_KERNEL(WarpFrames);

// The relaxation's energy, linearised around the current field. Robust penalties become weights on
// squared terms.

// Smoothness is about linear in the flow's gradient, and flattens for large jumps.
inline constexpr float kSmoothnessKnee = 0.0015F;  ///< Squared pixels; quadratic below it.
inline constexpr float kFlattening = 0.1F;         ///< For each squared pixel.
inline constexpr float kLinkSharpness = 0.028F;    ///< Links weaken across edges in the frame...
inline constexpr float kWeakestLink = 0.03F;       ///< ...down to this share.

// The data term is L1 on the constancy of the gradient, which a change of light hardly disturbs. It
// is divided by the local contrast, so that it measures pixels rather than grey levels.
inline constexpr float kContrastFloor = 1.5F;  ///< Squared grey levels.
inline constexpr float kDataKnee = 0.17F;      ///< Squared pixels.

/// The weight between each pixel and the one at (dx, dy).
LANE_FN Floats link_weight(const Plane<const float>& field, const Plane<const int32_t>& guide,
                           Strip<float> at, int dx, int dy) {
  const Floats du = at.load(field, dx, dy) - at.load(field);
  const Floats dv = at.load(field.layer(1), dx, dy) - at.load(field.layer(1));
  const Floats jump = du * du + dv * dv;
  const Floats like = likeness(at.load(guide, dx, dy), at.load(guide), kLinkSharpness);
  return (like + kWeakestLink) * rough_rsqrt((jump + kSmoothnessKnee) * (1.F + jump * kFlattening));
}

/// The data term's gradient in a change d of the flow is matrix * d + constant.
struct NormalEquations {
  Array<Floats, 3> matrix;  ///< uu, uv, vv.
  Array<Floats, 2> constant;
};

LANE_FN NormalEquations data_term(const Plane<const float>& warped, const Plane<const float>& field,
                                  Strip<float> at) {
  const auto mean = [&](int dx, int dy) { return at.load(warped, dx, dy); };
  const auto residual = [&](int dx, int dy) { return at.load(warped.layer(1), dx, dy); };
  // Second derivatives are at twice their scale, which the division by contrast cancels.
  const Floats xx = (mean(2, 0) + mean(-2, 0)) * 0.5F - mean(0, 0);
  const Floats yy = (mean(0, 2) + mean(0, -2)) * 0.5F - mean(0, 0);
  const Floats xy = ((mean(1, 1) - mean(-1, 1)) - (mean(1, -1) - mean(-1, -1))) * 0.5F;
  const Floats xt = residual(1, 0) - residual(-1, 0);
  const Floats yt = residual(0, 1) - residual(0, -1);

  const Floats of_xt = rough_inverse(xx * xx + xy * xy + kContrastFloor);
  const Floats of_yt = rough_inverse(xy * xy + yy * yy + kContrastFloor);
  // Where the flow converges, pixels are being covered, and have no match.
  const Floats covered = min(at.load(field, 1, 0) - at.load(field, -1, 0) +
                                 (at.load(field.layer(1), 0, 1) - at.load(field.layer(1), 0, -1)),
                             0);
  const Floats doubt = 1.F + covered * covered;
  const Floats robust =
      rough_rsqrt((of_xt * xt * xt + of_yt * yt * yt + kDataKnee) * (doubt * doubt));

  // The two constraints are (xx, xy) * d + xt and (xy, yy) * d + yt. These are their weighted rows.
  const Floats first_u = of_xt * robust * xx;
  const Floats first_v = of_xt * robust * xy;
  const Floats second_u = of_yt * robust * xy;
  const Floats second_v = of_yt * robust * yy;
  return {
      {first_u * xx + second_u * xy, first_u * xy + second_u * yy, first_v * xy + second_v * yy},
      {first_u * xt + second_u * yt, first_v * xt + second_v * yt}};
}

inline constexpr float kOverRelaxation = 1.8F;
/// Holds a pixel that has neither texture nor links where it is.
inline constexpr float kDamping = 0.005F;

class TileSolver {
 public:
  LANE_FN TileSolver(const Relax& kernel, const Team& team, RelaxTile& tile)
      : kernel_(kernel),
        team_(team),
        tile_(tile),
        field_(kernel.from.layer(2 * team.layer)),
        left_(team.x * (RelaxTile::kWidth - 2 * RelaxTile::kHalo)),
        top_(team.y * (RelaxTile::kHeight - 2 * RelaxTile::kHalo)),
        columns_(min(field_.width - left_, RelaxTile::kWidth)),
        rows_(min(field_.height - top_, RelaxTile::kHeight)) {}

  LANE_FN void solve() const {
    team_.strips<float, kLanes>(4, [&](Strip<float> at) { clear_border(at); });
    team_.strips<float, RelaxTile::kWidth>(rows_, [&](Strip<float> at) { linearise(at); });
    for (int colour = 0; colour < 2; ++colour) {
      team_.strips<float, kLanes>(rows_, [&](Strip<float> at) { invert(Half{at, colour}); });
    }
    for (int pass = 0; pass < 2 * kernel_.sweeps; ++pass) {
      team_.strips<float, kLanes>(rows_, [&](Strip<float> at) { update(Half{at, pass % 2}); });
    }
    write();
  }

 private:
  using Term = RelaxTile::Term;
  static constexpr int kWidth = Strip<float>::kWidth;

  /// A strip of the pixels of one colour in a row.
  struct Half {
    Strip<float> at;
    int colour;

    LANE_FN int parity() const { return (at.y + colour) & 1; }
    LANE_FN float* in(Term& term, int half, int dx = 0, int dy = 0) const {
      return &term[0][0][0] + (half * (RelaxTile::kHeight + 2) + at.y + 1 + dy) * kLanes + at.x +
             dx;
    }
    LANE_FN Floats own(Term& term) const { return load<kWidth>(in(term, colour)); }
    LANE_FN void set(Term& term, Floats value) const { store(in(term, colour), value); }
    /// Of the other colour.
    LANE_FN Floats beside(Term& term, int dx, int dy) const {
      return load<kWidth>(in(term, 1 - colour, dx, dy));
    }
  };

  struct Links {
    Floats left;
    Floats right;
    Floats up;
    Floats down;
  };

  LANE_FN Links links(const Half& half) const {
    const int parity = half.parity();
    return {load<kWidth>(half.in(tile_.link_right, 1 - parity, parity - 1)),
            load<kWidth>(half.in(tile_.link_right, parity)), half.beside(tile_.link_down, 0, -1),
            half.own(tile_.link_down)};
  }

  LANE_FN void clear_border(Strip<float> at) const {
    const auto clear = [&](Term& term) {
      store(term[at.y % 2][at.y / 2 * (rows_ + 1)] + at.x, Floats(0));
    };
    clear(tile_.flow[0]);
    clear(tile_.flow[1]);
    clear(tile_.link_right);
    clear(tile_.link_down);
  }

  // A tile's rows are too short for a processor to see what comes next.
  LANE_FN void read_ahead(Strip<float> at) const {
    constexpr int kRowsAhead = 4;
    const int x = at.x + kWidth;
    const int y = at.y + kRowsAhead;
    LANE_UNROLL for (int c = 0; c < 2; ++c) {
      prefetch(field_.layer(c).row(y) + x);
      prefetch(kernel_.warped.layer(2 * team_.layer + c).row(y) + x);
    }
    prefetch(kernel_.frames[team_.layer].guide.row(y) + x);
  }

  // Pixels beyond the image become zeros with no links. Those that leave the frame have no data.
  LANE_FN void linearise(Strip<float> local) const {
    const Strip<float> at{left_ + local.x, top_ + local.y, local.layer, kWidth};
    read_ahead(at);
    const auto split = [&](Term& term, int even_half, Floats value) {
      store_split(term[even_half][local.y + 1] + local.x / 2,
                  term[1 - even_half][local.y + 1] + local.x / 2, value);
    };
    const int even_colour = local.y & 1;
    const auto inside = local.columns() < columns_;
    const Floats u = keep(inside, at.load(field_));
    const Floats v = keep(inside, at.load(field_.layer(1)));
    split(tile_.flow[0], even_colour, u);
    split(tile_.flow[1], even_colour, v);

    const Plane<const int32_t> guide = kernel_.frames[team_.layer].guide;
    const auto has_right = local.columns() < columns_ - 1;
    const auto has_down = local.columns() < (local.y + 1 < rows_ ? columns_ : 0);
    const auto link = [&](int dx, int dy) {
      return link_weight(field_, guide, at, dx, dy) * kernel_.smoothness;
    };
    split(tile_.link_right, 0, keep(has_right, link(1, 0)));
    split(tile_.link_down, even_colour, keep(has_down, link(0, 1)));

    const Floats x = convert<float>(at.columns()) + u;
    const Floats y = v + at.y;
    const Floats beyond =
        abs(clamp(x, 0, field_.width - 1) - x) + abs(clamp(y, 0, field_.height - 1) - y);
    const auto seen = inside & (beyond == 0.F);
    const Floats held = keep(inside, Relax::kHold * max(beyond - Relax::kFreeBorder, 0));
    const NormalEquations data = data_term(kernel_.warped.layer(2 * team_.layer), field_, at);
    LANE_UNROLL for (int i = 0; i < 3; ++i) split(
        tile_.matrix[i], even_colour, select(seen, data.matrix[i], i == 1 ? Floats(0) : held));
    LANE_UNROLL for (int i = 0; i < 2; ++i)
        split(tile_.constant[i], even_colour, keep(seen, data.constant[i]));
  }

  // A pixel's best flow is constant + matrix * (its neighbours' flow, weighted by the links). Both
  // are scaled by the over-relaxation.
  LANE_FN void invert(const Half& half) const {
    const Links link = links(half);
    const Floats linked = (link.left + link.right) + (link.up + link.down);
    const Floats uu = half.own(tile_.matrix[0]) + (linked + kDamping);
    const Floats uv = half.own(tile_.matrix[1]);
    const Floats vv = half.own(tile_.matrix[2]) + (linked + kDamping);
    const Floats scale = kOverRelaxation / (uu * vv - uv * uv);
    const Array<Floats, 3> inverse{vv * scale, (0.F - uv) * scale, uu * scale};

    const Floats u = half.own(tile_.flow[0]);
    const Floats v = half.own(tile_.flow[1]);
    const Floats pull_u = half.own(tile_.constant[0]) + linked * u;
    const Floats pull_v = half.own(tile_.constant[1]) + linked * v;
    LANE_UNROLL for (int i = 0; i < 3; ++i) half.set(tile_.matrix[i], inverse[i]);
    half.set(tile_.constant[0], u * kOverRelaxation - inverse[0] * pull_u - inverse[1] * pull_v);
    half.set(tile_.constant[1], v * kOverRelaxation - inverse[1] * pull_u - inverse[2] * pull_v);
  }

  LANE_FN void update(const Half& half) const {
    const Links link = links(half);
    const auto pull = [&](Term& flow) {
      return link.left * half.beside(flow, half.parity() - 1, 0) +
             link.right * half.beside(flow, half.parity(), 0) +
             (link.up * half.beside(flow, 0, -1) + link.down * half.beside(flow, 0, 1));
    };
    const Floats pull_u = pull(tile_.flow[0]);
    const Floats pull_v = pull(tile_.flow[1]);
    LANE_UNROLL for (int c = 0; c < 2; ++c) {
      const Floats pulled =
          half.own(tile_.matrix[c]) * pull_u + half.own(tile_.matrix[c + 1]) * pull_v;
      half.set(tile_.flow[c], half.own(tile_.flow[c]) * (1 - kOverRelaxation) +
                                  half.own(tile_.constant[c]) + pulled);
    }
  }

  // A tile at the image's border has no halo there.
  LANE_FN void write() const {
    const bool is_last = left_ + columns_ == field_.width;
    const int first_x = left_ > 0 ? RelaxTile::kHalo : 0;
    const int first_y = top_ > 0 ? RelaxTile::kHalo : 0;
    const int pairs = (columns_ - (is_last ? 0 : RelaxTile::kHalo) - first_x + 1) / 2;
    const int rows = rows_ - (top_ + rows_ == field_.height ? 0 : RelaxTile::kHalo) - first_y;
    const auto row_of = [&](int c, int y) {
      return kernel_.to.layer(2 * team_.layer + c).row(top_ + y) + left_;
    };
    const auto pixel = [&](int c, int x, int y) {
      return tile_.flow[c][(x + y) & 1][y + 1] + x / 2;
    };

    team_.strips<float, kLanes>(rows, [&](Strip<float> at) {
      if (at.x >= pairs) return;
      const int x = first_x + 2 * at.x;
      const int y = first_y + at.y;
      LANE_UNROLL for (int c = 0; c < 2; ++c) {
        const Array<Floats, 2> halves{load<kWidth>(pixel(c, x, y)),
                                      load<kWidth>(pixel(c, x + 1, y))};
        store_interleaved(row_of(c, y) + x, halves, pairs - at.x);
      }
    });
    if (left_ > 0 && !is_last) return;
    team_.items(2 * rows, [&](int i) {
      const int y = first_y + i / 2;
      if (left_ == 0) put(row_of(i % 2, y) - 1, get(pixel(i % 2, 0, y)));
      if (is_last) put(row_of(i % 2, y) + columns_, get(pixel(i % 2, columns_ - 1, y)));
    });
  }

  const Relax& kernel_;
  const Team& team_;
  RelaxTile& tile_;
  Plane<const float> field_;
  int left_;
  int top_;
  int columns_;
  int rows_;
};

LANE_FN void run(const Relax& k, Team team, RelaxTile& tile) { TileSolver(k, team, tile).solve(); }
CELLULAR_KERNEL(Relax);

}  // namespace cellular::LANE_LAYER
