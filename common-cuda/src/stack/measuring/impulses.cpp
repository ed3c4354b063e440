#include "stack/measuring/impulses.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "runtime/arguments.h"
#include "stack/channels.h"

namespace cellular {
namespace {

using Histogram = PatchHistogram;
using Patches = std::span<const Histogram>;

// Fewer pixels than this that stand out may be the picture's. It sets the rarest noise that is
// found.
constexpr double kLeastHits = 8;
// Pixels that stand out more often than this are a pattern.
constexpr double kMostShare = 0.75;
// Ground that has less than this share of the calm pixels is the inside of strokes, and is ignored.
constexpr double kLeastGroundShare = 0.02;
// If calm pixels stand out this many times as often as the least rate, a filter would remove more
// of the picture's dots than it is worth.
constexpr double kMostPictureDotRatio = 1.5;
// The ends of thin strokes come with stray dots, up to one for this many.
constexpr double kStrokeEndsPerDot = 100;
// Dots are dithering if they are this many deviations rarer beside a stray. More is asked of a
// picture with fine shades, which is seldom dithered, so that chance never spares its impulses.
constexpr double kDitherDeviations = 3.5;
constexpr double kShadedDitherDeviations = 6;
// Gaussian noise is clipped at most this many times for each time that it strays as far the other
// way.
constexpr double kClippedPerOutlier = 2;
// The picture is also measured without the patches that touch a black bar, if those are this share
// at most. That is believed where the noise is so dense that it would have left no such patch.
constexpr double kMostLetterboxShare = 0.6;
constexpr double kLeastShareBetweenBars = 0.05;
// Filters for black and white leave every other value, so a few random ones outweigh many of those.
constexpr double kExtremesPerRandomImpulse = 16;
// Noise is of one colour only if the other is sure to be this many times rarer.
constexpr double kOneSidedRatio = 3;
// Random impulses need this many hits in open areas, or else there may be at most this many far
// pixels for each of them. Beyond that a filter would take more of the texture than it mends.
constexpr double kLeastConfirmingHits = 3;
constexpr double kMostOutliersPerImpulse = 2.5;
// Salt and pepper is dense if each has this share on every ground. With less, black and white are
// too seldom the ground. With more than the second for both, it may be a pattern of the two.
constexpr double kLeastDenseShare = 0.15;
constexpr double kMostDenseShare = 0.92;
// Above this share, random impulses that seem to be among them are ignored: they are more often
// the picture against false ground, and no filter for random ones copes with so many.
constexpr double kDominantShare = 0.5;
// The two shares may differ by this factor between grounds. More allows for smaller frames and more
// clipping, and comes nearer to fine print.
constexpr double kMostUnevenness = 1.5;
// Grain is heavy if it puts this many pixels between near and far for each that is close, as a
// deviation of 14 levels does. Less would smooth pictures that have more to lose.
constexpr double kLeastGrain = 0.03;
// Calm spots have this much of the whole picture's grain. Less takes more texture for grain.
constexpr double kLeastGrainWhenCalm = 0.45;
// A tail is heavy if its second fall is this many times gentler than its first. Less finds impulses
// in heavier grain, and takes grain of uneven strength for them.
constexpr double kHeavyTail = 1.2;
// Rarer impulses are not worth smoothing the grain for, and the picture has as many specks.
constexpr double kLeastShareInGrain = 0.025;
// A page of fine print has more remote pixels of its own than this, and smoothing would erase it.
constexpr double kMostRemoteDetail = 0.035;
// The share of random values that are remote from a typical ground, and how many are between near
// and far for each of those.
constexpr double kRemoteShare = 0.36;
constexpr double kBetweenPerRemote = 0.7;
// The share of random values that are far from each ground.
constexpr std::array<double, Histogram::ground_count> kFarShare{0.75, 0.69, 0.56, 0.5,
                                                                0.56, 0.69, 0.75};

// A limit that rises with the share of impulses, some of which look like what it limits.
struct RisingLimit {
  double at_none;
  double slope;

