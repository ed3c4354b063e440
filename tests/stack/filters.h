// Filters and images for the tests, and what a filter means by definition.
#pragma once

#include "stack/definition.h"
#include "support/rig.h"

namespace cellular::testing {

/// The patterns above any of `terms` random ones. More terms make a larger decision diagram.
StackStage random_stage(const StackWindow& window, const StackGate& gate, int terms, uint32_t seed);

/// Random values, with many ties and many black and white ones.
template <class T>
Pixels<T> hard_image(Size size, int channels, uint32_t seed);

template <class T>
using Clip = std::vector<Pixels<T>>;

template <class T>
Clip<T> hard_clip(int frames, Size size, int channels, uint32_t seed) {
  Clip<T> clip;
  clip.reserve(frames);
  for (int i = 0; i < frames; ++i) clip.push_back(hard_image<T>(size, channels, 100 * seed + i));
  return clip;
}

/// Sums the table's answers over every threshold, and then gates. `highest` is white.
template <class T>
Clip<T> by_definition(const std::vector<StackStage>& stages, const Clip<T>& clip,
                      int highest = std::numeric_limits<T>::max());

template <class T>
Pixels<T> by_definition(const std::vector<StackStage>& stages, const Pixels<T>& image,
                        int highest = std::numeric_limits<T>::max()) {
  return by_definition(stages, Clip<T>{image}, highest)[0];
}

template <class T>
Pixels<T> denoised(const StackFilter& filter, Pixels<T> image, const SampleFormat& format = {}) {
  StackDenoiser(filter, {.backend = Backend::cpu}).apply(image.view(), image.view(), format);
  return image;
}

template <class T>
Plane<T> plane_of(View<T> view) {
  return {view.data, view.width, view.height, view.pitch / static_cast<ptrdiff_t>(sizeof(T))};
}

}  // namespace cellular::testing
