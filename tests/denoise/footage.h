// Generated footage with known noise.
#pragma once

#include <cmath>

#include "cellular/denoiser.h"
#include "cellular/stack_training.h"
#include "support/bench.h"

namespace cellular::testing {

using Shot = Pixels<uint8_t>;

inline constexpr Size kFootageSize{200, 152};
inline const Execution kOnCpu{.backend = Backend::cpu};

/// Shaded tiles, some with fine stripes, moved by `shift`. They have the plain parts that a noise's
/// floor needs, at every brightness.
inline Shot tiles(double shift = 0, uint32_t seed = 1, int channels = 1) {
  return computed<uint8_t>(kFootageSize, channels, [&](int x, int y, int c) {
    const double across = x + shift + 100;
    const uint64_t bits = random_bits(seed, 0, static_cast<int>(across / 40), y / 38);
    const double stripes = bits % 3 == 0 ? 14 * std::sin(across * 0.9 + y * 0.5) : 0;
    return 35 + static_cast<double>((bits >> 8) % 150) +
           static_cast<double>((bits >> (16 + 5 * c)) % 20) + 8 * std::sin(across / 25 + y / 31.) +
           stripes;
  });
}

template <class T>
Pixels<T> noisy_copy(Pixels<T> image, const char* noise, int seed = 0, int depth = 0) {
  add_noise(NoiseModel::named(noise), seed, image.view(),
            {.channels = image.channels, .depth = depth});
  return image;
}

/// The root of the mean square, in the part of the images that `counts(x, y)`.
template <class T, class F>
double rms_between(const Pixels<T>& a, const Pixels<T>& b, const F& counts) {
  double total = 0;
  double count = 0;
  for (const auto [x, y] : positions({a.width, a.height})) {
    for (int c = 0; c < a.channels && counts(x, y); ++c, ++count)
      total += std::pow(1. * a.at(x, y, c) - b.at(x, y, c), 2);
  }
  return std::sqrt(total / count);
}

template <class T>
double rms_between(const Pixels<T>& a, const Pixels<T>& b) {
  return rms_between(a, b, [](int, int) { return true; });
}

template <class T>
Pixels<T> next(Denoiser& denoiser, Pixels<T> frame, bool is_interlaced = false) {
  denoiser.next(frame.image(), FrameBuffer::of(frame.image()), is_interlaced);
  return frame;
}

template <class T>
Pixels<T> cleaned(Pixels<T> image, const DenoiserOptions& options = {}) {
  Denoiser(options, kOnCpu).apply(image.image(), FrameBuffer::of(image.image()));
  return image;
}

}  // namespace cellular::testing
