// Generated pictures of the kinds that "auto" tells apart.
#pragma once

#include <string>

#include "cellular/stack_training.h"
#include "runtime/arguments.h"
#include "support/pixels.h"

namespace cellular::testing {

using Grey = Pixels<uint8_t>;

/// Shading, edges and grain.
Grey photograph(Size size, uint32_t seed = 1);

/// Rows of letters made of strokes at any slant, with a dot above some.
Grey lettering(Size size, int stroke_width, int paper = 255, int ink = 0);

/// `image` through red, green and blue filters that repeat every two pixels.
Grey through_colour_filters(Grey image);

/// `noise` is a NoiseModel's name, or "salt:P" or "pepper:P".
Grey with_noise(Grey image, const std::string& noise, uint64_t seed = 1);

/// `offset + scale * value`.
template <class T>
Pixels<T> rescaled(const Grey& image, double scale, double offset = 0) {
  Pixels<T> result(image.width, image.height, image.channels);
  std::ranges::transform(image.values, result.values.begin(),
                         [&](int value) { return static_cast<T>(offset + scale * value); });
  return result;
}

}  // namespace cellular::testing
