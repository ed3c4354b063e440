// Plain measures of a labelling, written from their definitions.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>

#include "cellular/superpixels.h"
#include "support/pixels.h"

namespace cellular::testing {

using Labels = Pixels<std::int32_t>;

/// On the host executor. Also expects that the count which is returned is the documented one.
Labels segment(const Pixels<std::uint8_t>& image, const SuperpixelOptions& options = {},
               const Image* density = nullptr);

/// The 4-connected regions of equal values, numbered in raster order. Negative pixels stand alone.
Labels flood_fill(const Labels& labels);

/// Whether the labels are exactly 0 to count - 1, each one 4-connected region.
::testing::AssertionResult is_partition(const Labels& labels, int count);

/// Whether the next pixel across or down, `step` away, has another label.
bool on_contour(const Labels& labels, int x, int y, int step = 1);

}  // namespace cellular::testing
