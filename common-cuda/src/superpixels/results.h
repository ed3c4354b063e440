// The forms in which labels reach the caller. `labels` has slack, and its margins are ignored.
#pragma once

#include "imaging/frame.h"

namespace cellular {

/// Either output may be null.
struct WriteLabels {
  using Shape = Strips<int16_t>;
  Plane<const int16_t> labels;
  Plane<int32_t> wide;
  Plane<uint16_t> encoded;
  bool swap_bytes;
};

/// `renamed` may be `labels`.
struct RenameLabels {
  using Shape = Strips<int16_t>;
  Plane<const int16_t> labels;
  const int32_t* names;
  Plane<int16_t> renamed;
};

struct WriteContourMask {
  using Shape = Strips<int16_t>;
  Plane<const int16_t> labels;
  bool thick;
  Plane<uint8_t> mask;
};

struct DrawContours {
  using Shape = Strips<int16_t>;
  Plane<const int16_t> labels;
  Frame frame;
  Canvas canvas;
};

/// Draws the image, and over it the marks that are 255.
struct DrawMarks {
  using Shape = Strips<int16_t>;
  Plane<const uint8_t> marks;
  Frame frame;
  Canvas canvas;
};

/// Red, green and blue, as three layers.
struct SplitColours {
  using Shape = Strips<uint8_t>;
  Frame frame;
  Plane<uint8_t> rgb;
};

struct LabelSums {
  Array<int64_t, 3> rgb;
  int64_t area;
  int64_t x;
  int64_t y;
};

/// Adds a block of kSide by kSide pixels to the sums of the labels in it.
struct SumLabels {
  using Shape = Items<200>;
  static constexpr int kSide = 16;
  Plane<const int16_t> labels;
  Plane<const uint8_t> rgb;
  LabelSums* sums;
};

/// Each label's rounded mean, with red in the lowest byte.
struct AverageColours {
  using Shape = Items<50>;
  const LabelSums* sums;
  int32_t* palette;
};

struct DrawPalette {
  using Shape = Strips<int16_t>;
  Plane<const int16_t> labels;
  const int32_t* palette;
  Canvas canvas;
};

// The adjacency graph of the superpixels, and its picture.

/// A set of pairs of labels, as a hash table whose order is arbitrary.
struct EdgeSet {
  static constexpr uint32_t kEmpty = UINT32_MAX;
  uint32_t* slots;  ///< The lower label, above the higher one's 16 bits.
  int bits;         ///< There are 2 to this power.

  int size() const { return 1 << bits; }
};

/// Adds the labels that touch to a set that starts empty. An item is kRun pixels of a row.
struct FindEdges {
  static constexpr int kRun = 16;
  using Shape = Items<10>;
  Plane<const int16_t> labels;
  EdgeSet edges;
};

/// Marks the line between the centres of each edge with 255. An item is a slot.
struct MarkEdges {
  using Shape = Items<50>;
  EdgeSet edges;
  const LabelSums* sums;
  Plane<uint8_t> marks;
};

}  // namespace cellular
