// Gives a trainer the user's images, folders and videos.
#pragma once

#include <string>
#include <vector>

#include "cellular/denoiser.h"
#include "cellular/stack_training.h"

namespace cellmat {

struct Material {
  std::vector<std::pair<std::string, std::string>> pairs;  ///< Clean, and noisy.
  std::vector<std::string> clean;
  std::vector<std::string> noisy;   ///< Videos that have no clean version.
  std::vector<std::string> noises;  ///< Each is added to all that is `clean`.
  uint32_t seed = 0;
  size_t frames = 32;  ///< Of each video, at most; 0 for all.
  cellular::SampleFormat format;
};

/// What a file adds does not depend on the other files, so shards add up to the whole. Returns
/// the share of the noisy images' values that differ from their clean ones.
double add_material(cellular::StackTrainer& trainer, const Material& material);

/// The pairs, and the noisy videos.
void add_material(cellular::CameraTrainer& trainer, const Material& material);

}  // namespace cellmat
