// Where each pixel of a rectified view lies in its camera's frame.
#pragma once

#include <cstdint>
#include <vector>

#include "cellular/camera.h"

namespace cellular {

/// Whether the frames of a fitted rig are its rectified views as they are.
bool is_rectified_already(const StereoRig& rig);

/// Only every kStep-th row is held. A straight line between two of them is within a few hundredths
/// of a pixel of the lens's curve, and a kernel reads them with no gather.
struct ViewMap {
  static constexpr int kStepBits = 3;
  static constexpr int kStep = 1 << kStepBits;
  static constexpr int kFractionBits = 8;

  /// `rig` is fitted. The left view is 0, and the right one 1.
  ViewMap(const StereoRig& rig, int view);

  static int rows_for(int height) { return (height - 1) / kStep + 2; }

  /// The frame's column and its row, in fixed point, for each pixel of the rows that are held.
  std::array<std::vector<std::int32_t>, 2> places;
  /// For each pixel of every row: 1 if the frame shows it, else 0.
  std::vector<std::uint8_t> is_covered;
};

}  // namespace cellular
