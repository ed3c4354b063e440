// An image, or a frame of a video, as the commands pass it around.
#pragma once

#include <memory>
#include <opencv2/core.hpp>
#include <string>

#include "cellular/error.h"
#include "cellular/image.h"

struct AVFrame;

namespace cellmat {

struct Frame {
  /// Grey or BGR, either perhaps with alpha, in 8 bits, 16 bits or floats; turned upright.
  cv::Mat pixels{};
  std::string profile{};  ///< An ICC profile, if it has one.
  double pixels_per_mm = 72 / 25.4;
  /// The white of a PGM or a PPM, if that is not its depth's. `pixels` are stretched from it.
  int maximum = 0;
  /// A video's frame as it was decoded, with its time. If `pixels` is empty, this is the picture.
  std::shared_ptr<AVFrame> coded{};
  std::string path{};
  size_t number = 0;  ///< Its place from 0, or the number in its file's name.

  /// The values that the file holds, for when they are measurements.
  cv::Mat numbers() const;
};

/// Throws an error that names both files.
void require_same_size(const Frame& frame, const std::string& other_path, const cv::Mat& other);

/// Throws InvalidArgument beyond the core's limits.
void require_within_limits(int width, int height);

void drop_alpha(cv::Mat& image);

/// Drops alpha, and makes the two grey if neither has any colour, so that grey gives one result in
/// whatever form it is stored. They may be one image.
void make_plain(cv::Mat& image, cv::Mat& partner);

/// In 8 bits, with no alpha.
cv::Mat3b colours_of(const cv::Mat& view, cellular::Levels levels);

/// In lower case, with its dot.
std::string extension_of(const std::string& path);

/// Calls f, and turns an InvalidArgument into "cannot VERB 'PATH': CAUSE".
template <class F>
auto trying_to(const std::string& verb, const std::string& path, const F& f) try {
  return f();
} catch (const cellular::InvalidArgument& error) {
  throw cellular::FileError("cannot " + verb + " '" + path + "': " + error.what());
}

}  // namespace cellmat
