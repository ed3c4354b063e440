#include "denoise/noise.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace cellular {
namespace {

constexpr int kKnots = NoiseCurve::kKnots;
constexpr int kFirstFineBand = 8;
constexpr double kLeastSpacing = 10;  // Between patches, in pixels.

/// Rises from 0 to 1 between two values.
struct Ramp {
  float from;
  float to;

  constexpr float operator()(float value) const {
    return clamp((value - from) / (to - from), 0, 1);
  }
};

// A patch with this share of equal neighbours was drawn, or compression has flattened it.
constexpr float kDrawnShare = 0.6F;
// So was one with this share, if it also has this deviation in levels, as text does.
constexpr float kBoldDrawnShare = 0.38F;
constexpr float kBoldDeviation = 6;
// A floor is text or lines if its steps, of those that are not 0, are less even than this.
constexpr float kLeastEvenness = 0.52F;
// No noise has this deviation, but dithering does.
constexpr Ramp kIsDithering{75, 95};
// Compression has flattened a picture's noise if its plainer patches have this share.
constexpr Ramp kIsFlattened{0.1F, 0.16F};
// Noise spares no patch of a brightness. So with this share of such patches among the others'
// brightnesses, the others hold detail. Bars and crushed blacks lie outside, and say nothing.
constexpr Ramp kIsDrawing{0.25F, 0.5F};
constexpr size_t kLeastSamplesPercent = 3;

// A spectrum's colour is the power of its coarse bands over that of its fine ones. Texture under
// white noise stays low on kSmoothed, and the noise of a camera that has filtered it is at the top.
constexpr Ramp kSmoothed{2.5F, 16.5F};
constexpr Ramp kMayBeTexture{1.8F, 4.8F};

// A floor starts at this quantile, and holds the patches within this factor of it. The second value
// is added for smoothed noise, whose power varies more since it has fewer cosines.
constexpr Array<float, 2> kFloorQuantile{0.015F, 0.03F};
constexpr Array<float, 2> kFloorSpread{1.27F, 0.3F};
constexpr float kTrainingSpread = 2;
// With this share of a brightness's patches on it, a floor's colour is believed.
constexpr Ramp kIsBroadFloor{0.3F, 0.5F};
// A floor is at most this many times the usual one, and kShotNoise times more in the light.
constexpr float kHighestFloor = 3;
constexpr float kShotNoise = 3.5F;

// A patch is plain within this factor of the floor. Coloured power with few plain patches is
// texture; with many it is noise for sure; and between, its deviation tends to kDoubtfulCeiling.
constexpr float kPlainFactor = 1.7F;
constexpr Ramp kMayBeNoise{0.04F, 0.1F};
constexpr Ramp kIsNoise{0.25F, 0.4F};
constexpr float kDoubtfulCeiling = 6;   // In levels.
constexpr float kSmoothedDoubt = 0.4F;  // What stays of the doubt in one picture.

// The noise's variance over its floor, and what smoothed noise adds to that. Compression flattens
// plain areas most, so it leaves this much more again in the rest of a still, and of a video.
constexpr float kGain = 1.1F;
constexpr float kSmoothedGain = 1.1F;
constexpr float kTrainingGain = 0.3F;  // In its place, since a floor of training is wider.
constexpr float kStillGain = 5;
constexpr float kVideoGain = 1.5F;

// A colour's blotches, over the brightness's coarsest band, and their fall from band to band.
constexpr float kBlotches = 2.2F;
constexpr float kBlotchFall = 0.5F;

// On video, the share of the way that the variance moves in a frame. It rises by kJump at once.
constexpr float kSteadyRate = 0.1F;
constexpr float kFallingRate = 0.5F;  // Once it is kJump times kJump too high.
constexpr float kJump = 1.6F;

template <class Bands>
float mean_of(const Bands& bands, int first, int last = kBands - 1) {
  float total = 0;
  int count = 0;
  for (int band = first; band <= last; ++band) {
    total += bands[band] * static_cast<float>(cosines_in(band));
    count += cosines_in(band);
  }
  return total / static_cast<float>(count);
}

float colour_of(const Spectrum& spectrum) {
  return mean_of(spectrum, 1, 3) / mean_of(spectrum, kFirstFineBand);
}

/// Gives the spectrum a mean of 1.
Noise normalised(Noise noise) {
  const float mean = mean_of(noise.spectrum, 0);
  for (float& band : noise.spectrum.at) band /= mean;
  return noise.times(mean);
}

/// Measures a patch's power as a multiple of a spectrum. Bands with little noise count less, and
/// with a `tilt`, fine ones more, since they have less detail.
class Gauge {
 public:
  explicit Gauge(const Spectrum& spectrum, float tilt = 0) {
    float total = 0;
    for (int band = 1; band < kBands; ++band) {
      total += weights_[band] = static_cast<float>(cosines_in(band)) *
                                min(spectrum[band] * 1.8F, 1) *
                                (1 + tilt * static_cast<float>(band * band));
    }
    for (int band = 1; band < kBands; ++band) weights_[band] /= total * spectrum[band];
  }