  double at(double share) const { return at_none + slope * share; }
};
// A picture with less than this share of calm pixels under its impulses is itself noise.
constexpr RisingLimit kLeastCalmShare{0.005, 0.16};
// Plain pictures have less than this share of their unharmed pixels off their ground. Up to there,
// the filters for smooth pictures gain on those for photographs.
constexpr RisingLimit kPlainDetail{0.2, 0.5};
// Pages have less still.
constexpr RisingLimit kPageDetail{0.14, 0.5};
// The shares of pixels on strokes, before the noise, from which a page is bold and is thin.
constexpr RisingLimit kBoldStrokes{0.002, 0.03};
constexpr double kThinStrokes = 0.03;
// Impulses alone put this share of pixels on strokes, times the square of their own share.
constexpr double kStrokesOfRandom = 0.022;
constexpr double kStrokesOfExtremes = 0.65;
// Above this share of random impulses, a few strokes cannot be counted. Less gives large shapes the
// filters for text, which leave specks on their edges.
constexpr double kDenseOnStrokes = 0.08;
// A page is then bold too if this share of it is dark beside light, or light beside dark.
constexpr double kBoldInk = 0.01;
// The corners of large shapes count as strokes, up to this many for each pixel of such ink. More
// would take bold text for shapes.
constexpr double kCornersPerInkPixel = 0.02;
// A black and white page has less than this share of its unharmed pixels in other shades.
constexpr double kPageShades = 0.2;
// Above this share of salt and pepper, strokes cannot be counted. The paper has one colour if that
// leads the other by so much of all pixels.
constexpr double kDenseOnPages = 0.38;
constexpr double kPaperLead = 0.12;
// In a mosaic, at least this share of the pixels alternate in step. Photographs reach 0.05, error
// diffusion 0.11, and mosaics of dull scenes 0.2.
constexpr double kMosaicAlternation = 0.13;
constexpr int kShortestMosaicSide = 8;

double power(double base, int exponent) {
  return exponent == 0 ? 1 : base * power(base, exponent - 1);
}

// Some consecutive values of one of a histogram's enumerations.
struct EnumRange {
  int first;
  int last;
};
constexpr EnumRange kAnySurroundings{0, Histogram::surroundings_count - 1};
constexpr EnumRange kAnyGround{0, Histogram::ground_count - 1};
constexpr EnumRange kAnyDeviation{0, Histogram::deviation_count - 1};
constexpr EnumRange kCalm{Histogram::open, Histogram::calm};
constexpr EnumRange kQuietSurroundings{Histogram::open, Histogram::one_stray};
constexpr EnumRange kShowsSalt{Histogram::black, Histogram::grey};
constexpr EnumRange kShowsPepper{Histogram::grey, Histogram::white};
constexpr EnumRange kClose{Histogram::same, Histogram::near};
constexpr EnumRange kFarOff{Histogram::far, Histogram::remote};
constexpr EnumRange only(int value) { return {value, value}; }

template <class Counts>
auto count_of(const Counts& of_sort, EnumRange surroundings, EnumRange grounds = kAnyGround,
              EnumRange deviation_classes = kAnyDeviation) {
  decltype(+of_sort[0]) total = 0;
  for (int s = surroundings.first; s <= surroundings.last; ++s) {
    for (int g = grounds.first; g <= grounds.last; ++g) {
      for (int i = deviation_classes.first; i <= deviation_classes.last; ++i)
        total += of_sort[Histogram::sort_of(s, g, i)];
    }
  }
  return total;
}

// Black bars and blank margins may have been added after the noise.
bool is_blank(const Histogram& patch) {
  const int pixels = count_of(patch.of_sort, kAnySurroundings);
  return count_of(patch.of_sort, only(Histogram::open), kAnyGround, only(Histogram::same)) ==
         pixels;
}

bool touches_letterbox(const Histogram& patch) {
  return count_of(patch.of_sort, only(Histogram::open), {Histogram::black, Histogram::dark},
                  only(Histogram::same)) >= kPatchSide;
}

using Pooled = std::array<double, Histogram::kSorts>;

// In quiet surroundings no patch counts for more than a typical one, or a few that the noise has
// spared would have all the calm pixels.
Pooled pooled(Patches patches, bool leaves_out_bars) {
  std::array<const Histogram*, PatchCounter::kMostPatches> kept{};
  int count = 0;
  for (const Histogram& patch : patches) {
    if (!is_blank(patch) && !(leaves_out_bars && touches_letterbox(patch))) kept[count++] = &patch;
  }
  Pooled sum{};
  for (int s = 0; s < Histogram::surroundings_count && count > 0; ++s) {
    std::array<int, PatchCounter::kMostPatches> sizes{};
    for (int i = 0; i < count; ++i) sizes[i] = count_of(kept[i]->of_sort, only(s));
    auto sorted = sizes;
    std::nth_element(sorted.begin(), sorted.begin() + count * 2 / 3, sorted.begin() + count);
    const int most = s <= kQuietSurroundings.last ? sorted[count * 2 / 3] : kPatchSide * kPatchSide;
    for (int i = 0; i < count; ++i) {
      const double weight = sizes[i] <= most ? 1 : static_cast<double>(most) / sizes[i];
      for (int sort = Histogram::sort_of(s, 0, 0); sort < Histogram::sort_of(s + 1, 0, 0); ++sort)
        sum[sort] += weight * kept[i]->of_sort[sort];
    }
  }
  return sum;
}

// Dithering avoids putting two dots side by side. Each patch is compared with itself, since the
// density of the dots follows the picture.
bool is_dithered(Patches patches) {
  double alone = 0;
  double in_pairs = 0;
  bool has_shades = false;
  for (const Histogram& patch : patches) {
    has_shades |= count_of(patch.of_sort, kCalm, kAnyGround, only(Histogram::near)) > 0;
    const int calm = count_of(patch.of_sort, kCalm);
    const int beside = count_of(patch.of_sort, only(Histogram::one_stray));
    if (calm == 0 || beside == 0) continue;
    const auto dots = [&](EnumRange around) {
      return count_of(patch.of_sort, around, kAnyGround, kFarOff) +
             count_of(patch.of_sort, around, kShowsSalt, only(Histogram::salt)) +
             count_of(patch.of_sort, around, kShowsPepper, only(Histogram::pepper));
    };
    const double matched = min(calm, beside);
    alone += matched * dots(kCalm) / calm;
    in_pairs += matched * dots(only(Histogram::one_stray)) / beside;
  }
  return alone - in_pairs >
         (has_shades ? kShadedDitherDeviations : kDitherDeviations) * std::sqrt(alone + in_pairs);
}

// How often something happened, with bounds at about two and three deviations.
struct HitRate {
  double hits = 0;
  double chances = 0;
  double at_once = 1;  ///< How many hits come together.

