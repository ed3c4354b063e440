#include "superpixels/tracker.h"

#include <algorithm>
#include <tuple>

#include "runtime/workspace.h"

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

std::span<const int32_t> LabelTracker::find_past_labels(Workspace& workspace,
                                                        const FindPieces& graph, int count,
                                                        Plane<const int16_t> past) {
  // So that a later frame need not grow them.
  past_labels_.reserve(graph.room.pieces);
  pairings_.reserve(graph.room.pieces);
  auto* const found = workspace.array<int32_t>(graph.room.pieces);

  Executor& executor = workspace.executor();
  executor.fill(found, UINT8_MAX, count * sizeof *found);
  executor.launch(
      FindPastLabels{graph.pieces, graph.tallies, past, reinterpret_cast<uint32_t*>(found)},
      grid_of(past));
  past_labels_.resize(count);
  executor.copy(past_labels_.data(), found, count);
  for (int32_t& past_label : past_labels_) past_label &= (1 << FindPastLabels::kLabelBits) - 1;
  return past_labels_;
}

void LabelTracker::pair_by_overlap(const Merger& merger, bool any_colour) {
  pairings_.clear();
  for (int piece = 0; piece < std::ssize(past_labels_); ++piece) {
    const int region = merger.label_of_piece()[piece];
    const int label = past_labels_[piece];
    if (label < std::ssize(looks_) &&
        (any_colour || regions_[region].unlike(looks_[label]) < kOtherColour))
      pairings_.push_back({region, label, merger.area_of(piece), true});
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

std::span<const int32_t> LabelTracker::assign_labels(const Merger& merger, bool has_new_shapes) {
  regions_.clear();
  for (const Moments& region : merger.regions())
    regions_.push_back(Look::of(region, merger.total()));
  names_.assign(regions_.size(), kNoLabel);
  is_taken_.assign(regions_.size(), 0);
  pair_by_overlap(merger, has_new_shapes);
  serve();
  while (std::ranges::count(names_, kNoLabel) > 0) {
    pair_by_likeness(merger.total().area / static_cast<float>(regions_.size()));
    serve();
  }
  for (size_t region = 0; region < regions_.size(); ++region) {
    Look& look = looks_[names_[region]];
    const Look last = std::exchange(look, regions_[region]);
    for (int c = 0; c < kChannels && ages_[names_[region]] > 0; ++c)
      look.colour[c] = last.colour[c] + (look.colour[c] - last.colour[c]) * kColourRate;
  }
  return names_;
}

void LabelTracker::restart(const Merger& merger) {
  looks_.clear();
  for (const Moments& region : merger.regions()) looks_.push_back(Look::of(region, merger.total()));
  ages_.assign(looks_.size(), 0);
}

}  // namespace cellular