  float operator()(const Patch& patch) const {
    float total = 0;
    for (int band = 1; band < kBands; ++band) total += patch[band] * weights_[band];
    return total;
  }

 private:
  Spectrum weights_{};
};

struct Sample {
  const Patch* patch;
  float brightness;
  float power = 0;
};

float repeats_in(const Patch& patch) {
  return patch[DescribePatches::kRepeats] / DescribePatches::kPairs;
}

bool is_drawn(const Patch& patch) { return repeats_in(patch) >= kDrawnShare; }

/// The value that this many tenths of them lie below. There is at least one.
float tenth_of(std::vector<float>& values, size_t tenths) {
  const auto place = values.begin() + static_cast<ptrdiff_t>(values.size() * tenths / 10);
  std::ranges::nth_element(values, place);
  return *place;
}

float flattening_of(const PatchList& leader) {
  std::vector<float> shares{0};
  for (const Patch& patch : leader) {
    if (!is_drawn(patch)) shares.push_back(repeats_in(patch));
  }
  return kIsFlattened(tenth_of(shares, 9));
}

/// The patches that may hold noise.
std::vector<Sample> samples_of(const PatchList& patches, const PatchList& leader) {
  std::vector<Sample> samples;
  size_t frozen = 0;
  for (size_t i = 0; i < leader.size(); ++i) {
    if (is_drawn(leader[i])) continue;
    if (mean_of(patches[i], 1) > ExpectNoise::kLeast) {
      samples.push_back({&patches[i], leader[i][0]});
    } else {
      ++frozen;
    }
  }
  if (frozen > samples.size() || 100 * samples.size() < kLeastSamplesPercent * leader.size())
    samples.clear();
  return samples;
}

float drawn_share(const std::vector<Sample>& samples, const PatchList& leader) {
  std::vector<float> brightnesses;
  brightnesses.reserve(samples.size());
  for (const Sample& sample : samples) brightnesses.push_back(sample.brightness);
  const std::array range{tenth_of(brightnesses, 1), tenth_of(brightnesses, 9)};
  const auto drawn = static_cast<float>(std::ranges::count_if(leader, [&](const Patch& patch) {
    return is_drawn(patch) && patch[0] >= range[0] && patch[0] <= range[1];
  }));
  return drawn / (drawn + static_cast<float>(samples.size()));
}

/// The plainest patches of one brightness.
struct Floor {
  std::vector<Sample> samples;
  float share = 0;  ///< Of all that have this brightness.
  float power = 0;
  float trust = 0;
};

using Floors = std::array<Floor, kKnots>;

void keep_plainest(Floor& floor, const Spectrum& spectrum, Evidence evidence) {
  std::vector<Sample>& samples = floor.samples;
  if (samples.empty()) return;
  const float smoothed = kSmoothed(colour_of(spectrum));
  const Gauge even(spectrum);
  std::vector<float> powers;
  powers.reserve(samples.size());
  for (Sample& sample : samples) powers.push_back(sample.power = even(*sample.patch));
  const auto all = static_cast<float>(samples.size());
  const auto start =
      powers.begin() + static_cast<int>(all * (kFloorQuantile[0] + kFloorQuantile[1] * smoothed));
  std::ranges::nth_element(powers, start);
  const float limit = *start * (kFloorSpread[0] + kFloorSpread[1] * smoothed) *
                      (evidence == Evidence::training ? kTrainingSpread : 1);
  std::erase_if(samples, [&](const Sample& sample) { return sample.power > limit; });

  const auto count = static_cast<float>(samples.size());
  float evenness = 0;
  for (const Sample& sample : samples)
    evenness += (*sample.patch)[DescribePatches::kEvenness] / (1 - repeats_in(*sample.patch));
  if (evenness < kLeastEvenness * count) return samples.clear();

  const Gauge fine(spectrum, 0.15F);
  for (Sample& sample : samples) floor.power += (sample.power = fine(*sample.patch)) / count;
  floor.share = count / all;
  const float trust = Ramp{2, 10 + all / 4}(count);
  floor.trust = trust * trust + 1e-3F;
}

/// As a multiple of the floors' powers.
Spectrum spectrum_of(const Floors& floors) {
  Spectrum spectrum{};
  float weights = 0;
  float shares = 0;
  for (const Floor& floor : floors) {
    for (const Sample& sample : floor.samples) {
      for (int band = 1; band < kBands; ++band)
        spectrum[band] += (*sample.patch)[band] / sample.power * floor.trust;
      weights += floor.trust;
      shares += floor.share * floor.trust;
    }
  }
  for (float& band : spectrum.at) band = max(band / weights, 1e-3F);
  const float belief =
      max(kIsBroadFloor(shares / weights), min(2.4F * kSmoothed(colour_of(spectrum)), 1));
  const float white = mean_of(spectrum, kFirstFineBand);
  for (int band = kBands - 1; band > 0; --band) {
    spectrum[band] = white + (spectrum[band] - white) * belief;
    if (band > 3) continue;
    // Noise levels off towards the coarsest bands, and shading does not.
    const float rise = max(spectrum[band + 1] / spectrum[band + 2] - 1, 0);
    spectrum[band] = min(spectrum[band], spectrum[band + 1] * (1 + 0.3F * rise));
  }
  spectrum[0] = spectrum[1];
  return spectrum;
}

/// A floor far above most others is an even texture.
void lower_high_floors(Floors& floors, const NoiseCurve& curve) {
  const auto trust_up_to = [&](float power) {
    float total = 0;
    for (const Floor& floor : floors)
      total += floor.power <= power ? floor.trust * static_cast<float>(floor.samples.size()) : 0;
    return total;
  };
  const auto rank = [&](const Floor& floor) {
    return 10 * trust_up_to(floor.power) >= trust_up_to(FLT_MAX) ? floor.power : FLT_MAX;
  };
  const auto usual = static_cast<int>(std::ranges::min_element(floors, {}, rank) - floors.begin());
  const float base = floors[usual].power;
  for (int i = 0; i < kKnots; ++i) {
    const float light =
        curve.first > 0 ? clamp(curve.knot(i) / curve.knot(usual), 1, kShotNoise) : 1;
    const float belief = min(3 * floors[i].share, 1);
    floors[i].power = min(floors[i].power, base * (1 + (light * kHighestFloor - 1) * belief));
  }
}

/// Harmonic means, since a floor errs upwards.
void fit_curve(const Floors& floors, NoiseCurve& curve) {
  for (int i = 0; i < kKnots; ++i) {
    float weights = 0;
    float inverses = 0;
    for (int j = 0; j < kKnots; ++j) {
      if (floors[j].samples.empty()) continue;
      const auto square = static_cast<float>((i - j) * (i - j));
      const float weight = floors[j].trust / (1 + 1.5F * square * square);
      weights += weight;
      inverses += weight / floors[j].power;
    }
    curve.variance[i] = weights / inverses;
  }
}

/// A second round chooses the patches by the spectrum that the first has found.
Noise floor_of(const std::vector<Sample>& samples, Evidence evidence) {
  Noise noise;
  const auto [darkest, lightest] = std::ranges::minmax(samples, {}, &Sample::brightness);
  const float step = max((lightest.brightness - darkest.brightness) / kKnots, 1e-20F);
  noise.curve = {darkest.brightness + step / 2, step};
  for (int round = 0; round < 2; ++round) {
    Floors floors;
    for (const Sample& sample : samples) {
      const auto knot = static_cast<int>((sample.brightness - darkest.brightness) / step);
      floors[min(knot, kKnots - 1)].samples.push_back(sample);
    }
    for (Floor& floor : floors) keep_plainest(floor, noise.spectrum, evidence);
    if (std::ranges::all_of(floors, [](const Floor& floor) { return floor.samples.empty(); }))
      return {};
    noise.spectrum = spectrum_of(floors);
    lower_high_floors(floors, noise.curve);
    fit_curve(floors, noise.curve);
    noise = normalised(noise);
  }
  for (const Sample& sample : samples)
    noise.variance += noise.curve.at(sample.brightness) / static_cast<float>(samples.size());
  return noise;
}

/// The noise's variance over its floor's.
float gain_for(const Noise& floor, const std::vector<Sample>& samples, Evidence evidence,
               float level, float flattening) {
  const float smoothed = kSmoothed(colour_of(floor.spectrum));
  if (evidence == Evidence::training) return kGain + kTrainingGain * smoothed;
  float gain = kGain + (kSmoothedGain +
                        (evidence == Evidence::still ? kStillGain : kVideoGain) * flattening) *
                           smoothed;
  const Gauge gauge(floor.spectrum);
  const auto count = std::ranges::count_if(samples, [&](const Sample& sample) {
    return gauge(*sample.patch) < kPlainFactor * floor.curve.at(sample.brightness);
  });
  // A few patches are on their floors whatever they hold.
  const float plain =
      (static_cast<float>(count) - kKnots / 2.F) / static_cast<float>(samples.size());
  const float suspicion = kMayBeTexture(colour_of(floor.spectrum));
  gain *= 1 - kIsDithering(std::sqrt(floor.variance) / level);
  gain *= 1 - 0.95F * suspicion * (1 - kMayBeNoise(plain));
  if (evidence == Evidence::frame) gain *= kIsNoise(plain);
  const float doubt = suspicion * (1 - kIsNoise(plain)) +
                      (evidence == Evidence::change ? 0 : kSmoothedDoubt * smoothed);
  const float ceiling = kDoubtfulCeiling * level;
  return gain / (1 + doubt * gain * (floor.variance / ceiling / ceiling));
}

}  // namespace

