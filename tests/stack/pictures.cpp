#include "stack/pictures.h"

#include "runtime/random.h"

namespace cellular::testing {

Grey photograph(Size size, uint32_t seed) {
  Grey image(size.width, size.height);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const auto tone = static_cast<int>(random_bits(seed, 0, (x + y / 3) / 23, y / 17) % 140);
      const auto grain = static_cast<int>(random_bits(seed, 1, x, y) % 13);
      image.at(x, y) = 20 + tone + grain + abs((x + 2 * y) % 128 - 64);
    }
  }
  return image;
}

Grey lettering(Size size, int stroke_width, int paper, int ink) {
  Grey page(size.width, size.height, 1, paper);
  const auto stamp = [&](int x, int y) {
    for (int i = 0; i < stroke_width * stroke_width; ++i)
      page.at(x + i % stroke_width, y + i / stroke_width) = ink;
  };
  const int side = 6 * stroke_width;
  for (int top = side; top + 2 * side < size.height; top += 2 * side) {
    for (int left = 2; left + 2 * side < size.width; left += side + 2 * stroke_width) {
      const auto draw = [&](int i) {
        return static_cast<int>(random_bits(0, left, top, i) % side);
      };
      for (int i = 0; i < side; ++i) {
        stamp(left + (draw(0) * i + draw(1) * (side - i)) / side, top + i);
        stamp(left + i, top + (draw(2) * i + draw(3) * (side - i)) / side);
      }
      if (draw(4) < stroke_width) stamp(left + draw(1), top - 2 * stroke_width);
    }
  }
  return page;
}

Grey through_colour_filters(Grey image) {
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) image.at(x, y) = image.at(x, y) * (4 - x % 2 - y % 2) / 4;
  }
  return image;
}

Grey with_noise(Grey image, const std::string& noise, uint64_t seed) {
  const bool is_salt = noise.starts_with("salt:");
  if (!is_salt && !noise.starts_with("pepper:")) {
    add_noise(NoiseModel::named(noise), seed, image.view(), {.channels = image.channels});
    return image;
  }
  const double share = std::stod(noise.substr(noise.find(':') + 1));
  for (size_t i = 0; i < image.values.size(); ++i) {
    if (static_cast<double>(random_bits(seed, 2, i, 0) >> 32) < share * 0x1p32)
      image.values[i] = is_salt ? 255 : 0;
  }
  return image;
}

}  // namespace cellular::testing
