// The files of measurements that libvips and FFmpeg misread or refuse. Colour is RGB here. Each
// call throws InvalidArgument with the cause.
#pragma once

#include <optional>
#include <string_view>

#include "files/frame.h"

namespace cellmat {

/// A PGM, a PPM or a PFM. Only the sign of a PFM's scale counts, as for Middlebury; the libraries
/// multiply or divide by it. What follows the image is left in `bytes`.
Frame parse_netpbm(std::string_view& bytes);
/// A PFM for floats, and else a PGM or a PPM with that maximum, or with 0 its depth's.
std::string encode_netpbm(const cv::Mat& pixels, int maximum);

/// With all 32 bits of its floats, which libvips would round to 16.
Frame read_exr(const std::string& path);
/// FFmpeg 4.4 would clip the floats of a single channel.
std::string encode_exr(const cv::Mat& pixels);

struct TiffArray {
  Frame frame;
  int orientation;
};
int tiff_pages(const std::string& path);
/// A page in YCbCr or in separate planes, or with 10, 12 or 14 bits or floats of 16 or 64. Nothing
/// for others.
std::optional<TiffArray> read_tiff_array(const std::string& path, int page);

}  // namespace cellmat
