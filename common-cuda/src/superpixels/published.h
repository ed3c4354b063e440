// The kernels of the published SPASM (the thesis, section 4.4).
#pragma once

#include "som/training.h"

namespace cellular {

/// Of the fraction in a neuron's colour and density.
inline constexpr int kAttributeBits = 8;

/// Eq. 2.6 treats each attribute alone. So a neuron is three points, which learn as three networks:
/// its position, its red and green, and its blue and density.
template <class T>
using Attributes = Array<T*, 3>;

/// Sobel's gradient of the brightness, in grey levels a pixel. An item is a pixel.
struct FindGradient {
  using Shape = Items<10>;
  Plane<const uint8_t> rgb;
  Plane<uint8_t> gradient;
};

/// Cells are activated by a mix of the gradient g and an even weight, and within a cell a pixel's
/// chance is 1 / (1 + g²). An item is a pixel.
struct WeighAsPublished {
  using Shape = Items<3>;
  Plane<const uint8_t> gradient;
  float adaptivity;
  Plane<uint16_t> weights;
  Plane<uint16_t> chances;
};

/// Moves each neuron to the nearest pixel that is on no edge, and copies that one's attributes.
struct ProjectOffEdges {
  using Shape = Items<100>;
  PixelData data;
  Plane<const uint8_t> rgb;
  Plane<const uint8_t> gradient;
  int range;  ///< In pixels. A neuron with only edges that near stays on its own pixel.
  Attributes<Point> neurons;
};

/// Eq. 4.4's coefficients, for a pixel and for a level of colour or density.
struct CompositeWeights {
  float space;
  float colour;
  float density;
};

/// The Voronoi partition by Eq. 4.4, which is also the batch SOM's first half. An item is a pixel.
struct PartitionPixels {
  using Shape = Items<100>;
  PixelData data;
  Plane<const uint8_t> rgb;
  BufferedCells cells;
  Attributes<Point> neurons;
  CompositeWeights weights;
  Attributes<Pull> pulls;
  Plane<int16_t> winners;  ///< If not null, it is written in place of the pulls.
};

}  // namespace cellular
