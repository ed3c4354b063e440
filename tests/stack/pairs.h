// Material for the tests of training, and ways to judge what was trained.
#pragma once

#include <cmath>

#include "cellular/stack_training.h"
#include "stack/filters.h"
#include "support/scenes.h"

namespace cellular::testing {

struct Pair {
  Pixels<uint8_t> clean;
  Pixels<uint8_t> noisy;
};

inline Pair scene_with(const char* noise_name, uint32_t seed, Size size = {200, 130}) {
  Pair pair{gray_of(moving_scene(size, {}, {}, seed).first), {}};
  pair.noisy = pair.clean;
  add_noise(NoiseModel::named(noise_name), seed, pair.noisy.view());
  return pair;
}

inline StackTrainer trainer_on(const Pair& pair, const StackTrainingOptions& options = {},
                               const char* window = "3x3", const Execution& execution = {}) {
  StackTrainer trainer(StackWindow::named(window), options, execution);
  trainer.add(pair.clean.view(), pair.noisy.view());
  return trainer;
}

template <class T>
double error_of(const Pixels<T>& image, const Pixels<T>& clean, StackLoss loss = StackLoss::mse) {
  double sum = 0;
  for (size_t i = 0; i < image.values.size(); ++i) {
    sum += std::pow(std::abs(image.values[i] - clean.values[i]), loss == StackLoss::mse ? 2 : 1);
  }
  return sum / static_cast<double>(image.values.size());
}

inline double error_of(const StackFilter& filter, const Pair& pair) {
  return error_of(denoised(filter, pair.noisy), pair.clean);
}

inline std::string noted(const StackFilter& filter, const std::string& key) {
  for (const auto& entry : filter.record()) {
    if (entry.first == key) return entry.second;
  }
  return "no " + key;
}

}  // namespace cellular::testing
