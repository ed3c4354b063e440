// The lattices, the cells and the transfers between them, against plain geometry.
#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "matrix/cell_matrix.h"
#include "matrix/topologies.h"
#include "support/planes.h"

namespace cellular::testing {
namespace {

// By breadth-first search. Sites are joined if they are as near as any two, and in the quad
// topology also across a corner.
Pixels<int> steps_by_walking(const Lattice& lattice, Site start) {
  const bool is_diamond = lattice.topology == Topology::rhombus;
  const double row_height = !lattice.is_staggered ? 1 : is_diamond ? 0.5 : std::sqrt(0.75);
  const double longest = !is_diamond ? 1.5 : lattice.is_staggered ? 0.8 : 1.1;
  const auto x_of = [&](Position at) { return at.x + (lattice.is_staggered ? at.y % 2 * 0.5 : 0); };
  Pixels<int> steps(lattice.columns, lattice.rows, 1, -1);
  steps.at(start.column, start.row) = 0;
  std::vector<Position> open{{start.column, start.row}};
  for (size_t done = 0; done < open.size(); ++done) {
    const Position from = open[done];
    for (const Position to : positions({lattice.columns, lattice.rows})) {
      const double apart = std::hypot(x_of(to) - x_of(from), (to.y - from.y) * row_height);
      if (steps.at(to.x, to.y) >= 0 || apart > longest) continue;
      steps.at(to.x, to.y) = steps.at(from.x, from.y) + 1;
      open.push_back(to);
    }
  }
  return steps;
}

TEST(Lattice, CountsStepsAsAWalkDoesAndItsRingsHaveThePublishedSizes) {
  const std::map<Topology, int> first_ring{
      {Topology::quad, 8}, {Topology::rhombus, 4}, {Topology::hexagonal, 6}};
  for (const Topology topology : kTopologies) {
    for (const Lattice lattice :
         {Lattice::of_tiles(topology, 13, 14), Lattice::of_pixels(topology, 13, 14)}) {
      for (const Site centre : {Site{6, 6}, Site{6, 7}}) {
        const Pixels<int> walked = steps_by_walking(lattice, centre);
        for (int ring = 1; ring <= 5; ++ring)
          EXPECT_EQ(std::ranges::count(walked.values, ring), ring * first_ring.at(topology));
        for (const auto [x, y] : positions({13, 14})) {
          ASSERT_EQ(lattice.steps_between(centre, {x, y}), walked.at(x, y)) << name_of(topology);
          for (int steps = -1; steps < 16; ++steps) {
            const Interval near = lattice.within(steps, centre, y);
            ASSERT_EQ(x >= near.first && x <= near.last, walked.at(x, y) <= steps);
          }
        }
      }
    }
  }
}

constexpr Size kExtent{101, 70};

TEST(CellMatrix, APointBelongsToACellWithTheNearestCentre) {
  for (const Topology topology : kTopologies) {
    const CellMatrix matrix = CellMatrix::make(topology, {kExtent.width, kExtent.height}, 70);
    for (const auto [x, y] : positions(kExtent)) {
      const auto distance = [at = Point{x, y}, &matrix](Site cell) {
        const Point centre = matrix.centre_of(cell);
        return std::hypot(centre.x - at.x, centre.y - at.y);
      };
      const double own = distance(matrix.cell_of({x, y}));
      for (const auto [column, row] : positions({matrix.lattice.columns, matrix.lattice.rows}))
        ASSERT_LE(own, distance({column, row})) << name_of(topology) << ' ' << x << ',' << y;
    }
  }
}

TEST(CellMatrix, ABoxTouchesTheCellsOfAllItsPointsEvenBeyondTheMatrix) {
  for (const Topology topology : kTopologies) {
    const CellMatrix matrix = CellMatrix::make(topology, {kExtent.width, kExtent.height}, 70);
    for (const auto [x, y] : positions({2 * kExtent.width, 2 * kExtent.height})) {
      const Site cell = matrix.cell_of({x, y});
      const Interval rows = matrix.rows_touching(y, y);
      const Interval columns = matrix.columns_touching(x, x, cell.row);
      ASSERT_TRUE(rows.first <= cell.row && cell.row <= rows.last && rows.last - rows.first < 2);
      ASSERT_TRUE(columns.first == cell.column && columns.last == cell.column);
    }
  }
}

TEST(SpiralCells, ReachEachPixelOnceFromTheCellThatHasItsMiddle) {
  for (const Topology topology : kTopologies) {
    for (const Size size : {Size{1, 1}, Size{40, 1}, Size{2, 33}, Size{37, 29}}) {
      for (const int most : {1, 12, 300, 20000}) {
        const auto cells = SpiralCells::make(topology, size.width, size.height, 4, most);
        const Lattice& lattice = cells.matrix.lattice;
        Pixels<int> visits(size.width, size.height);
        for (const auto [column, row] : positions({lattice.columns, lattice.rows})) {
          const Interval rows = cells.rows_of({column, row});
          for (int y = rows.first; y <= rows.last; ++y) {
            const Interval columns = cells.columns_of({column, row}, y);
            for (int x = columns.first; x <= columns.last; ++x) {
              ++visits.at(x, y);
              const Site owner = cells.matrix.cell_of({16 * x + 8, 16 * y + 8});
              ASSERT_TRUE(owner.column == column && owner.row == row);
            }
          }
        }
        EXPECT_TRUE(visits == Pixels<int>(size.width, size.height, 1, 1))
            << name_of(topology) << ' ' << size << ' ' << most;
      }
    }
  }
}

}  // namespace
}  // namespace cellular::testing