  double deviation() const { return std::sqrt(at_once * hits); }
  double at_least() const {
    return hits > at_once ? (hits - 2 * deviation() + at_once) / chances : 0;
  }
  double at_most() const { return (hits + 3 * deviation() + 6 * at_once) / max(chances, 1e-9); }
};

struct ImpulseShare {
  double likely = 0;  ///< 0 unless there is no doubt that they are impulses.
  double at_most = 1;
};

// Of the impulses that give a pixel this deviation. Nothing, if there is too little of such ground.
std::optional<ImpulseShare> share_of(const Pooled& all, EnumRange grounds,
                                     Histogram::Deviation deviation_class) {
  if (count_of(all, kQuietSurroundings, grounds) <=
      kLeastGroundShare * count_of(all, kQuietSurroundings))
    return std::nullopt;
  std::array<HitRate, kQuietSurroundings.last + 1> rates{};
  ImpulseShare share;
  int best = 0;
  for (int s = 0; s <= kQuietSurroundings.last; ++s) {
    // Two impulses near each other are both hits.
    rates[s].at_once = s == Histogram::open ? 1 : 2;
    rates[s].hits = count_of(all, only(s), grounds,
                             deviation_class == Histogram::far ? kFarOff : only(deviation_class));
    for (int g = grounds.first; g <= grounds.last; ++g) {
      rates[s].chances +=
          count_of(all, only(s), only(g)) * (deviation_class == Histogram::far ? kFarShare[g] : 1);
    }
    share.at_most = min(share.at_most, rates[s].at_most());
    // Pairs of sparse impulses are too few to go by.
    const bool is_fit = s != Histogram::one_stray || rates[s].hits >= kLeastHits;
    if (is_fit && rates[s].at_most() < rates[best].at_most()) best = s;
  }
  const HitRate& least = rates[best];
  if (least.hits < kLeastHits) return share;

  const double likely = least.hits / least.chances;
  const auto pixels = [&](EnumRange deviation_classes) {
    return count_of(all, only(best), grounds, deviation_classes);
  };
  const double far = pixels(kFarOff);
  const double extreme = deviation_class == Histogram::far ? 0 : least.hits;
  const double between = pixels(only(Histogram::between));
  const double tail = far + extreme;
  // From near to between to far, Gaussian noise falls, and by a growing factor.
  const bool has_heavy_tail =
      tail * max(pixels(only(Histogram::near)), between) > between * between ||
      extreme > kClippedPerOutlier * far;
  if (has_heavy_tail && likely <= kMostShare &&
      max(rates[Histogram::open].at_least(), rates[Histogram::calm].at_least()) <=
          kMostPictureDotRatio * share.at_most &&
      rates[Histogram::one_stray].at_least() <= kStrokeEndsPerDot * likely) {
    share.likely = likely;
  }
  return share;
}

// Of salt or of pepper. It is faint on `faint` ground, where clipped Gaussian noise looks like it
// but also strays as often the other way.
double share_of_extreme(const Pooled& all, Histogram::Deviation colour, EnumRange plain,
                        EnumRange faint) {
  if (const auto share = share_of(all, plain, colour)) return share->likely;
  const auto pixels = [&](int deviation_class) {
    return count_of(all, kCalm, faint, only(deviation_class));
  };
  if (pixels(colour) <= kClippedPerOutlier * pixels(Histogram::between)) return 0;
  return share_of(all, faint, colour).value_or(ImpulseShare()).likely;
}

// Fine texture has specks even in its calm spots. With no open area to confirm that they are
// impulses, they must be a fair part of all that stands out.
bool is_own_texture(const Pooled& all, double random) {
  return count_of(all, only(Histogram::open), kAnyGround, kFarOff) < kLeastConfirmingHits &&
         count_of(all, kAnySurroundings, kAnyGround, kFarOff) >
             kMostOutliersPerImpulse * random * count_of(all, kAnySurroundings);
}

ImpulseEstimate impulses_in(const Pooled& all) {
  const auto share = [&](EnumRange grounds, Histogram::Deviation deviation_class) {
    return share_of(all, grounds, deviation_class).value_or(ImpulseShare());
  };
  double salt = share_of_extreme(all, Histogram::salt, kShowsSalt, only(Histogram::light));
  double pepper = share_of_extreme(all, Histogram::pepper, kShowsPepper, only(Histogram::dim));
  // A colour that the picture hides is taken to be as common as the other.
  const double most_salt = share({Histogram::black, Histogram::pale}, Histogram::salt).at_most;
  const double most_pepper = share({Histogram::dark, Histogram::white}, Histogram::pepper).at_most;
  if (salt == 0 && kOneSidedRatio * most_salt > pepper) salt = min(pepper, most_salt);
  if (pepper == 0 && kOneSidedRatio * most_pepper > salt) pepper = min(salt, most_pepper);

  double random = share(kAnyGround, Histogram::far).likely;
  if (is_own_texture(all, random)) random = 0;
  // Dense salt or pepper makes false ground, against which the picture itself stands out.
  const auto on_true_ground = share_of(all, {Histogram::dark, Histogram::pale}, Histogram::far);
  if (on_true_ground && 2 * (salt + pepper) > random) random = min(random, on_true_ground->likely);

  const double total = min(salt + pepper + random, 1);
  // The share of rings that so many impulses would leave calm, or with one stray at a side.
  const double spared = power(1 - total, 7) * (1 + 3 * total);
  if (total == 0 || count_of(all, kQuietSurroundings) <
                        kLeastCalmShare.at(total) * spared * count_of(all, kAnySurroundings)) {
    return {};
  }
  if (kExtremesPerRandomImpulse * random > salt + pepper) return {ImpulseKind::random, total};
  if (pepper == 0) return {ImpulseKind::salt, total};
  return {salt == 0 ? ImpulseKind::pepper : ImpulseKind::salt_pepper, total};
}

double pixels_of_colour(const Pooled& all, EnumRange grounds, Histogram::Deviation colour) {
  const int own = colour == Histogram::salt ? Histogram::white : Histogram::black;
  const bool has_own = grounds.first <= own && own <= grounds.last;
  return count_of(all, kAnySurroundings, grounds, only(colour)) +
         (has_own ? count_of(all, kAnySurroundings, only(own), only(Histogram::same)) : 0);
}

// Dense salt and pepper leaves too few quiet pixels, but needs none: no picture is as often black,
// and as often white, on every ground.
std::optional<ImpulseEstimate> dense_salt_and_pepper(const Pooled& all) {
  double total = 0;
  for (const Histogram::Deviation colour : {Histogram::pepper, Histogram::salt}) {
    const auto rate = [&](EnumRange grounds) {
      return pixels_of_colour(all, grounds, colour) /
             max(count_of(all, kAnySurroundings, grounds), 1);
    };
    const auto [least, most] =
        std::minmax({rate(only(Histogram::black)), rate({Histogram::dark, Histogram::pale}),
                     rate(only(Histogram::white))});
    if (least < kLeastDenseShare || most > kMostUnevenness * least) return std::nullopt;
    total += rate(kAnyGround);
  }
  if (total > kMostDenseShare) return std::nullopt;
  return ImpulseEstimate{ImpulseKind::salt_pepper, total};
}

// Heavy grain puts a pixel off its ground as often in calm spots as anywhere, which texture does
// not. It reaches as far as many impulses do, so only the remote ones are counted.
std::optional<ImpulseEstimate> impulses_in_grain(const Pooled& all) {
  const auto grain = [&](EnumRange around) {
    const auto pixels = [&](EnumRange deviation_classes) {
      return count_of(all, around, kAnyGround, deviation_classes);
    };
    return (pixels(only(Histogram::between)) -
            kBetweenPerRemote * pixels(only(Histogram::remote))) /
           max(pixels(kClose), 1);
  };
  if (grain(kQuietSurroundings) < max(kLeastGrain, kLeastGrainWhenCalm * grain(kAnySurroundings)))
    return std::nullopt;
  // Clipped grain seldom reaches both black and white from grey.
  const auto extremes = [&](EnumRange around) {
    return 2 * min(count_of(all, around, only(Histogram::grey), only(Histogram::salt)),
                   count_of(all, around, only(Histogram::grey), only(Histogram::pepper)));
  };
  // From between to far to remote, Gaussian noise falls by a growing factor.
  const auto has_heavy_tail = [&](EnumRange around) {
    const auto at = [&](int deviation_class) {
      return count_of(all, around, kAnyGround, only(deviation_class));
    };
    return (at(Histogram::remote) + extremes(around)) * at(Histogram::between) >
           kHeavyTail * power(at(Histogram::far), 2);
  };
  const double remote = count_of(all, kQuietSurroundings, kAnyGround, only(Histogram::remote));
  const double of_random =
      remote < kLeastHits ? 0 : remote / kRemoteShare / count_of(all, kQuietSurroundings);
  const double remote_anywhere =
      count_of(all, kAnySurroundings, kAnyGround, only(Histogram::remote));
  if (remote_anywhere / count_of(all, kAnySurroundings) >
      kRemoteShare * of_random + kMostRemoteDetail)
    return std::nullopt;
  const double share =
      of_random +
      extremes(kAnySurroundings) / max(count_of(all, kAnySurroundings, only(Histogram::grey)), 1);
  if (share < kLeastShareInGrain || share > kMostShare || !has_heavy_tail(kQuietSurroundings) ||
      !has_heavy_tail(kAnySurroundings)) {
    return std::nullopt;
  }
  return ImpulseEstimate{ImpulseKind::random, share, Subject::grainy};
}

double share_of_ink(Patches patches) {
  int ink = 0;
  int pixels = 0;
  for (const Histogram& patch : patches) {
    ink += min(count_of(patch.of_sort, kAnySurroundings, {Histogram::black, Histogram::dim}),
               count_of(patch.of_sort, kAnySurroundings, {Histogram::light, Histogram::white}));
    pixels += count_of(patch.of_sort, kAnySurroundings);
  }
  return static_cast<double>(ink) / pixels;
}

Subject subject_of(Patches patches, const Pooled& all, const ImpulseEstimate& impulses) {
  const auto pixels = [&](EnumRange grounds, EnumRange deviation_classes) {
    return count_of(all, kAnySurroundings, grounds, deviation_classes);
  };
  const double share = impulses.share;
  const double total = pixels(kAnyGround, kAnyDeviation);
  const double on_strokes = count_of(all, only(Histogram::stroke)) / total;
  if (impulses.kind != ImpulseKind::random) {
    const double shaded = pixels(kAnyGround, {Histogram::near, Histogram::remote}) +
                          pixels({Histogram::dark, Histogram::pale}, only(Histogram::same));
    if (shaded > kPageShades * (1 - share) * total) return Subject::photo;
    if (impulses.kind == ImpulseKind::salt_pepper && share > kDenseOnPages) {
      const double lead = pixels_of_colour(all, kAnyGround, Histogram::salt) -
                          pixels_of_colour(all, kAnyGround, Histogram::pepper);
      if (abs(lead) < kPaperLead * total) return Subject::bold;
      return lead > 0 ? Subject::paper : Subject::slate;
    }
    const bool is_thin = on_strokes - kStrokesOfExtremes * share * share > kThinStrokes;
    return is_thin ? Subject::thin : Subject::bold;
  }
  const double detail = pixels(kAnyGround, only(Histogram::near));
  const auto is_below = [&](RisingLimit limit) {
    return detail <= limit.at(share) * pixels(kAnyGround, kClose);
  };
  // A stroke shows only where three of its pixels were spared.
  const double strokes = on_strokes - kStrokesOfRandom * share * share;
  const double spared = power(1 - share, 3);
  const double ink = share_of_ink(patches);
  const bool may_hide_strokes = share > kDenseOnStrokes && ink > kBoldInk;
  if (strokes <= (kBoldStrokes.at(share) + kCornersPerInkPixel * ink) * spared && !may_hide_strokes)
    return is_below(kPlainDetail) ? Subject::smooth : Subject::photo;
  if (!is_below(kPageDetail)) return Subject::photo;
  return strokes > kThinStrokes * spared ? Subject::thin : Subject::bold;
}

bool looks_like_mosaic(Patches patches) {
  int in_step = 0;
  int pixels = 0;
  for (const Histogram& patch : patches) {
    in_step += abs<int>(patch.alternation[0]) + abs<int>(patch.alternation[1]);
    pixels += count_of(patch.of_sort, kAnySurroundings);
  }
  return in_step > kMosaicAlternation * pixels;
}

}  // namespace

std::string_view name_of(ImpulseKind kind) {
  return name_among({"none", "random", "salt-pepper", "salt", "pepper"}, "the kind of impulses",
                    kind);
}

template <class T>
ImpulseEstimate ImpulseMeter::measure(Plane<const T> plane, const SampleRange& range,
                                      bool may_be_mosaic) {
  Patches patches = counter_.take<T>({&plane, 1}, range);
  const bool is_mosaic = may_be_mosaic && min(plane.width, plane.height) >= kShortestMosaicSide &&
                         looks_like_mosaic(patches);
  if (is_mosaic) {
    mosaic_memory_.rewind();
    std::array<Plane<const T>, Mosaic<T>::kColours> colours;
    std::ranges::copy(Mosaic<T>(mosaic_memory_, plane).colours, colours.begin());
    patches = counter_.take<T>(colours, range);
  }
  const Pooled all = pooled(patches, false);
  ImpulseEstimate estimate = impulses_in(all);
  const auto barred = static_cast<double>(std::ranges::count_if(patches, touches_letterbox));
  if (barred > 0 && barred <= kMostLetterboxShare * static_cast<double>(patches.size())) {
    const ImpulseEstimate between_bars = impulses_in(pooled(patches, true));
    if (between_bars.share >= kLeastShareBetweenBars) estimate = between_bars;
  }
  if (estimate.kind != ImpulseKind::none && is_dithered(patches)) estimate = {};
  const std::optional<ImpulseEstimate> dense = dense_salt_and_pepper(all);
  if (dense && (estimate.kind != ImpulseKind::random || dense->share > kDominantShare))
    estimate = *dense;
  if (estimate.kind != ImpulseKind::none) estimate.subject = subject_of(patches, all, estimate);
  if (estimate.kind == ImpulseKind::none || estimate.kind == ImpulseKind::random)
    estimate = impulses_in_grain(all).value_or(estimate);
  estimate.is_mosaic = is_mosaic;
  estimate.outlier_share =
      count_of(all, kAnySurroundings, kAnyGround, {Histogram::far, Histogram::salt}) /
      max(count_of(all, kAnySurroundings), 1);
  return estimate;
}

template ImpulseEstimate ImpulseMeter::measure(Plane<const uint8_t>, const SampleRange&, bool);
template ImpulseEstimate ImpulseMeter::measure(Plane<const uint16_t>, const SampleRange&, bool);
template ImpulseEstimate ImpulseMeter::measure(Plane<const float>, const SampleRange&, bool);

}  // namespace cellular
