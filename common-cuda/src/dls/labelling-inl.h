#pragma once

#include "dls/cell_search-inl.h"
#include "dls/pixel_moves-inl.h"

namespace cellular::LANE_LAYER {

template <class Energy>
class Evaluator;

template <class Energy>
class Evaluator<AlongAxis<Energy>> {
 public:
  static constexpr bool kFitsBytes = false;

  LANE_FN Evaluator(const AlongAxis<Energy>& along, int layer)
      : along_(along), whole_(along.energy, layer), labels_(along.labels.layer(layer)) {}

  LANE_FN int data(int x, int y, int value) const { return whole_.data(x, y, label(x, y, value)); }
  LANE_FN int edge(int x, int y, int way, int a, int b) const {
    return whole_.edge(x, y, way, label(x, y, a), label(x + 1 - way, y + way, b));
  }
  LANE_FN int shift() const { return along_.shift; }

 private:
  LANE_FN Label label(int x, int y, int value) const {
    return with_component(get(labels_.row(y) + x), along_.axis, value);
  }

  const AlongAxis<Energy>& along_;
  Evaluator<Energy> whole_;
  Plane<const Label> labels_;
};

template <class Energy>
LANE_FN void run(const StartLabels<Energy>& k, Item item) {
  using L = typename Energy::LabelType;
  const Labelling<L>& problem = k.problem;
  L label = problem.nearest(0, 0);
  if (k.start == Start::random) {
    Draws draws(problem.seed, UINT32_MAX - item.layer, item.y * problem.labels.width + item.x);
    label = random_label(problem, draws);
  } else if (k.start == Start::winner_takes_all) {
    const Evaluator<Energy> energy(k.energy, item.layer);
    int least = INT32_MAX;
    for (int v = kInPlane<L> ? problem.lowest : problem.highest; v <= problem.highest;
         v += k.step) {
      for (int u = problem.lowest; u <= problem.highest; u += k.step) {
        const int cost = energy.data(item.x, item.y, problem.nearest(u, v));
        if (cost < least) label = problem.nearest(u, v);
        least = min(least, cost);
      }
    }
  }
  put(item.in(problem.labels), label);
}

template <class Energy>
LANE_FN void run(const MeasureEnergy<Energy>& k, Item item) {
  const Evaluator<Energy> energy(k.energy, item.layer);
  const auto labels = k.labels.layer(item.layer);
  const int y = item.y;
  int64_t total = 0;
  for (int x = item.x * k.kRun; x < min((item.x + 1) * k.kRun, labels.width); ++x) {
    const auto label = get(labels.row(y) + x);
    total += energy.data(x, y, label);
    if (x + 1 < labels.width) total += energy.edge(x, y, 0, label, get(labels.row(y) + x + 1));
    if (y + 1 < labels.height) total += energy.edge(x, y, 1, label, get(labels.row(y + 1) + x));
  }
  atomic_add(k.totals + item.layer, total);
}

template <class Energy>
LANE_FN void run(const MoveInCells<Energy>& k, Item item) {
  const Round& round = k.round;
  const auto& labels = k.problem.labels;
  const int left = round.cells.left(item.x);
  const int top = round.cells.top(item.y);
  const Box cell = Box{left, top, left + round.cells.side, top + round.cells.side}.within(labels);
  if (cell.width() <= 0 || cell.height() <= 0) return;

  const Evaluator<Energy> energy(k.energy, item.layer);
  const uint32_t stream = ((round.index * 16 + round.step) * 16 + round.level) * 2 + item.layer;
  Draws draws(k.problem.seed, stream, cell.top * labels.width + cell.left);
  PixelMoves moves(energy, k.problem, item.layer);
  moves.apply(round.moves.list[0], cell, draws);
  moves.report();
}

template <class Energy>
LANE_FN void run(const MoveSites<Energy>& k, Item item) {
  const int x = k.round.sites.column(item.x, item.y);
  const int y = k.round.sites.row(item.y);
  const auto& labels = k.problem.labels;
  if (x >= labels.width || y >= labels.height) return;
  const Evaluator<Energy> energy(k.energy, item.layer);
  PixelMoves moves(energy, k.problem, item.layer);
  for (int i = 0; i < k.round.moves.size; ++i) {
    moves.move_pixel(k.round.moves.list[i], x, y, {0, 0, labels.width, labels.height});
  }
  moves.report();
}

template <class Energy>
LANE_FN void run(const ImproveCells<Energy>& k, Team team, CellScratch& scratch) {
  Cell(k.search, team, scratch).improve(Evaluator<Energy>(k.energy, team.layer));
}

/// Compiles the kernels of labelling.h for an energy. It goes after the energy's Evaluator.
#define CELLULAR_LABELLING_KERNELS(Energy) \
  CELLULAR_KERNEL(StartLabels<Energy>);    \
  CELLULAR_KERNEL(MeasureEnergy<Energy>);  \
  CELLULAR_KERNEL(MoveInCells<Energy>);    \
  CELLULAR_KERNEL(MoveSites<Energy>);      \
  CELLULAR_KERNEL(ImproveCells<OnALine<Energy>>)

}  // namespace cellular::LANE_LAYER
