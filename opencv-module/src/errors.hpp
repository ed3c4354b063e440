#pragma once

#include <opencv2/core.hpp>

namespace cv::cellmat {

/// Raises the exception that is being handled as a cv::Exception from `function`.
[[noreturn]] void rethrowAsOpenCV(const char* function);

/// Calls `body`, and turns what the core throws into a cv::Exception from the caller.
template <class Body>
decltype(auto) guarded(const Body& body, const char* function = __builtin_FUNCTION()) {
  try {
    return body();
  } catch (...) {
    rethrowAsOpenCV(function);
  }
}

}  // namespace cv::cellmat
