// Which disparities a result may have, and which are searched.
#pragma once

#include "runtime/portable.h"

namespace cellular {

struct StereoOptions;

struct DisparityRange {
  int lowest;
  int highest;

  CELLULAR_INLINE bool holds(int disparity) const {
    return disparity >= lowest && disparity <= highest;
  }
  /// At a level of the pyramid.
  DisparityRange at(int level) const { return {lowest >> level, highest >> level}; }
};

/// Whether the search's time and accuracy are the same for any range. It then looks beyond the
/// range that was set: what it did not look for would get a wrong disparity, and not an invalid
/// one.
bool searches_widely(const StereoOptions& options);

/// A range with nothing above 0 is for a pair whose right view comes first, so near is negative.
bool is_mirrored(const StereoOptions& options);

DisparityRange searched_range(const StereoOptions& options, int width);

}  // namespace cellular
