// cv::imread and cv::imwrite, which throw instead of failing quietly.
#pragma once

#include <opencv2/imgcodecs.hpp>
#include <stdexcept>
#include <string>

inline cv::Mat readImage(const std::string& path, int flags = cv::IMREAD_COLOR) {
  cv::Mat image = cv::imread(path, flags);
  if (image.empty()) throw std::runtime_error("cannot read " + path + " as an image");
  return image;
}

inline void writeImage(const std::string& path, const cv::Mat& image) {
  if (!cv::imwrite(path, image)) throw std::runtime_error("cannot write " + path);
}
