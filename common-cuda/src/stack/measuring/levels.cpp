#include "stack/measuring/levels.h"

#include <algorithm>
#include <set>

namespace cellular {
namespace {

// Probes along each side of a channel. More would find smaller parts of the picture, and take
// longer.
constexpr int kProbesAcross = 48;
// The body of the picture leaves out one median in this many at either end. Among them are the
// impulses that outvote a window.
constexpr size_t kTrimmedOneIn = 100;
// With fewer than one median in this many between its two ends, a picture has no body.
constexpr size_t kLeastBodyOneIn = 16;
// A value is the picture's if it is within this many times the body's span of the body. More keeps
// brighter highlights, and lets a stuck pixel coarsen the gates more.
constexpr double kReachInSpans = 3;
// A pixel is lone if it is this far from its median, and its neighbours in the row are not. Less
// takes more of the picture's texture for impulses.
constexpr double kLoneInSpans = 0.35;
// Lone pixels of many values are random impulses, and show the range that a dark or a flat picture
// leaves unused. So many of their values are left out at either end: fewer would take stuck pixels
// for the range, and more would need denser impulses.
constexpr size_t kStuckValues = 2;
// That range is believed up to this many times the body's span. Beyond it, the whole picture would
// fit inside a gate.
constexpr double kWidestRangeInSpans = 64;
// Other values that go on to this far out and past the reach, such as the flanks of a highlight,
// mark no end. The picture is then taken to end at the margin.
constexpr double kScatteredInSpans = 2.5;
constexpr double kMarginInSpans = 0.25;
// A dark frame holds only noise and stuck pixels. The levels grow towards those until they span
// this many times the lower quartile of the noise, which then looks like 9 levels of 255.
constexpr double kLeastSpanInGrains = 64;
// So many probes at the very ends make a pile. The tails of noise give one at most.
constexpr int kLeastPile = 4;
// On video the levels stay until either has moved by this share of the span.
constexpr double kSteadyShare = 1.0 / 16;

double ranked(std::vector<double>& values, size_t rank) {
  std::nth_element(values.begin(), values.begin() + static_cast<ptrdiff_t>(rank), values.end());
  return values[rank];
}

// The medians at either end are left out, however many: they may be clipped.
std::optional<Levels> body_of(std::vector<double>& medians) {
  const size_t all = medians.size();
  const auto [lowest, highest] = std::ranges::minmax(medians);
  std::erase(medians, lowest);
  std::erase(medians, highest);
  if (medians.size() * kLeastBodyOneIn < all) return std::nullopt;
  const size_t trimmed = medians.size() / kTrimmedOneIn;
  const Levels body{ranked(medians, trimmed), ranked(medians, medians.size() - 1 - trimmed)};
  return body.white > body.black ? std::optional(body) : std::nullopt;
}

Levels grown(Levels levels, double spans) {
  const double margin = spans * (levels.white - levels.black);
  return {levels.black - margin, levels.white + margin};
}

// If more lone pixels are within the picture's range than beyond it, those are the impulses, and
// the others are hot pixels.
template <class T>
Levels with_random_impulses(Levels body, const std::vector<LevelProbe>& probes) {
  const double span = body.white - body.black;
  const Levels likely = grown(body, kMarginInSpans);
  std::set<double> beyond;
  size_t within = 0;
  for (const LevelProbe& each : probes) {
    const auto is_off = [&](uint32_t key) {
      return abs(level_of_key<T>(key) - level_of_key<T>(each.median)) > kLoneInSpans * span;
    };
    if (!is_off(each.centre) || is_off(each.left) || is_off(each.right)) continue;
    const double level = level_of_key<T>(each.centre);
    if (level < likely.black || level > likely.white) {
      beyond.insert(level);
    } else {
      ++within;
    }
  }
  if (beyond.size() <= max(kStuckValues, within)) return body;
  const Levels range{min(body.black, *std::next(beyond.begin(), kStuckValues)),
                     max(body.white, *std::next(beyond.rbegin(), kStuckValues))};
  return range.white - range.black <= kWidestRangeInSpans * span ? range : body;
}

// `near` are the ends of the values within reach of the body, and `all` those of every value.
Levels without_outliers(Levels body, Levels near, Levels all, double least_span) {
  const Levels scattered = grown(body, kScatteredInSpans);
  const Levels likely = grown(body, kMarginInSpans);
  if (all.black < near.black && near.black < scattered.black) near.black = likely.black;
  if (all.white > near.white && near.white > scattered.white) near.white = likely.white;
  const double lacking = max(least_span - (near.white - near.black), 0);
  return {max(near.black - lacking, all.black), min(near.white + lacking, all.white)};
}

bool is_close(Levels levels, Levels before) {
  return max(abs(levels.black - before.black), abs(levels.white - before.white)) <=
         kSteadyShare * (before.white - before.black);
}

}  // namespace

template <class T>
void LevelFinder::probe(const ChannelPlanes<const T>& planes) {
  auto* const probes = memory_.array<LevelProbe>(kMaxStackChannels * kProbesAcross * kProbesAcross);
  int count = 0;
  for (const Plane<const T>& plane : planes.at) {
    if (!plane) continue;
    const Grid lattice{min(plane.width, kProbesAcross), min(plane.height, kProbesAcross)};
    executor_.launch(ProbeLevels<T>{plane, lattice.width, lattice.height, probes + count}, lattice);
    count += lattice.width * lattice.height;
  }
  probes_.resize(count);
  executor_.copy(probes_.data(), probes, count);
  medians_.clear();
  differences_.clear();
  for (const LevelProbe& each : probes_) {
    medians_.push_back(level_of_key<T>(each.median));
    differences_.push_back(abs(level_of_key<T>(each.left) - level_of_key<T>(each.right)));
  }
}

template <class T>
std::array<Levels, 2> LevelFinder::ends_of(const ChannelPlanes<const T>& planes, Levels bounds) {
  std::array<KeyEnds, 2> ends{};
  auto* const found = memory_.filled<KeyEnds>(ends.size(), UINT8_MAX);
  for (const Plane<const T>& plane : planes.at) {
    if (!plane) continue;
    executor_.launch(
        FindEnds<T>{plane, key_of_level<T>(bounds.black), key_of_level<T>(bounds.white), found},
        {ceil_div(plane.height, FindEnds<T>::kRows)});
  }
  executor_.copy(ends.data(), found, ends.size());
  const auto levels = [](KeyEnds keys) {
    return Levels{level_of_key<T>(keys.lowest), level_of_key<T>(~keys.inverted_highest)};
  };
  return {levels(ends[0]), levels(ends[1])};
}

template <class T>
Levels LevelFinder::find(const ChannelPlanes<const T>& planes,
                         const std::optional<Levels>& before) {
  const Levels whole{0, SampleRange::of({}, 8 * sizeof(T)).white};
  memory_.rewind();
  probe(planes);
  if (probes_.empty()) return whole;

  std::optional<Levels> body = body_of(medians_);
  if (body) body = with_random_impulses<T>(*body, probes_);
  const std::array<Levels, 2> ends =
      ends_of(planes, body ? grown(*body, kReachInSpans) : Levels{-FLT_MAX, FLT_MAX});
  const Levels all = ends[0];
  const Levels near = ends[1];
  Levels levels = near;
  if (body) {
    // An end at which values pile up is salt, pepper or clipping, and no tail of noise.
    const auto is_at_end = [&](const LevelProbe& each) {
      return level_of_key<T>(each.left) == near.black || level_of_key<T>(each.left) == near.white;
    };
    const bool is_piled = std::ranges::count_if(probes_, is_at_end) >= kLeastPile;
    const double grain = is_piled ? 0 : ranked(differences_, differences_.size() / 4);
    levels = without_outliers(*body, near, all, kLeastSpanInGrains * grain);
  }
  const auto held_by_type = [](double level) { return level_of_key<T>(key_of_level<T>(level)); };
  levels = {held_by_type(levels.black), held_by_type(levels.white)};
  if (levels.black >= levels.white) {
    return before.value_or(Levels{min(levels.black, 0), max(levels.white, whole.white)});
  }
  return before && is_close(levels, *before) ? *before : levels;
}

template Levels LevelFinder::find(const ChannelPlanes<const uint16_t>&,
                                  const std::optional<Levels>&);
template Levels LevelFinder::find(const ChannelPlanes<const float>&, const std::optional<Levels>&);

}  // namespace cellular
