// The standard scores of a disparity map. A truth of 0, or one that is not finite, is unknown.
#pragma once

#include <opencv2/core.hpp>

namespace cellmat {

/// Gives each pixel that is below `lowest`, and so invalid, the smaller of the nearest valid values
/// on its row, or 0 if the row has none.
cv::Mat1f fill_invalid(const cv::Mat1f& disparity, float lowest = 0);

/// The size of the error at each known pixel, as one column. Empty if there is none.
cv::Mat1f known_errors(const cv::Mat1f& disparity, const cv::Mat1f& truth);

/// The percentage of `errors` that are above `tolerance`.
double bad_pixels(const cv::Mat1f& errors, float tolerance);

}  // namespace cellmat