Noise Noise::times(float gain) const {
  Noise noise = *this;
  for (float& knot : noise.curve.variance.at) knot *= gain;
  noise.variance *= gain;
  return noise;
}

std::vector<PatchList> describe_patches(Workspace& workspace, std::span<const DescribePatches> jobs,
                                        int most, float level) {
  const Grid pixels = grid_of(jobs[0].picture);
  const double spacing = max(std::sqrt(1.0 * pixels.width * pixels.height / most), kLeastSpacing);
  const auto along = [&](int side) { return clamp(static_cast<int>(side / spacing), 1, most); };
  // Whole strips of 8 lanes or 16, where the picture has room for them.
  const int columns =
      along(pixels.width) > 8 ? (along(pixels.width) + 8) / 16 * 16 : along(pixels.width);
  const Grid lattice{columns, ceil_div(along(pixels.width) * along(pixels.height), columns)};
  const int count = lattice.width * lattice.height;
  const size_t each = static_cast<size_t>(count) * DescribePatches::kLayers;
  auto* const numbers = workspace.array<float>(each * jobs.size());
  for (size_t i = 0; i < jobs.size(); ++i) {
    DescribePatches job = jobs[i];
    job.patches = {numbers + i * each, lattice.width, lattice.height, lattice.width, count};
    workspace.executor().launch(job, lattice);
  }
  const std::vector<float> found = workspace.executor().download(numbers, each * jobs.size());
  std::vector all(jobs.size(), PatchList(count));
  size_t next = 0;
  for (PatchList& patches : all) {
    for (int layer = 0; layer < DescribePatches::kLayers; ++layer) {
      for (Patch& patch : patches) patch[layer] = found[next++];
    }
    for (Patch& patch : patches) {
      if (repeats_in(patch) >= kBoldDrawnShare &&
          std::sqrt(mean_of(patch, 1)) > kBoldDeviation * level)
        patch[DescribePatches::kRepeats] = DescribePatches::kPairs;
    }
  }
  return all;
}

