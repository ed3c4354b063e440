// OpticalFlowDLS: draws the motion between two frames. Hue is direction, and white is no motion.
#include <iostream>
#include <opencv2/cellmat.hpp>
#include <opencv2/imgproc.hpp>

#include "files.hpp"

int main(int argc, char** argv) try {
  if (argc != 4) throw std::runtime_error("usage: flow FIRST SECOND PICTURE");

  const cv::Ptr<cv::DenseOpticalFlow> estimator = cv::cellmat::OpticalFlowDLS::create();
  cv::Mat flow;  // CV_32FC2, in pixels.
  estimator->calc(readImage(argv[1]), readImage(argv[2]), flow);

  std::vector<cv::Mat> uv;
  cv::split(flow, uv);
  cv::Mat speed;
  cv::Mat degrees;
  cv::cartToPolar(uv[0], uv[1], speed, degrees, true);
  cv::normalize(speed, speed, 1, 0, cv::NORM_INF);
  cv::Mat picture;
  cv::merge(std::vector<cv::Mat>{degrees, speed, cv::Mat::ones(flow.size(), CV_32F)}, picture);
  cv::cvtColor(picture, picture, cv::COLOR_HSV2BGR);
  picture.convertTo(picture, CV_8U, 255);
  writeImage(argv[3], picture);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
