// Prints the disparity of a pair whose views are 5 pixels apart.
#include <iostream>
#include <opencv2/cellmat.hpp>

int main() {
  cv::Mat1b world(64, 69);
  cv::randu(world, 0, 256);
  cv::Mat1s disparity;
  cv::cellmat::StereoDLS::create(0, 16)->compute(world.colRange(0, 64), world.colRange(5, 69),
                                                 disparity);
  std::cout << cvRound(disparity(32, 32) / 16.0) << '\n';
}