bool is_repeat(const PatchList& changes) {
  const auto is_busy = [](const Patch& patch) { return !is_drawn(patch); };
  const auto has_changed = [&](const Patch& patch) {
    return is_busy(patch) && mean_of(patch, 1) > ExpectNoise::kLeast;
  };
  return 100 * std::ranges::count_if(changes, has_changed) <
         std::ranges::count_if(changes, is_busy);
}

Noise noise_in(const PatchList& patches, const PatchList& leader, Evidence evidence, float level) {
  const auto samples = samples_of(patches, leader);
  if (samples.empty()) return {};
  Noise noise = floor_of(samples, evidence);
  if (noise.variance == 0) return {};
  const float gain = gain_for(noise, samples, evidence, level, flattening_of(leader)) *
                     (1 - kIsDrawing(drawn_share(samples, leader)));
  // The patches cannot show the noise in a block's mean.
  noise.spectrum[0] *= 1 + 0.8F * kSmoothed(colour_of(noise.spectrum));
  return normalised(noise).times(gain);
}

float floor_over(const Noise& known, const PatchList& patches, const PatchList& leader) {
  auto samples = samples_of(patches, leader);
  if (samples.empty() || known.variance == 0) return 0;
  const Gauge gauge(known.spectrum, 0.15F);
  for (Sample& sample : samples) {
    sample.power =
        gauge(*sample.patch) / max(known.curve.at(sample.brightness), ExpectNoise::kLeast);
  }
  const auto low = samples.begin() + std::ssize(samples) / 10;
  std::ranges::nth_element(samples, low, {}, &Sample::power);
  return low->power * (1 - kIsDrawing(drawn_share(samples, leader)));
}

