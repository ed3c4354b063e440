// StackFilterTrainer: learns a filter from a clean and a noisy image, saves it, and shows its work.
#include <iostream>
#include <opencv2/cellmat.hpp>

#include "files.hpp"

int main(int argc, char** argv) try {
  if (argc != 5) throw std::runtime_error("usage: train CLEAN NOISY FILTER_FILE PICTURE");

  const cv::Mat clean = readImage(argv[1]);
  const cv::Mat noisy = readImage(argv[2]);
  const auto trainer = cv::cellmat::StackFilterTrainer::create("3x3");
  trainer->add(clean, noisy);
  const auto filter = trainer->train();
  filter->toFile(argv[3]);

  cv::Mat denoised;
  filter->apply(noisy, denoised);
  std::cout << "PSNR on the training pair: " << cv::PSNR(noisy, clean) << " dB before, "
            << cv::PSNR(denoised, clean) << " dB after\n";
  writeImage(argv[4], denoised);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
