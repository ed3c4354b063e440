// Spiral cells, which need no buffers: their points are pixels, reached by a transfer of
// coordinates.
#pragma once

#include "matrix/cell_matrix.h"

namespace cellular {

/// A pixel belongs to the cell that has its middle.
struct SpiralCells {
  CellMatrix matrix;
  int width;  ///< Of the image.
  int height;
  int bits;  ///< Points are in pixels with this many bits of fraction. Pixel 0 runs from 0 to 1.

  /// No more than about `most` cells.
  static SpiralCells make(Topology topology, int width, int height, int bits, int most) {
    return {CellMatrix::make(topology, {width << bits, height << bits}, most), width, height, bits};
  }

  /// The most bits of fraction that the points of an image can have.
  static int finest_bits(int width, int height) {
    int bits = 1;
    while (max(width, height) << (bits + 1) <= 1 << kCoordinateBits) ++bits;
    return bits;
  }

  CELLULAR_INLINE Point extent() const { return {width << bits, height << bits}; }
  CELLULAR_INLINE int middle_of(int pixel) const { return (2 * pixel + 1) << (bits - 1); }
  CELLULAR_INLINE Site pixel_of(Point at) const { return {at.x >> bits, at.y >> bits}; }

  /// The rows in which a cell may have pixels.
  CELLULAR_INLINE Interval rows_of(Site cell) const {
    const int y = matrix.centre_of(cell).y;
    return pixels_in({y - (1 << matrix.row_bits), y + (1 << matrix.row_bits)}, height);
  }
  CELLULAR_INLINE Interval columns_of(Site cell, int row) const {
    return pixels_in(matrix.cross_section(cell, middle_of(row)), width);
  }

 private:
  CELLULAR_INLINE Interval pixels_in(Interval points, int side) const {
    const int half = middle_of(0);
    return {max((points.first + half - 1) >> bits, 0), min((points.last - half) >> bits, side - 1)};
  }
};

}  // namespace cellular
