// Message moves and line moves for labels in the plane. With one component of every label fixed,
// the other lies on a line; so a move improves u, and then v.
#pragma once

#include "dls/labelling.h"

namespace cellular {

/// An energy in the plane as one of component `axis` alone. The other is that of `labels`.
template <class Energy>
struct AlongAxis {
  using LabelType = int16_t;
  Energy energy;
  Plane<const Label> labels;
  int axis;
  int shift;  ///< Costs are halved this many times to fit the bytes in which moves are proposed.
};

/// The energy that message moves and line moves see.
template <class Energy>
using OnALine = std::conditional_t<kInPlane<typename Energy::LabelType>, AlongAxis<Energy>, Energy>;

/// An item is a pixel.
struct TakeComponent {
  using Shape = Items<5>;
  Plane<const Label> labels;
  int axis;
  Plane<int16_t> component;
  Plane<uint8_t> caps;  ///< As in CellSearch; they all become `cap`.
  int cap;
};

/// An item is a pixel.
struct ReturnComponent {
  using Shape = Items<5>;
  Plane<const int16_t> component;
  int axis;
  Plane<Label> labels;
};

}  // namespace cellular
