// The thesis's eight operators (its section 6.4), as one thread applies them within one cell.
#pragma once

#include "dls/labelling.h"
#include "dls/picks-inl.h"
#include "dls/saving-inl.h"

namespace cellular::LANE_LAYER {

template <class Energy>
class PixelMoves {
 public:
  LANE_FN PixelMoves(const Energy& energy, const Labelling& problem, int layer)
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
    const int own = label_at(x, y);
    int best = own;
    int64_t most = 0;
    const auto consider = [&](int label) {
      if (label == own || label == best) return;
      const auto after = [&](int at_x, int at_y, int old) {
        return at_x == x && at_y == y ? label : old;
      };
      const int64_t saving = saving_at(energy_, labels_, x, y, after);
      if (saving > most) best = label;
      most = max(most, saving);
    };
    for (int dx = -move.radius; dx <= move.radius; ++dx) {
      if (move.kind == Operator::local_move) {
        consider(in_range(own + dx * move.step));
        continue;
      }
      for (int dy = -move.radius; dy <= move.radius; ++dy) {
        const int from_x = x + dx * move.step;
        const int from_y = y + dy * move.step;
        if (is_in_window(move, dx, dy) && readable.contains(from_x, from_y))
          consider(label_at(from_x, from_y));
      }
    }
    put(labels_.row(y) + x, best);
    saved_ += most;
  }

  LANE_FN void report() const {
    if (problem_.savings != nullptr && saved_ != 0) atomic_add(problem_.savings + layer_, saved_);
  }

 private:
  LANE_FN int label_at(int x, int y) const { return get(labels_.row(y) + x); }
  LANE_FN int in_range(int label) const { return clamp(label, problem_.lowest, problem_.highest); }

  // Gives each picked pixel `relabel` of its label, if that lowers the energy.
  template <class Relabel>
  LANE_FN void attempt(const Picks& picks, const Relabel& relabel) {
    const auto after = [&](int x, int y, int old) {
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
    for (int i = jumps ? -move.reach : problem_.lowest;
         i <= (jumps ? move.reach : problem_.highest); ++i) {
      attempt(picks, [&](int old) { return jumps ? in_range(old + i * move.step) : i; });
    }
  }

  // The two labels are those of random pixels, so a common label is picked more often.
  LANE_FN void exchange(const Move& move, const Box& cell, Draws& draws) {
    const int first =
        label_at(cell.left + draws.below(cell.width()), cell.top + draws.below(cell.height()));
    int second = first;
    Picks other(cell);
    other.add_random(1, draws, [&](int x, int y) { return label_at(x, y) != first; });
    other.for_each([&](int x, int y) { second = label_at(x, y); });
    if (second == first) return;

    Picks picks(cell);
    const auto pick = [&](int label) {
      picks.add_random(1 + draws.below(move.pixels), draws,
                       [&](int x, int y) { return label_at(x, y) == label; });
    };
    pick(second);
    if (move.kind == Operator::pixels_swap) pick(first);
    attempt(picks, [&](int old) { return old == second ? first : second; });
  }

  const Energy& energy_;
  const Labelling& problem_;
  Plane<int16_t> labels_;
  int layer_;
  int64_t saved_ = 0;
};

}  // namespace cellular::LANE_LAYER
