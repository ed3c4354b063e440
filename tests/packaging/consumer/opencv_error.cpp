// A library for a host process to load. The core's error passes through the module to reach it.
#include <opencv2/cellmat.hpp>

extern "C" int errorCode() {
  static const cv::Ptr<cv::cellmat::StereoDLS> kMatcher = cv::cellmat::StereoDLS::create();
  static cv::cellmat::StereoDLS* const kBare = kMatcher.get();
  try {
    kBare->setNumDisparities(-1);
    return 0;
  } catch (const cv::Exception& error) {
    return error.code;
  }
}
