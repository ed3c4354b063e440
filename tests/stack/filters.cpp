#include "stack/filters.h"

#include <array>
#include <random>
#include <set>

#include "support/scenes.h"

namespace cellular::testing {
namespace {

// The thresholded window changes only at the samples' values, so the levels are taken in runs.
template <class T>
int sum_over_levels(const StackStage& stage, const Clip<T>& clip, int frame, int x, int y,
                    int channel) {
  std::vector<int> values;
  values.reserve(stage.window.samples.size());
  for (const StackSample s : stage.window.samples) {
    const Pixels<T>& image = clip[std::clamp<int>(frame + s.frame, 0, std::ssize(clip) - 1)];
    values.push_back(image.clamped(x + s.dx, y + s.dy, channel));
  }
  int sum = 0;
  int below = 0;
  for (const int level : std::set<int>(values.begin(), values.end())) {
    Pattern pattern = 0;
    for (size_t i = 0; i < values.size(); ++i) pattern |= Pattern{values[i] >= level} << i;
    if (stage.table.contains(pattern)) sum += level - below;
    below = level;
  }
  return sum;
}

bool is_kept(const StackGate& gate, int input, int filtered, int highest) {
  if (gate.kind == StackGate::Kind::extremes) return input != 0 && input != highest;
  return std::abs(filtered - input) * 255.0 <= gate.levels * highest;
}

}  // namespace

StackStage random_stage(const StackWindow& window, const StackGate& gate, int terms,
                        uint32_t seed) {
  std::mt19937 random(seed);
  const auto samples = static_cast<int>(window.samples.size());
  PatternSet table(samples);
  for (int term = 0; term < terms; ++term) {
    Pattern pattern = 0;
    for (int i = 0; i <= samples * 3 / 4; ++i) pattern |= Pattern{1} << random() % samples;
    table.insert(pattern);
  }
  table.add_supersets();
  return {window, gate, table};
}

template <class T>
Pixels<T> hard_image(Size size, int channels, uint32_t seed) {
  constexpr T kWhite = std::numeric_limits<T>::max();
  Pixels<T> image = noise<T>(size, channels, seed);
  std::mt19937 random(seed);
  for (T& value : image.values) {
    const std::array<T, 8> choices{0, 1, kWhite - 1, kWhite, value, value, value, value};
    value = choices.at(random() % choices.size());
  }
  return image;
}
template Pixels<uint8_t> hard_image(Size, int, uint32_t);
template Pixels<uint16_t> hard_image(Size, int, uint32_t);

template <class T>
Clip<T> by_definition(const std::vector<StackStage>& stages, const Clip<T>& clip, int highest) {
  Clip<T> result = clip;
  for (const StackStage& stage : stages) {
    const Clip<T> input = result;
    for (int frame = 0; frame < std::ssize(clip); ++frame) {
      Pixels<T>& image = result[frame];
      for (int i = 0; i < std::ssize(image.values); ++i) {
        const int pixel = i / image.channels;
        const int sum = sum_over_levels(stage, input, frame, pixel % image.width,
                                        pixel / image.width, i % image.channels);
        if (!is_kept(stage.gate, image.values[i], sum, highest)) image.values[i] = sum;
      }
    }
  }
  return result;
}
template Clip<uint8_t> by_definition(const std::vector<StackStage>&, const Clip<uint8_t>&, int);
template Clip<uint16_t> by_definition(const std::vector<StackStage>&, const Clip<uint16_t>&, int);

}  // namespace cellular::testing
