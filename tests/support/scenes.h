// Generated images with known answers.
#pragma once

#include <cstdint>

#include "cellular/flow.h"
#include "runtime/arguments.h"
#include "support/pixels.h"

namespace cellular::testing {

/// Independent random values over the whole range of T.
template <class T>
Pixels<T> noise(Size size, int channels, std::uint32_t seed);

/// A textured background with a textured disc in front of it, of another colour. The background
/// moves by `background` between the two images, and the disc by `disc`.
struct MovingScene {
  Pixels<std::uint8_t> first;  ///< RGB.
  Pixels<std::uint8_t> second;
  Pixels<FlowVector> motion;     ///< Of each pixel of `first`.
  Pixels<std::uint8_t> visible;  ///< Nonzero where `second` shows that pixel too.
};
MovingScene moving_scene(Size size, FlowVector background, FlowVector disc, std::uint32_t seed = 1);

/// The green channel.
Pixels<std::uint8_t> gray_of(const Pixels<std::uint8_t>& rgb);

}  // namespace cellular::testing
