// How a method answers to a second thread, and the memory that it holds.
#pragma once

#include "harness.h"

namespace benchmark {

/// Times are in milliseconds.
struct Scaling {
  double one_thread = 0;
  double two_threads = 0;
  double two_objects = 0;  ///< On a thread each: what the machine can do when they share nothing.
  double bytes = 0;

  void operator+=(const Scaling& other);
};

/// Throws for --cpu-time, which counts one thread.
Scaling measure_scaling(const Settings& settings,
                        const std::function<Method(const cellular::Execution&)>& make);

/// The image repeated rather than enlarged, so that each size has the same detail.
cv::Mat tiled(const cv::Mat& tile, cv::Size size);

}  // namespace benchmark
