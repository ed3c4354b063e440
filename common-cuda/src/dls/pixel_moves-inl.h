// The thesis's eight operators (its section 6.4), as one thread applies them within one cell.
#pragma once

#include "dls/labelling.h"
#include "dls/picks-inl.h"

namespace cellular::LANE_LAYER {

template <class L>
LANE_FN L random_label(const Labelling<L>& problem, Draws& draws) {
  const auto component = [&] {
    return problem.lowest + draws.below(problem.highest - problem.lowest + 1);
  };
  const int u = component();
  return problem.nearest(u, kInPlane<L> ? component() : 0);
}

template <class Energy, class L>
class PixelMoves {
 public:
  LANE_FN PixelMoves(const Energy& energy, const Labelling<L>& problem, int layer)
      : energy_(energy), problem_(problem), labels_(problem.labels.layer(layer)), layer_(layer) {}

  /// `cell` is the pixels that are free to move.
  LANE_FN void apply(const Move& move, const Box& cell, Draws& draws) {
    if (move.kind == Operator::local_move || move.kind == Operator::propagation) {
      const Box readable =
          Box{cell.left - 1, cell.top - 1, cell.right + 1, cell.bottom + 1}.within(labels_);
      for (int y = cell.top; y < cell.bottom; ++y) {
        for (int x = cell.left; x < cell.right; ++x) move_pixel(move, x, y, readable);
      }
      return;
    }
    for (int i = 0; i < move.tries; ++i) {
      if (move.kind == Operator::pixels_expansion || move.kind == Operator::pixels_swap) {
        exchange(move, cell, draws);
      } else {
        move_group(move, cell, draws);
      }
    }
  }

  /// A local move or propagation. Labels are taken only from within `readable`.
  LANE_FN void move_pixel(const Move& move, int x, int y, const Box& readable) {
    const L own = label_at(x, y);
    L best = own;
    L last = own;
    int64_t before = 0;
    int64_t most = 0;
    const auto consider = [&](L label) {
      if (label == own || label == best || label == last) return;
      if (last == own) before = energy_at(x, y, own);
      last = label;
      const int64_t saving = before - energy_at(x, y, label);
      if (saving > most) best = label;
      most = max(most, saving);
    };
    const bool propagates = move.kind == Operator::propagation;
    const int across = propagates || kInPlane<L> ? move.radius : 0;
    for (int dx = -move.radius; dx <= move.radius; ++dx) {
      for (int dy = -across; dy <= across; ++dy) {
        const int from_x = x + dx * move.step;
        const int from_y = y + dy * move.step;
        if (!is_in_window(move, dx, dy) || (propagates && !readable.contains(from_x, from_y)))
          continue;
        consider(propagates ? label_at(from_x, from_y)
                            : problem_.moved(own, dx * move.step, dy * move.step));
      }
    }
    put(labels_.row(y) + x, best);
    saved_ += most;
  }

  LANE_FN void report() const {
    if (problem_.savings != nullptr && saved_ != 0) atomic_add(problem_.savings + layer_, saved_);
  }

 private:
  /// The plane has too many labels to try each. A group tries this many of its cell's, and as many
  /// random ones.
  static constexpr int kSampledLabels = 4;

  LANE_FN L label_at(int x, int y) const { return get(labels_.row(y) + x); }
  LANE_FN L any_label_in(const Box& cell, Draws& draws) const {
    const int y = cell.top + draws.below(cell.height());
    return label_at(cell.left + draws.below(cell.width()), y);
  }

  // The terms that a pixel is part of.
  LANE_FN int64_t energy_at(int x, int y, L label) const {
    int64_t total = energy_.data(x, y, label);
    if (x > 0) total += energy_.edge(x - 1, y, 0, label, label_at(x - 1, y));
    if (y > 0) total += energy_.edge(x, y - 1, 1, label, label_at(x, y - 1));
    if (x + 1 < labels_.width) total += energy_.edge(x, y, 0, label, label_at(x + 1, y));
    if (y + 1 < labels_.height) total += energy_.edge(x, y, 1, label, label_at(x, y + 1));
    return total;
  }

  // Gives each picked pixel `relabel` of its label, if that lowers the energy.
  template <class Relabel>
  LANE_FN void attempt(const Picks& picks, const Relabel& relabel) {
    const auto after = [&](int x, int y, L old) {
      return picks.contains(x, y) ? relabel(old) : old;
    };
    int64_t saving = 0;
    picks.for_each([&](int x, int y) { saving += saving_at(energy_, labels_, x, y, after); });
    if (saving <= 0) return;
    picks.for_each([&](int x, int y) { put(labels_.row(y) + x, relabel(label_at(x, y))); });
    saved_ += saving;
  }

  LANE_FN void move_group(const Move& move, const Box& cell, Draws& draws) {
    Picks picks(cell);
    if (move.kind == Operator::window_move || move.kind == Operator::window_jump) {
      picks.add_window(move, draws);
    } else {
      picks.add_random(move.pixels, draws, [](int /*x*/, int /*y*/) { return true; });
    }
    const bool jumps = move.kind == Operator::pixels_jump || move.kind == Operator::window_jump;
    const int side = 2 * move.reach + 1;
    const int count = jumps         ? (kInPlane<L> ? side * side : side)
                      : kInPlane<L> ? 2 * kSampledLabels
                                    : problem_.highest - problem_.lowest + 1;
    for (int i = 0; i < count; ++i) {
      const int du = (i % side - move.reach) * move.step;
      const int dv = (i / side - move.reach) * move.step;
      const L label = jumps ? L{} : trial_label(i, cell, draws);
      attempt(picks, [&](L old) { return jumps ? problem_.moved(old, du, dv) : label; });
    }
  }

  LANE_FN L trial_label(int i, const Box& cell, Draws& draws) const {
    if (!kInPlane<L>) return problem_.nearest(problem_.lowest + i, 0);
    return i % 2 == 0 ? any_label_in(cell, draws) : random_label(problem_, draws);
  }

  // The two labels are those of random pixels, so a common label is picked more often.
  LANE_FN void exchange(const Move& move, const Box& cell, Draws& draws) {
    const L first = any_label_in(cell, draws);
    L second = first;
    Picks other(cell);
    other.add_random(1, draws, [&](int x, int y) { return label_at(x, y) != first; });
    other.for_each([&](int x, int y) { second = label_at(x, y); });
    if (second == first) return;

    Picks picks(cell);
    const auto pick = [&](L label) {
      picks.add_random(1 + draws.below(move.pixels), draws,
                       [&](int x, int y) { return label_at(x, y) == label; });
    };
    pick(second);
    if (move.kind == Operator::pixels_swap) pick(first);
    attempt(picks, [&](L old) { return old == second ? first : second; });
  }

  const Energy& energy_;
  const Labelling<L>& problem_;
  Plane<L> labels_;
  int layer_;
  int64_t saved_ = 0;
};

}  // namespace cellular::LANE_LAYER
