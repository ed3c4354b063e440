#include <algorithm>
#include <array>
#include <cmath>

#include "cellular/stack_training.h"
#include "runtime/arguments.h"
#include "runtime/host_executor.h"
#include "runtime/random.h"
#include "runtime/staging.h"
#include "stack/measuring/levels.h"

namespace cellular {
namespace {

using Kind = NoiseModel::Kind;

constexpr std::array<std::string_view, 4> kNames{"impulse", "salt-pepper", "gaussian", "poisson"};

void validate(const NoiseModel& noise) {
  require_range("the noise's kind", static_cast<size_t>(noise.kind), 0, kNames.size() - 1);
  require_range(text("the amount of ", kNames[static_cast<int>(noise.kind)], " noise"),
                noise.amount, 0, noise.kind >= Kind::gaussian ? 255 : 1);
  for (const NoiseModel& next : noise.then) validate(next);
}

// The sum of 48 uniform numbers, scaled. It is normal to within a few parts in a thousand out to
// three deviations, and needs no function whose last bit differs between C libraries.
double normal_from(uint64_t bits) {
  constexpr int kDraws = 12;
  int sum = 0;
  for (int draw = 0; draw < kDraws; ++draw) {
    const uint64_t four = scramble(bits + draw);
    for (int shift = 0; shift < 64; shift += 16) sum += static_cast<uint16_t>(four >> shift);
  }
  return (sum - kDraws * 2 * 0xFFFF) / (2.0 * 0x10000);
}

/// Draws by inverting the distribution, which for the same reason is summed without exp. It keeps
/// the sums, since an image has few means.
class Poisson {
 public:
  double draw(double mean, uint64_t bits) {
    if (mean >= kLeastNormalMean) return std::round(mean + normal_from(bits) * std::sqrt(mean));
    auto& [summed_mean, below] = kept_[static_cast<int>(mean * kKeptPerPhoton)];
    if (below.empty() || summed_mean != mean) {
      summed_mean = mean;
      below.assign(1, 1);
      for (double term = 1; term >= 1e-18 && below.size() < kMostTerms;) {
        term = term * mean / static_cast<double>(below.size());
        below.push_back(below.back() + term);
      }
    }
    const double drawn = static_cast<double>(bits >> 11) * 0x1p-53 * below.back();
    return static_cast<double>(std::ranges::lower_bound(below, drawn) - below.begin());
  }

 private:
  static constexpr int kLeastNormalMean = 50;
  static constexpr int kKeptPerPhoton = 8;
  static constexpr size_t kMostTerms = 150;

  std::array<std::pair<double, std::vector<double>>, kLeastNormalMean * kKeptPerPhoton> kept_{};
};

// Random floats take one of this many values.
constexpr double kFloatValues = 1 << 24;

double corrupted(double value, const NoiseModel& noise, const SampleRange& range, uint64_t bits,
                 Poisson& poisson) {
  if (noise.kind >= Kind::gaussian) {
    const double unit = noise.amount * range.level();
    const double photons = unit > 0 ? max((value - range.black) / unit, 0) : 0;
    const double sum =
        value + unit * (noise.kind == Kind::gaussian ? normal_from(bits)
                                                     : poisson.draw(photons, bits) - photons);
    if (std::isnan(sum)) return value;
    return clamp(range.step == 0 ? sum : std::round(sum / range.step) * range.step, range.lowest,
                 range.highest);
  }
  if (static_cast<double>(bits >> 32) >= noise.amount * 0x1p32) return value;
  if (noise.kind == Kind::salt_pepper) return bits % 2 == 0 ? range.black : range.white;
  const double step = range.step == 0 ? range.span() / kFloatValues : range.step;
  const auto values = static_cast<uint64_t>(range.span() / step) + 1;
  return range.lowest + static_cast<double>(bits % values) * step;
}

template <class T>
T spoilt(T value, const NoiseModel& noise, const SampleRange& range, uint64_t bits,
         Poisson& poisson) {
  value = static_cast<T>(corrupted(value, noise, range, bits, poisson));
  for (const NoiseModel& next : noise.then)
    value = spoilt(value, next, range, bits = scramble(~bits), poisson);
  return value;
}

template <class T>
SampleRange range_in_use(Executor& executor, Plane<const T> image, const ChannelLayout& layout) {
  if constexpr (sizeof(T) > 1) {
    if (layout.leaves_levels_open()) {
      Workspace workspace(executor);
      const auto planes = layout.filtered_among(layout.split(workspace, image));
      return layout.range(0, LevelFinder(executor).find(planes));
    }
  }
  return layout.range(0, std::nullopt);
}

template <class T>
void corrupt(const NoiseModel& noise, uint64_t seed, View<T> image, const SampleFormat& format) {
  validate(noise);
  cellular::validate(format);
  require_whole_pixels(format);
  HostExecutor host({.threads = 1});
  const Plane<const T> plane = Staging(host).input<T>("image", image, format.channels);
  const SampleRange range =
      range_in_use(host, plane, {{image.width, image.height}, sizeof(T), format});
  Poisson poisson;
  for (int y = 0; y < image.height; ++y) {
    T* const row = image.data + y * plane.pitch;
    for (int i = 0; i < image.width * format.channels; ++i) {
      if ((format.filtered >> i % format.channels & 1) == 0) continue;
      row[i] = spoilt(row[i], noise, range, random_bits(seed, seed >> 32, y, i), poisson);
    }
  }
}

}  // namespace

NoiseModel NoiseModel::named(std::string_view name) {
  // A number's exponent may have a plus too.
  if (const size_t plus = name.rfind('+', name.rfind(':')); plus != name.npos) {
    NoiseModel sum = named(name.substr(0, plus));
    sum.then.push_back(named(name.substr(plus + 1)));
    return sum;
  }
  const size_t colon = name.find(':');
  const std::optional<double> amount = parse_number<double>(name.substr(colon + 1));
  for (size_t i = 0; i < kNames.size(); ++i) {
    if (!amount || name.substr(0, colon) != kNames[i]) continue;
    NoiseModel noise{static_cast<Kind>(i), *amount};
    validate(noise);
    return noise;
  }
  reject("noise is '", name,
         "'; it must be impulse:P, salt-pepper:P, gaussian:SIGMA or poisson:GAIN, or a sum of "
         "those with +");
}

void add_noise(const NoiseModel& noise, uint64_t seed, View<uint8_t> image,
               const SampleFormat& format) {
  corrupt(noise, seed, image, format);
}

void add_noise(const NoiseModel& noise, uint64_t seed, View<uint16_t> image,
               const SampleFormat& format) {
  corrupt(noise, seed, image, format);
}

void add_noise(const NoiseModel& noise, uint64_t seed, View<float> image,
               const SampleFormat& format) {
  corrupt(noise, seed, image, format);
}

}  // namespace cellular
