// SuperpixelSPASM: draws superpixels over an image, dense where a second image is bright.
#include <iostream>
#include <opencv2/cellmat.hpp>

#include "files.hpp"

int main(int argc, char** argv) try {
  if (argc < 3 || argc > 5)
    throw std::runtime_error("usage: superpixels IMAGE PICTURE [COUNT [DENSITY]]");

  const auto segmenter = cv::cellmat::SuperpixelSPASM::create();
  if (argc >= 4) segmenter->setNumSuperpixels(std::atoi(argv[3]));
  cv::Mat image = readImage(argv[1]);
  cv::Mat labels;  // CV_32S, from 0.
  segmenter->compute(image, labels, argc == 5 ? readImage(argv[4]) : cv::Mat());
  std::cout << segmenter->getNumberOfSuperpixels() << " superpixels\n";

  cv::Mat contours;
  segmenter->getLabelContourMask(contours, false);
  writeImage(argv[2], image.setTo(cv::Scalar(0, 255, 255), contours));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
