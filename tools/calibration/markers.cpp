#include "calibration/markers.h"

#include "cellular/error.h"

#if __has_include(<opencv2/objdetect/aruco_detector.hpp>)
#include <opencv2/objdetect/aruco_detector.hpp>
#define CELLMAT_ARUCO_DETECTOR 1
#elif __has_include(<opencv2/aruco.hpp>)
#include <opencv2/aruco.hpp>
#define CELLMAT_ARUCO_DETECTOR 0
#endif

namespace cellmat {

#ifdef CELLMAT_ARUCO_DETECTOR

Markers find_markers(const cv::Mat1b& grey, int dictionary) {
  using namespace cv::aruco;
  // A smaller dictionary is the start of the largest with markers of its size.
  constexpr decltype(DICT_4X4_1000) kNames[kMarkerDictionaries] = {
      DICT_4X4_1000, DICT_5X5_1000,       DICT_6X6_1000,
      DICT_7X7_1000, DICT_ARUCO_ORIGINAL, DICT_APRILTAG_36h11};
  std::vector<std::vector<cv::Point2f>> corners;
  std::vector<int> numbers;
#if CELLMAT_ARUCO_DETECTOR
  ArucoDetector(getPredefinedDictionary(kNames[dictionary])).detectMarkers(grey, corners, numbers);
#else
  detectMarkers(grey, getPredefinedDictionary(kNames[dictionary]), corners, numbers);
#endif
  Markers markers;
  for (size_t i = 0; i < numbers.size(); ++i) markers[numbers[i]] = corners[i];
  return markers;
}

#else

Markers find_markers(const cv::Mat1b& /*grey*/, int /*dictionary*/) {
  throw cellular::InvalidArgument("this OpenCV has no ArUco module; use a chessboard");
}

#endif

}  // namespace cellmat
