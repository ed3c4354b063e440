// The adjacency graph of the superpixels, and its picture.
#pragma once

#include "superpixels/results.h"

namespace cellular {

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
