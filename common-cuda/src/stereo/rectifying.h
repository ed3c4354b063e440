// Resamples a calibrated camera's frames into rectified views, and says which pixels they cover.
#pragma once

#include "imaging/frame.h"

namespace cellular {

/// A frame, laid out so that one word holds two neighbours' red and green, or their blue. It has a
/// row to spare below, which is read and gets no weight.
struct GatherableFrame {
  Plane<uint8_t> blue;  ///< Or grey.
  uint8_t* red_green;   ///< With twice the pitch. Null for a grey frame.
};

struct LayOutFrame {
  using Shape = Strips<uint8_t>;
  Frame frame;
  GatherableFrame to;
};

/// Fills one view's colours, as ImportView does. It interpolates between the four nearest pixels,
/// in 64ths of a pixel. Beyond the frame, its border goes on.
struct RectifyView {
  static constexpr int kWeightBits = 6;
  static constexpr int kStepBits = 3;      ///< As ViewMap's.
  static constexpr int kFractionBits = 8;  ///< The same.

  using Shape = Strips<uint8_t>;
  static constexpr int kCost = 4;
  GatherableFrame from;
  Plane<const int32_t> places;  ///< Columns, then rows.
  Plane<uint8_t> colour;
};

/// In a plane of coverage, this bit is set where a view's frame shows the pixel.
CELLULAR_INLINE constexpr int covered_in(int view) { return 1 << view; }

/// Draws the left view, with black where it is not covered.
struct DrawRectified {
  using Shape = Strips<uint8_t>;
  Plane<const uint8_t> colour;
  Plane<const uint8_t> coverage;  ///< Null if everything is.
  Canvas picture;
};

/// Writes 1 where the left frame covers a pixel and the right one its match, and else 0. A match
/// beyond the side of the view counts as lying on that side.
struct FindCoveredPixels {
  using Shape = Strips<uint8_t>;
  Plane<const int16_t> disparity;
  int to_sixteenths;  ///< As FoundDisparities has it.
  Plane<const uint8_t> coverage;
  Plane<uint8_t> is_covered;
};

}  // namespace cellular
