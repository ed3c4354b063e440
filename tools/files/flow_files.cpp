#include "files/flow_files.h"

#include <array>
#include <bit>
#include <cstring>

#include "cellular/error.h"
#include "cellular/files.h"
#include "cellular/image.h"
#include "files/footage.h"

namespace cellmat {
namespace {

static_assert(std::endian::native == std::endian::little);

// A .flo is this, and then u and v for each pixel.
struct FloHeader {
  std::array<char, 4> tag{'P', 'I', 'E', 'H'};
  int32_t width = 0;
  int32_t height = 0;
};

// A PNG has u in red and v in green, as kZero + kSteps * flow. Blue is 0 where they are unknown.
constexpr double kZero = 32768;
constexpr double kSteps = 64;
constexpr float kUnknown = 1e10;

cv::Mat2f read_png(const std::string& path) {
  const cv::Mat image = read_image(path).numbers();
  if (image.type() != CV_16UC3) {
    throw cellular::InvalidArgument("'" + path +
                                    "' holds no flow: KITTI's PNG has three channels of 16 bits");
  }
  std::array<cv::Mat, 3> bgr;
  cv::split(image, bgr.data());
  cv::Mat flow;
  cv::merge(std::array{bgr[2], bgr[1]}, flow);
  flow.convertTo(flow, CV_32F, 1 / kSteps, -kZero / kSteps);
  return flow.setTo(cv::Scalar::all(kUnknown), bgr[0] == 0);
}

}  // namespace

// OpenCV's reader gives no cause, and believes whatever size the header claims.
cv::Mat2f parse_flo(const std::string& path, std::string_view bytes) {
  const auto refusal = [&](const std::string& cause) {
    return cellular::FileError("cannot read '" + path + "': " + cause);
  };
  FloHeader header;
  if (bytes.size() < sizeof header || !bytes.starts_with("PIEH")) {
    throw refusal("it is not a .flo file");
  }
  std::memcpy(static_cast<void*>(&header), bytes.data(), sizeof header);
  const size_t size = bytes.size() - sizeof header;
  if (header.width <= 0 || header.height <= 0 || size % sizeof(cv::Vec2f) != 0 ||
      size / sizeof(cv::Vec2f) != static_cast<size_t>(header.width) * header.height) {
    throw refusal(cv::format("it claims %dx%d pixels but has %zu bytes of them", header.width,
                             header.height, size));
  }
  cv::Mat2f flow(header.height, header.width);
  std::memcpy(flow.data, bytes.data() + sizeof header, size);
  return flow;
}

cv::Mat2f read_flow(const std::string& path) {
  if (extension_of(path) == ".png") return read_png(path);
  if (extension_of(path) != ".flo") {
    throw cellular::InvalidArgument("'" + path +
                                    "' is to hold flow, so it must end in .flo or .png");
  }
  constexpr size_t kMostBytes = sizeof(FloHeader) + sizeof(cv::Vec2f) * cellular::kMaxImagePixels;
  return parse_flo(path, cellular::read_file(path, kMostBytes));
}

cv::Mat kitti_image_of(const std::string& path, const cv::Mat2f& flow) {
  const double longest = cv::norm(flow, cv::NORM_INF);
  if (longest * kSteps >= kZero) {
    throw cellular::InvalidArgument(cv::format(
        "cannot write '%s': the flow reaches %.0f pixels, and a PNG holds under %.0f; write a .flo",
        path.c_str(), longest, kZero / kSteps));
  }
  cv::Mat steps;
  flow.convertTo(steps, CV_16U, kSteps, kZero);
  cv::Mat image(flow.size(), CV_16UC3, cv::Scalar(1));
  cv::mixChannels(steps, image, {0, 2, 1, 1});
  return image;
}

std::string encode_flo(const cv::Mat2f& flow) {
  const FloHeader header{.width = flow.cols, .height = flow.rows};
  std::string bytes(reinterpret_cast<const char*>(&header), sizeof header);
  for (int y = 0; y < flow.rows; ++y) bytes.append(flow.ptr<char>(y), flow.cols * flow.elemSize());
  return bytes;
}

}  // namespace cellmat
