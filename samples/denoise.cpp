// StackFilter: removes impulse noise, or the noise that a filter file was trained on.
#include <iostream>
#include <opencv2/cellmat.hpp>

#include "files.hpp"

int main(int argc, char** argv) try {
  if (argc != 3 && argc != 4)
    throw std::runtime_error("usage: denoise NOISY PICTURE [FILTER_FILE]");

  using cv::cellmat::StackFilter;
  const auto filter = argc == 4 ? StackFilter::fromFile(argv[3]) : StackFilter::create();
  cv::Mat image = readImage(argv[1], cv::IMREAD_ANYCOLOR | cv::IMREAD_ANYDEPTH);
  filter->apply(image, image);
  writeImage(argv[2], image);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
