// The core without a face: adds noise to a stream of 8-bit samples, such as raw video.
#include <cellular/stack_training.h>

#include <iostream>
#include <stdexcept>
#include <vector>

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: add_noise NOISE < CLEAN > NOISY");
  const auto noise = cellular::NoiseModel::named(argv[1]);

  // Each sample is spoiled on its own, so any piece of the stream can pass for a row of pixels.
  std::vector<std::uint8_t> row(cellular::kMaxImageSide);
  char* const bytes = reinterpret_cast<char*>(row.data());
  for (std::uint64_t seed = 0; std::cin.read(bytes, row.size()).gcount() > 0; ++seed) {
    const int count = std::cin.gcount();
    cellular::add_noise(noise, seed, cellular::View<std::uint8_t>{row.data(), count, 1, count});
    if (!std::cout.write(bytes, count).flush()) throw std::runtime_error("cannot write the output");
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
