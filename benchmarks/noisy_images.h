// What the denoising and training benchmarks work on.
#pragma once

#include <opencv2/imgcodecs.hpp>

#include "cellular/stack_training.h"
#include "harness.h"
#include "views.hpp"

namespace benchmark {

using Images = std::vector<cv::Mat1b>;

inline Images read_gray_images(const std::vector<Path>& files) {
  Images images;
  for (const Path& file : files) images.emplace_back(read_image(file, cv::IMREAD_GRAYSCALE));
  return images;
}

inline cv::Mat1b spoiled(const cv::Mat1b& clean, const std::string& noise, uint64_t seed) {
  cv::Mat1b noisy = clean.clone();
  cellular::add_noise(cellular::NoiseModel::named(noise), seed,
                      cv::cellmat::viewOf<uint8_t>(noisy));
  return noisy;
}

/// The noise's seeds count from 0.
inline cellular::StackFilter trained_on(const Images& images, const std::string& noise,
                                        const std::string& window,
                                        const cellular::StackTrainingOptions& options,
                                        const Settings& settings) {
  using cv::cellmat::viewOf;
  cellular::StackTrainer trainer(cellular::StackWindow::named(window), options,
                                 settings.execution());
  for (size_t i = 0; i < images.size(); ++i) {
    const cv::Mat1b noisy = spoiled(images[i], noise, i);
    trainer.add(viewOf<const uint8_t>(images[i]), viewOf<const uint8_t>(noisy));
  }
  return trainer.train();
}

}  // namespace benchmark
