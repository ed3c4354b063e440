#include "switching_median.h"

#include <opencv2/imgproc.hpp>

namespace benchmark {

void switching_median(const cv::Mat1b& noisy, cv::Mat1b& result) {
  noisy.copyTo(result);
  cv::Mat1b median;
  for (const int side : {3, 5, 7}) {
    const cv::Mat extreme = (result == 0) | (result == 255);
    if (cv::countNonZero(extreme) == 0) return;
    cv::medianBlur(noisy, median, side);
    median.copyTo(result, extreme);
  }
}

}  // namespace benchmark
