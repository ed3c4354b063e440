// Finds a clear sky. There is nothing in it to match, so the search gives it the disparity at which
// the two views' noise happens to agree, or that of whatever stands before it. A plain wall that
// shows no more than noise cannot be told from a sky, so both become invalid rather than far.
#pragma once

#include "runtime/plane.h"

namespace cellular {

/// The left view, in square tiles.
struct SkyTiles {
  static constexpr int kSide = 8;
  static constexpr int kColourLevel = 2;  ///< Of the pyramid, where little noise is left.
  enum : uint8_t {
    kUneven,    ///< Its colour varies.
    kMeasured,  ///< Its colour is even, but the views agree on it.
    kDim,       ///< Neither, and it has little blue.
    kDaylight,  ///< Neither, and it has as much blue as a sky by day.
  };

  Plane<uint8_t> kind;
  Plane<uint8_t> is_open;
  Plane<uint8_t> is_sky;
};

/// Fills `kind`. An item is a tile. Its colours are compared with those just above it and to its
/// left too, so that an edge between two tiles is not missed.
struct ClassifyTiles {
  static constexpr int kEvenLevels = 14;  ///< The most that a channel varies in an even tile.
  /// A sky that has burnt out passes the cross-check for lack of noise. So a tile with this much
  /// blue is measured only if at most kMostFailures of its pixels fail, and they have kLeastWeight
  /// beyond the least, as MeasureFractions gives it.
  static constexpr int kDaylightBlue = 128;
  static constexpr int kMostFailures = 2;
  static constexpr int kLeastWeight = 32;
  /// A darker one is more likely a shadow, and is measured with up to this many failures, unless
  /// it shows nothing at all.
  static constexpr int kMostDarkFailures = 6;

  using Shape = Items<30>;
  SkyTiles tiles;
  Plane<const uint8_t> colour;  ///< At kColourLevel.
  Plane<const uint8_t> agreement;
  Plane<const int16_t> weight;
};

/// Fills `is_sky`, which ClassifyTiles has cleared. There is one team.
///
/// A tile is open if it is not uneven, and few of the 3 by 3 around it are measured. A run of open
/// tiles in a row is sky if it lies under some sky, or is in the top row and long. Wires and
/// bridges cut a sky off from the top, so a run in the upper half also is if it has twice as many
/// tiles of daylight, and they fill a quarter of the width.
struct FloodSky {
  static constexpr int kMostMeasured = 3;
  static constexpr int kLeastTopRun = 10;  ///< An occlusion on a plain wall is seldom so wide.

  struct Scratch {
    int32_t runs;  ///< Of sky, so far.
  };
  using Shape = Teams<Scratch, 8>;
  SkyTiles tiles;
};

/// Gives the sky FoundDisparities::kNone. An item is a tile.
struct ClearSky {
  using Shape = Items<5>;
  SkyTiles tiles;
  Plane<int16_t> sixteenths;
};

}  // namespace cellular
