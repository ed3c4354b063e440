#include "support/scenes.h"

#include <cmath>

#include "runtime/random.h"

namespace cellular::testing {
namespace {

// Random values on the integer lattice, interpolated between its points: from 0 to 1.
float value_noise(float x, float y, uint32_t seed, uint32_t layer) {
  const float left = std::floor(x);
  const float top = std::floor(y);
  const auto corner = [&](int dx, int dy) {
    const uint64_t bits =
        random_bits(seed, layer, static_cast<int>(left) + dx, static_cast<int>(top) + dy);
    return static_cast<float>(bits & 0xFF) / 255;
  };
  return std::lerp(std::lerp(corner(0, 0), corner(1, 0), x - left),
                   std::lerp(corner(0, 1), corner(1, 1), x - left), y - top);
}

// Detail at several scales, so that every level of a pyramid has some.
void paint(uint8_t* rgb, float x, float y, uint32_t seed, bool disc) {
  float tone = 0;
  for (const int scale : {2, 7, 24}) {
    const auto step = static_cast<float>(scale);
    tone += 56 * value_noise(x / step, y / step, seed, 2 * scale + (disc ? 1 : 0));
  }
  rgb[0] = static_cast<uint8_t>(tone + (disc ? 85.F : 5.F));
  rgb[1] = static_cast<uint8_t>(tone + (disc ? 70.F : 10.F));
  rgb[2] = static_cast<uint8_t>(tone + (disc ? 0.F : 60.F));
}

}  // namespace

template <class T>
Pixels<T> noise(Size size, int channels, uint32_t seed) {
  Pixels<T> pixels(size.width, size.height, channels);
  uint32_t draw = 0;
  for (T& value : pixels.values) value = static_cast<T>(random_bits(seed, 0, 0, draw++));
  return pixels;
}
template Pixels<uint8_t> noise(Size, int, uint32_t);
template Pixels<uint16_t> noise(Size, int, uint32_t);

MovingScene moving_scene(Size size, FlowVector background, FlowVector disc, uint32_t seed) {
  const auto [width, height] = size;
  const auto right = static_cast<float>(width - 1);
  const auto bottom = static_cast<float>(height - 1);
  const auto in_disc = [&](float x, float y) {
    return std::hypot(x - right / 2, y - bottom / 2) < std::min(right, bottom) / 3.5F;
  };
  MovingScene scene{{width, height, 3}, {width, height, 3}, {width, height}, {width, height}};
  for (int row = 0; row < height; ++row) {
    for (int column = 0; column < width; ++column) {
      const auto x = static_cast<float>(column);
      const auto y = static_cast<float>(row);
      const bool front = in_disc(x, y);
      paint(&scene.first.at(column, row), x, y, seed, front);

      const bool front_later = in_disc(x - disc.u, y - disc.v);
      const FlowVector back = front_later ? disc : background;
      paint(&scene.second.at(column, row), x - back.u, y - back.v, seed, front_later);

      const FlowVector motion = scene.motion.at(column, row) = front ? disc : background;
      const float to_x = x + motion.u;
      const float to_y = y + motion.v;
      const bool inside = to_x >= 0 && to_x <= right && to_y >= 0 && to_y <= bottom;
      const bool covered = !front && in_disc(to_x - disc.u, to_y - disc.v);
      scene.visible.at(column, row) = inside && !covered ? 1 : 0;
    }
  }
  return scene;
}

Pixels<uint8_t> gray_of(const Pixels<uint8_t>& rgb) {
  Pixels<uint8_t> gray(rgb.width, rgb.height);
  for (size_t i = 0; i < gray.values.size(); ++i) gray.values[i] = rgb.values[3 * i + 1];
  return gray;
}

}  // namespace cellular::testing
