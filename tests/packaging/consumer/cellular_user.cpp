// Prints the disparity of a pair whose views are 5 pixels apart.
#include <cellular/stereo.h>

#include <cmath>
#include <iostream>
#include <random>
#include <vector>

int main() {
  constexpr int kSide = 64;
  constexpr int kPitch = 80;
  std::vector<std::uint8_t> world(kSide * kPitch);
  for (std::minstd_rand random; std::uint8_t & value : world) value = random() % 256;
  const auto view = [&](int x) {
    return cellular::Image::packed(cellular::PixelFormat::gray8, &world[x], kSide, kSide, kPitch);
  };
  std::vector<float> disparity(kSide * kSide);
  cellular::StereoMatcher({.num_disparities = 16})
      .compute(view(0), view(5), {.disparity = {disparity.data(), kSide, kSide, 4 * kSide}});
  std::cout << std::lround(disparity[kSide * kSide / 2 + kSide / 2]) << '\n';
}
