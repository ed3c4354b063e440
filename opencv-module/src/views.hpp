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
  using enum cellular::PixelFormat;
  const auto as = [&](cellular::PixelFormat grey, cellular::PixelFormat colour,
                      cellular::PixelFormat padded) {
    return cellular::Image::packed(mat.channels() == 1   ? grey
                                   : mat.channels() == 3 ? colour
                                                         : padded,
                                   mat.data, mat.cols, mat.rows,
                                   static_cast<ptrdiff_t>(mat.step[0]));
  };
  if (mat.channels() != 2 && mat.channels() <= 4) {
    if (mat.depth() == CV_8U) return as(gray8, bgr, bgrx);
    if (mat.depth() == CV_16U) return as(gray16, bgr16, bgrx16);
    if (mat.depth() == CV_32F) return as(gray_float, bgr_float, bgrx_float);
  }
  CV_Error_(Error::StsUnsupportedFormat,
            ("%s is %s; it must be CV_8U, CV_16U or CV_32F, with 1, 3 or 4 channels", name,
             typeToString(mat.type()).c_str()));
}

inline Vec2d vecOf(cellular::Levels levels) { return {levels.black, levels.white}; }

}  // namespace cv::cellmat
