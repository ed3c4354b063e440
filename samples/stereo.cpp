// StereoDLS: draws the disparity of a rectified pair, from blue (far) to red (near).
#include <iostream>
#include <opencv2/cellmat.hpp>
#include <opencv2/imgproc.hpp>

#include "files.hpp"

int main(int argc, char** argv) try {
  if (argc != 4 && argc != 5)
    throw std::runtime_error("usage: stereo LEFT RIGHT PICTURE [NUM_DISPARITIES]");

  const cv::Ptr<cv::StereoMatcher> matcher = cv::cellmat::StereoDLS::create();
  if (argc == 5) matcher->setNumDisparities(std::atoi(argv[4]));
  cv::Mat disparity;  // CV_16S, in sixteenths of a pixel.
  matcher->compute(readImage(argv[1]), readImage(argv[2]), disparity);

  cv::Mat picture;
  disparity.convertTo(picture, CV_8U, 255.0 / (16 * matcher->getNumDisparities()));
  cv::applyColorMap(picture, picture, cv::COLORMAP_TURBO);
  writeImage(argv[3], picture);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