Noise with_blotches(const Noise& colour, const Noise& brightness, const PatchList& leader,
                    bool is_subsampled) {
  float blotch = brightness.variance * brightness.spectrum[1] *
                 kSmoothed(colour_of(brightness.spectrum)) * flattening_of(leader) * kBlotches /
                 (is_subsampled ? 4.F : 1.F);
  if (blotch <= colour.variance * colour.spectrum[0]) return colour;
  Noise noise = brightness;
  for (int band = 0; band < kBands; ++band) {
    noise.spectrum[band] =
        max(max(blotch, colour.variance * colour.spectrum[band]) / brightness.variance, 1e-3F);
    blotch *= is_subsampled ? std::sqrt(kBlotchFall) : kBlotchFall;
  }
  return normalised(noise);
}

Noise steadied(const Noise& before, Noise measured) {
  if (measured.variance >= kJump * before.variance) return measured;
  if (measured.variance == 0) measured = before.times(0);
  const float rate =
      kJump * kJump * measured.variance < before.variance ? kFallingRate : kSteadyRate;
  const auto approach = [&](float old, float& value) { value = old + (value - old) * rate; };
  for (int i = 0; i < kKnots; ++i)
    approach(before.curve.at(measured.curve.knot(i)), measured.curve.variance[i]);
  for (int band = 0; band < kBands; ++band)
    approach(before.spectrum[band], measured.spectrum[band]);
  approach(before.variance, measured.variance);
  return measured;
}

}  // namespace cellular
