// The kernels of the discrete search for flow. It runs on a grid of nodes, whose labels are flow in
// sixteenths of a pixel of the level; pixels then choose among their nodes' labels.
// A layer of each launch is a direction.
#pragma once

#include "dls/round.h"
#include "flow/field.h"
#include "runtime/padding.h"

namespace cellular {

// A round of search on single sites, for labels in the plane. The energy is a data cost for each
// site, plus weight * min(L1 distance of the labels, cap) / 16 for each pair of 4-neighbours.

/// A data cost counts only a quarter beyond this. So poor a match is mostly chance, which would
/// give a hidden site whatever motion happens to fit.
inline constexpr int kChanceCost = 7000;

/// The part of a kernel's arguments that does not depend on the data cost. Each layer is a problem
/// of its own.
struct SiteSearch {
  Plane<Label> labels;
  Plane<int32_t> costs;  ///< The data cost of each site's label.
  int weight;
  int cap;
  int resolution;  ///< A label nearer than this to a site's own is not worth trying.
  uint32_t seed;
  /// On a chequerboard. Windows are rhombi of radius 1, propagation's step is odd, and a jump is
  /// `tries` random displacements of one site.
  Round round;
  NoPadding end{};
};

inline constexpr int kLabelsPerPixel = 16;

struct Nodes {
  FramePair frames;
  Plane<Label> labels;
  Plane<int32_t> costs;
  int spacing;  ///< In pixels. A node stands in the middle of its square.
  NoPadding end{};

  /// In `labels` or `costs`: the node whose square has a pixel.
  template <class T>
  CELLULAR_INLINE T* at_pixel(const Plane<T>& plane, int direction, int x, int y) const {
    return plane.layer(direction).row(y / spacing) + x / spacing;
  }
};

/// Gives each node the field's value, or the guess if that matches better, and its cost. An item
/// is a node.
struct SeedNodes {
  using Shape = Items<30>;
  Nodes nodes;
  Plane<const float> field;
  Guess guess;
  int level;
  NoPadding end{};
};

/// An item is a node of the round's colour. It rests if its neighbours are all nearer than
/// `settled` to it.
struct ImproveNodes {
  using Shape = Items<200>;
  Nodes nodes;
  SiteSearch search;
  int settled;
  NoPadding end{};
};

/// Each pixel keeps its flow, or takes the label of its node or of one of that node's four
/// neighbours, whichever matches best. An item is a node's square, which is left alone if those
/// labels and the flow at the node are all one motion.
struct ChoosePixels {
  using Shape = Items<400>;
  Nodes nodes;
  Plane<float> field;
  int same_motion;  ///< Labels nearer than this are one, which the relaxation refines better.
  NoPadding end{};
};

}  // namespace cellular
