// Kernels that make and filter a flow field: a plane whose layers are u and v from the first frame
// to the second, then perhaps u and v the other way, in pixels of its level.
#pragma once

#include "flow/features.h"
#include "runtime/padding.h"

namespace cellular {

/// The margin that the weighted median needs. The other readers of a field need 1.
inline constexpr int kFieldMargin = 6;

/// A column and a row in one word.
inline constexpr int kRowShift = 16;
CELLULAR_INLINE int place_of(int column, int row) { return column + (row << kRowShift); }
CELLULAR_INLINE int column_of(int place) { return place & 0xFFFF; }
CELLULAR_INLINE int row_of(int place) { return place >> kRowShift; }

/// Flow to start from: the caller's, or the last pair's.
struct Guess {
  Plane<const float> vectors{};  ///< Pairs of u and v; may be null.
  int level = 0;                 ///< It is read for this level and coarser ones.
  int direction = 0;             ///< The other is taken to be its opposite.

  CELLULAR_INLINE explicit operator bool() const { return static_cast<bool>(vectors); }
};

/// A level's field from a guess, or zero without one, with a margin of 1. An item is a pixel, in a
/// layer of the field.
struct StartField {
  using Shape = Items<10>;
  Guess guess;
  Plane<float> field;
  int level;
  NoPadding end{};
};

/// Bilinear enlargement to the next finer level. A layer of the grid is a layer of the field.
struct EnlargeField {
  using Shape = Strips<float>;
  Plane<const float> from;
  Plane<float> to;
};

/// The means of 2 by 2 pixels, for the next coarser level, with a margin of 1. A layer of the grid
/// is a layer of the field.
struct HalveField {
  using Shape = Strips<float>;
  Plane<const float> from;
  Plane<float> to;
};

/// The median of 3 by 3 pixels. A layer of the grid is a layer of the field.
struct MedianOfField {
  using Shape = Strips<float>;
  Plane<const float> from;
  Plane<float> to;
};

/// Replaces each mean that WarpFrames left by a weight, which falls from 1 as the difference grows.
/// It gets a margin of kFieldMargin. A layer of the grid is a direction.
struct WeighMatches {
  static constexpr float kSharpness = 0.3F;  ///< For each grey level.

  using Shape = Strips<float>;
  Plane<float> warped;
};

/// Where the field bends, the median of a disc of radius 6. It moves the field's edges onto the
/// frame's: a pixel counts more if it is alike in colour, and if it matches, as a hidden one does
/// not. A layer of the grid is a direction.
struct WeightedMedianOfField {
  using Shape = Strips<float>;
  static constexpr int kCost = 30;
  Plane<const float> from;
  Plane<float> to;
  FramePair frames;
  Plane<const float> warped;  ///< After WeighMatches.
  float least_bend;           ///< The second difference across the disc, in pixels.
  NoPadding end{};
};

}  // namespace cellular
