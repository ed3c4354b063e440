// The batch SOM's rounds, with superpixels' own distance. The neurons are the centres' positions.
#pragma once

#include "som/density.h"
#include "superpixels/centre.h"

namespace cellular {

/// A neuron's position is in pixels, with this many bits of fraction.
inline constexpr int kPointBits = 4;

/// Gives each neuron the colour of the pixel under it.
struct ProjectSeeds {
  using Shape = Items<40>;
  Samples samples;
  Density density;
  CentrePrior prior;
  const Point* neurons;
  Centre* centres;
};

/// Tallies the pixels of each of `count` neurons. The grid is one team, because a team adds without
/// locks on a CPU; it suits a small level of a pyramid.
struct TallyWinners {
  using Shape = Teams<NoScratch, 32>;
  static constexpr int kRegisters = 64;
  Samples samples;
  Plane<const int16_t> winners;
  int count;
  PixelTally* tallies;
};

/// Fits each centre to its pixels. One that has none stays as it is.
struct FitCentres {
  using Shape = Items<40>;
  const PixelTally* tallies;
  Density density;
  CentrePrior prior;
  Point* neurons;
  Centre* centres;
};

/// Gives each pixel the cheapest centre whose window holds it, the lowest of equals, or kNoLabel. A
/// strip takes kRows rows, which share the search for centres; a window that touches one holds all.
struct AssignPixels {
  using Shape = Strips<int16_t>;
  static constexpr int kRegisters = 255;
  static constexpr int kRows = 4;
  /// A larger window could hold more than PixelTally::kMostPixels.
  static constexpr int kLargestWindow = 120;
  Plane<const uint8_t> colour;
  BufferedCells cells;
  const Centre* centres;
  CentrePrior prior;
  Plane<int16_t> winners;
};
static_assert((2 * AssignPixels::kLargestWindow + 1) *
                  (2 * AssignPixels::kLargestWindow + 2 * AssignPixels::kRows) <=
              PixelTally::kMostPixels);

}  // namespace cellular
