#include "superpixels/tracker.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace cellular {
namespace {

// In squared grey levels: the most that a label's colour differs from its next region's, and what
// one spacing between them counts as.
constexpr float kOtherColour = 1500;
constexpr float kSpacingCost = 5;
// In spacings: a label that is taken up farther away than this is a new one.
constexpr float kLongestLeap = 1.5F;
// A label's colour follows its regions' by this share, so that it does not creep over an edge.
constexpr float kColourRate = 0.15F;
// A region that is left looks at this many free labels on either side of its row.
constexpr int kNearestRows = 32;

}  // namespace

LabelTracker::Look LabelTracker::Look::of(const Moments& region, const Moments& frame) {
  Look look{{}, region.x / region.area, region.y / region.area};
  for (int c = 0; c < kChannels; ++c)
    look.colour[c] = region.colour[c] / region.area - frame.colour[c] / frame.area;
  return look;
}

float LabelTracker::Look::unlike(const Look& other) const {
  float total = 0;
  for (int c = 0; c < kChannels; ++c)
    total += (colour[c] - other.colour[c]) * (colour[c] - other.colour[c]);
  return total;
}

float LabelTracker::read_regions(Executor& executor, const MergedRegions& merged) {
  const Moments total = executor.download(merged.total);
  moments_.resize(ages_.size());
  executor.copy(moments_.data(), merged.regions, moments_.size());
  regions_.clear();
  for (const Moments& region : moments_) regions_.push_back(Look::of(region, total));
  return total.area;
}

void LabelTracker::pair_by_overlap(bool any_colour) {
  pairings_.clear();
  for (int piece = 0; piece < std::ssize(past_labels_); ++piece) {
    const int region = region_of_piece_[piece];
    const int label = FindPastLabels::label_in(past_labels_[piece]);
    if (label < std::ssize(looks_) &&
        (any_colour || regions_[region].unlike(looks_[label]) < kOtherColour))
      pairings_.push_back({region, label, tallies_[piece].moments().area, true});
  }
  const auto pair = [](const Pairing& each) { return int64_t{each.region} << 32 | each.label; };
  std::ranges::sort(pairings_, {}, pair);
  size_t kept = 0;
  for (const Pairing each : pairings_) {
    if (kept > 0 && pair(each) == pair(pairings_[kept - 1])) {
      pairings_[kept - 1].merit += each.merit;
    } else {
      pairings_[kept++] = each;
    }
  }
  pairings_.resize(kept);
}

void LabelTracker::pair_by_likeness(float spacing_squared) {
  free_labels_.clear();
  for (int label = 0; label < std::ssize(looks_); ++label) {
    if (is_taken_[label] == 0) free_labels_.push_back(label);
  }
  std::ranges::sort(free_labels_, {}, [&](int label) { return std::pair(looks_[label].y, label); });
  pairings_.clear();
  for (int region = 0; region < std::ssize(regions_); ++region) {
    if (names_[region] != kNoLabel) continue;
    const Look& own = regions_[region];
    const auto row = std::ranges::lower_bound(free_labels_, own.y, {},
                                              [&](int label) { return looks_[label].y; }) -
                     free_labels_.begin();
    for (auto i = max<ptrdiff_t>(row - kNearestRows, 0);
         i < min(row + kNearestRows, std::ssize(free_labels_)); ++i) {
      const Look& other = looks_[free_labels_[i]];
      const float apart =
          ((own.x - other.x) * (own.x - other.x) + (own.y - other.y) * (own.y - other.y)) /
          spacing_squared;
      const float unlike = own.unlike(other);
      pairings_.push_back({region, free_labels_[i], -unlike - kSpacingCost * apart,
                           unlike < kOtherColour && apart < kLongestLeap * kLongestLeap});
    }
  }
}

void LabelTracker::serve() {
  std::ranges::sort(pairings_, {}, [](const Pairing& each) {
    return std::tuple(-each.merit, each.region, each.label);
  });
  for (const auto [region, label, merit, goes_on] : pairings_) {
    if (names_[region] != kNoLabel || is_taken_[label] != 0) continue;
    names_[region] = label;
    is_taken_[label] = 1;
    ages_[label] = goes_on ? min(ages_[label], INT32_MAX - 1) + 1 : 0;
  }
}

void LabelTracker::assign_labels(Executor& executor, const FindPieces& graph,
                                 const MergedRegions& merged, const uint32_t* past_labels,
                                 bool has_new_shapes) {
  const int pieces = executor.download(graph.size).pieces;
  const auto read = [&](auto& values, const auto* from) {
    values.reserve(graph.room.pieces);  // So that a later frame need not grow it.
    values.resize(pieces);
    executor.copy(values.data(), from, pieces);
  };
  read(past_labels_, past_labels);
  read(region_of_piece_, merged.label_of_piece);
  read(tallies_, graph.tallies);
  pairings_.reserve(graph.room.pieces);
  const float area = read_regions(executor, merged);

  names_.assign(regions_.size(), kNoLabel);
  is_taken_.assign(regions_.size(), 0);
  pair_by_overlap(has_new_shapes);
  serve();
  while (std::ranges::count(names_, kNoLabel) > 0) {
    pair_by_likeness(area / static_cast<float>(regions_.size()));
    serve();
  }
  for (size_t region = 0; region < regions_.size(); ++region) {
    Look& look = looks_[names_[region]];
    const Look last = std::exchange(look, regions_[region]);
    for (int c = 0; c < kChannels && ages_[names_[region]] > 0; ++c)
      look.colour[c] = last.colour[c] + (look.colour[c] - last.colour[c]) * kColourRate;
  }

  for (int32_t& label : region_of_piece_) label = names_[label];
  renamed_.resize(moments_.size());
  for (size_t region = 0; region < moments_.size(); ++region)
    renamed_[names_[region]] = moments_[region];
  executor.copy(merged.label_of_piece, region_of_piece_.data(), pieces);
  executor.copy(merged.regions, renamed_.data(), renamed_.size());
}

void LabelTracker::remember(Executor& executor, const MergedRegions& merged) {
  read_regions(executor, merged);
  looks_ = regions_;
}

}  // namespace cellular
