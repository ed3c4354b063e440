// The kernels that measure an image. Their input planes need no slack, and may be the caller's.
#pragma once

#include "runtime/plane.h"
#include "stack/sample_range.h"

namespace cellular {

/// The middle of part `index` of a side that is cut into `parts`.
CELLULAR_INLINE int middle_of_part(int index, int parts, int side) {
  return (2 * index + 1) * side / (2 * parts);
}

/// Keys from around one pixel.
struct LevelProbe {
  uint32_t median;  ///< Of 3x3 pixels, and so seldom an impulse.
  uint32_t left;
  uint32_t centre;
  uint32_t right;
};

/// An item takes the probe in the middle of one cell of a lattice that covers the image.
template <class T>
struct ProbeLevels {
  using Shape = Items<30>;
  Plane<const T> from;
  int columns;
  int rows;
  LevelProbe* probes;
};

/// The lowest and the highest of some keys. It starts with every bit set.
struct KeyEnds {
  uint32_t lowest;
  uint32_t inverted_highest;
};

/// Widens ends[0] to hold every key, and ends[1] to hold those from `low` to `high`. A team takes
/// kRows rows.
template <class T>
struct FindEnds {
  static constexpr int kRows = 8;
  struct Scratch {
    Array<Array<uint32_t, 4>, kRows> of_row;
  };
  using Shape = Teams<Scratch, kRows>;
  Plane<const T> from;
  uint32_t low;
  uint32_t high;
  KeyEnds* ends;
};

/// Takes black and all below it to 0, white and all above it to `top`, and the rest in proportion
/// to the whole numbers between those two.
struct LevelMap {
  uint32_t black;  ///< Keys.
  uint32_t white;
  float offset;
  float factor;
  int top;

  template <class T>
  static LevelMap of(const SampleRange& range, int top) {
    return {key_of_level<T>(range.black), key_of_level<T>(range.white),
            static_cast<float>(range.black),
            static_cast<float>(min<double>(top / (range.white - range.black), FLT_MAX)), top};
  }
};

template <class T>
struct MapLevels {
  using Shape = Strips<uint16_t>;
  Plane<const T> from;
  Plane<uint16_t> to;
  LevelMap map;
};

/// A patch is a square of pixels that are counted, and a margin of those that they are compared to.
inline constexpr int kPatchSide = kLanes;
inline constexpr int kPatchMargin = 3;

/// Copies a patch from the middle of each cell of a lattice to a layer of `to`, in 8 bits.
template <class T>
struct CopyPatches {
  using Shape = Strips<uint16_t>;
  Plane<const T> from;
  int columns;
  int rows;
  LevelMap map;
  Plane<uint8_t> to;
};

/// How many of a patch's pixels are of each sort. A pixel's ring is its eight neighbours, and its
/// ground is their upper median. Surroundings and ground leave the pixel itself out of account, so
/// an impulse is as likely with any of them.
struct PatchHistogram {
  /// In 8-bit levels. A larger tolerance finds more calm pixels under sensor noise, and lets more
  /// of the picture's texture in among them.
  static constexpr int kStray = 16;  ///< A neighbour that is further from the ground strays.
  static constexpr int kSame = 2;    ///< Allows for rounding and compression.
  static constexpr int kAlike = 8;   ///< Between the pixels of one stroke.
  static constexpr int kNear = 32;
  static constexpr int kFar = 64;  ///< Half of all random values are so far off, and little else.
  static constexpr int kRemote = 96;  ///< A third are so far off, and hardly any heavy grain.

  enum Surroundings {
    open,       ///< Calm, and the rest of 7x7 pixels are no more than kNear from the ground.
    calm,       ///< No neighbour strays.
    one_stray,  ///< Only one does, and it shares a side with the pixel.
    busy,       ///< Any other ring.
    /// Busy, with four strays at most, around a pixel that is far from the ground and like two of
    /// its neighbours: a thin line or a corner, which a median would remove.
    stroke,
    surroundings_count,
  };
  /// Dark and pale ground is less than kNear from black and from white; dim and light, than kFar.
  enum Ground { black, dark, dim, grey, light, pale, white, ground_count };
  /// The pixel, against the ground. Unless it is the same, it is pepper at 0 and salt at 255.
  enum Deviation { same, near, between, far, remote, pepper, salt, deviation_count };

  static constexpr int kSorts = int{surroundings_count} * ground_count * deviation_count;
  static_assert(kSorts <= 256);

  CELLULAR_INLINE static constexpr int sort_of(int surroundings, int ground, int deviation_class) {
    return (surroundings * ground_count + ground) * deviation_count + deviation_class;
  }

  Array<int16_t, kSorts> of_sort;
  /// For even and odd rows: how often a pixel of an even column is more than kAlike above a
  /// neighbour in its row, less how often it is that far below.
  Array<int16_t, 2> alternation;
};

/// A team counts the pixels in the first `width` columns and `height` rows of one patch.
struct CountPatches {
  struct Scratch {
    Array<Array<uint8_t, kPatchSide>, kPatchSide> sorts;
    /// Neighbours are often of one sort, and would wait for each other on one count.
    Array<Array<int32_t, PatchHistogram::kSorts>, 2> counts;
    Array<int32_t, kPatchSide> alternation;
  };
  using Shape = Teams<Scratch, 8>;
  Plane<const uint8_t> patches;
  int width;
  int height;
  PatchHistogram* histograms;
};

}  // namespace cellular
