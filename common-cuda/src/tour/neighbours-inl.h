#pragma once

#include "matrix/spiral_search-inl.h"
#include "tour/neighbours.h"

namespace cellular::LANE_LAYER {

/// 0 to 3, or -1 for the origin itself. Each quadrant has one of the half axes.
LANE_FN int quadrant_of(Point at, Point origin) {
  const int x = at.x - origin.x;
  const int y = at.y - origin.y;
  if (x > 0 && y >= 0) return 0;
  if (y > 0) return 1;
  if (x < 0) return 2;
  return y < 0 ? 3 : -1;
}

struct InQuadrant : Euclidean {
  int quadrant;

  LANE_FN Match match(const CellEntry& entry) const {
    return quadrant_of(entry.at, query) == quadrant ? Euclidean::match(entry) : Match{};
  }
};

struct FartherThan : Euclidean {
  Match nearer;  ///< If there is none, every point is farther.

  LANE_FN Match match(const CellEntry& entry) const {
    const Match own = Euclidean::match(entry);
    return !nearer || own.key > nearer.key ? own : Match{};
  }
};

LANE_FN void run(const FindNeighbours& k, Item at) {
  constexpr int kQuadrants = 4;
  const BufferedCells anywhere = k.data.cells.with_range(BufferedCells::kAnyRange);
  const BufferedCells nearby = k.data.cells.with_range(FindNeighbours::kQuadrantRange);
  for_data(k.data, {at.x, at.y}, [&](const Datum& place) {
    int32_t* const list = k.neighbours + ptrdiff_t{place.index} * k.count;
    int listed = 0;
    const auto add = [&](Match match) {
      bool is_new = match && match.index() != place.index;
      for (int i = 0; i < listed; ++i) is_new = is_new && get(list + i) != match.index();
      if (is_new) put(list + listed++, match.index());
    };
    for (int quadrant = 0; quadrant < kQuadrants && k.count > kQuadrants; ++quadrant)
      add(spiral_search(nearby, InQuadrant{{place.at}, quadrant}));
    Match last;
    do {
      last = spiral_search(anywhere, FartherThan{{place.at}, last});
      add(last);
    } while (last && listed < k.count);
    for (; listed < k.count; ++listed) put(list + listed, kNoNeighbour);
  });
}
CELLULAR_KERNEL(FindNeighbours);

}  // namespace cellular::LANE_LAYER
