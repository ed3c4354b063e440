// OpenCV's arrays as the core's views. Nothing is copied.
#pragma once

#include <opencv2/core.hpp>

#include "cellular/image.h"

namespace cv::cellmat {

/// `mat` must hold T, and outlive the view. An empty array gives the view that means "none".
template <class T>
cellular::View<T> viewOf(const Mat& mat) {
  if (mat.empty()) return {};
  return {reinterpret_cast<T*>(mat.data), mat.cols, mat.rows, static_cast<ptrdiff_t>(mat.step[0])};
}

/// Raises, with `name`, unless `mat` has rows and columns.
inline void requirePlane(const char* name, const Mat& mat) {
  if (mat.empty()) CV_Error_(Error::StsBadArg, ("%s is empty", name));
  if (mat.dims > 2) {
    CV_Error_(Error::StsBadArg, ("%s has %d dimensions; it must have 2", name, mat.dims));
  }
}

/// Raises, with `name`, unless `mat` is a picture that the core can read.
inline cellular::Image imageOf(const char* name, const Mat& mat) {
  requirePlane(name, mat);
  const auto as = [&](cellular::PixelFormat format) {
    return cellular::Image::packed(format, mat.data, mat.cols, mat.rows,
                                   static_cast<ptrdiff_t>(mat.step[0]));
  };
  switch (mat.type()) {
    case CV_8UC1: return as(cellular::PixelFormat::gray8);
    case CV_16UC1: return as(cellular::PixelFormat::gray16);
    case CV_8UC3: return as(cellular::PixelFormat::bgr);
    case CV_8UC4: return as(cellular::PixelFormat::bgrx);
    default:
      CV_Error_(Error::StsUnsupportedFormat,
                ("%s is %s; it must be CV_8UC1, CV_8UC3, CV_8UC4 or CV_16UC1", name,
                 typeToString(mat.type()).c_str()));
  }
}

}  // namespace cv::cellmat
