#include "superpixels/merger.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "runtime/workspace.h"

namespace cellular {
namespace {

constexpr uint64_t kNoOffer = ~uint64_t{0};
// Each round merges half of the excess, which keeps close to the best order, until the excess is
// the count over this. The order of the last few hardly matters.
constexpr int kLastStepDivisor = 32;
// For the parts of one of the last frame's superpixels, as a share of the usual. Less keeps more
// labels, and is slower to give a new object its own.
constexpr float kCostOfRejoining = 0.008F;
// Less would leave the superpixels where a density no longer wants them.
constexpr float kStrictCostOfRejoining = 0.3F;

// Floats that are not negative sort as their bits do.
uint64_t key_of(float value, uint32_t tie_break) {
  return uint64_t{std::bit_cast<uint32_t>(value)} << 32 | tie_break;
}

// Ties that went by raster order would merge all of a flat area's top rows, and none below.
uint32_t shuffled(int piece) { return static_cast<uint32_t>(piece) * 0x9E3779B1U; }

float squared(float value) { return value * value; }

}  // namespace

FindPieces FindPieces::make(Workspace& workspace, const Samples& samples,
                            Plane<const int16_t> winners, int most_pieces) {
  const int pixels = winners.width * winners.height;
  const int pieces = min(most_pieces, pixels);
  const GraphSize room{pieces, min(GraphSize::kContactsPerPiece * pieces, 2 * pixels)};
  return {samples,
          winners,
          workspace.plane<int32_t>(winners.width, winners.height),
          workspace.array<int32_t>(ceil_div(winners.width, kSpanWidth) * winners.height),
          workspace.plane<int32_t>(winners.width, winners.height),
          workspace.array<PixelTally>(room.pieces),
          workspace.array<Contact>(room.contacts),
          workspace.array<GraphSize>(1),
          room};
}

GraphSize Merger::read(Executor& executor, const FindPieces& found) {
  const GraphSize size = executor.download(found.size);
  if (!found.holds(size)) return size;

  // So that a later frame need not grow them.
  const auto reserve = [&](auto&... vectors) { (vectors.reserve(found.room.pieces), ...); };
  reserve(tallies_, sums_, nodes_, parents_, offers_, roots_, merged_roots_, keys_, labels_);
  contacts_.reserve(found.room.contacts);
  tallies_.resize(size.pieces);
  contacts_.resize(size.contacts);
  executor.copy(tallies_.data(), found.tallies, tallies_.size());
  executor.copy(contacts_.data(), found.contacts, contacts_.size());
  return size;
}

void Merger::merge(int count, const MergeRule& rule) {
  const auto pieces = static_cast<int>(tallies_.size());
  const auto resize = [&](auto&... vectors) { (vectors.resize(pieces), ...); };
  resize(sums_, nodes_, parents_, offers_, roots_, labels_);
  std::iota(parents_.begin(), parents_.end(), 0);
  roots_ = parents_;
  total_ = {};
  is_strict_ = rule.is_strict;
  for (int piece = 0; piece < pieces; ++piece) {
    sums_[piece] = tallies_[piece].moments();
    total_ += sums_[piece];
  }
  for (int piece = 0; piece < pieces; ++piece) place(piece);

  for (int excess = pieces - count; excess > 0; excess = static_cast<int>(roots_.size()) - count) {
    renew_contacts();
    collect_offers(rule.space_cost * static_cast<float>(count) / total_.area, rule.past_labels);
    if (rule.smallest_first) price_offers_by_mass();
    take_offers(excess <= count / kLastStepDivisor ? excess : ceil_div(excess, 2));
  }
  number_regions();
}

// Ward's own size is the mass. A higher power evens out the masses, which is also more accurate.
void Merger::place(int piece) {
  const Moments& sums = sums_[piece];
  const float each = 1 / sums.area;
  nodes_[piece] = {{sums.colour[0] * each, sums.colour[1] * each, sums.colour[2] * each},
                   1 / (sums.mass * std::sqrt(sums.mass) * (is_strict_ ? sums.mass : 1)),
                   sums.x * each,
                   sums.y * each,
                   std::sqrt(sums.mass * each / mean_weight()),
                   shuffled(piece)};
}

// An offer is a minimum, so neither the order of the contacts nor their repeats matter.
void Merger::collect_offers(float space_weight, std::span<const int32_t> past_labels) {
  const float rejoining = is_strict_ ? kStrictCostOfRejoining : kCostOfRejoining;
  for (const int root : roots_) offers_[root] = kNoOffer;
  for (const auto [first, second] : contacts_) {
    const Node& a = nodes_[first];
    const Node& b = nodes_[second];
    const float colour = squared(a.colour[0] - b.colour[0]) + squared(a.colour[1] - b.colour[1]) +
                         squared(a.colour[2] - b.colour[2]);
    const float space = squared(a.x - b.x) + squared(a.y - b.y);
    // Space is measured in the spacing that the density asks for here. Colour counts for more where
    // that is close, or texture elsewhere would outbid the density.
    const float closeness = (a.closeness + b.closeness) / 2;
    float distance = (colour + space * space_weight * closeness) * closeness;
    if (!past_labels.empty() && past_labels[first] == past_labels[second]) distance *= rejoining;
    const int smaller =
        key_of(a.inverse_size, a.rank) > key_of(b.inverse_size, b.rank) ? first : second;
    const uint64_t offer =
        key_of(distance / (a.inverse_size + b.inverse_size), first ^ second ^ smaller);
    offers_[smaller] = min(offers_[smaller], offer);
  }
}

void Merger::price_offers_by_mass() {
  for (const int root : roots_) {
    if (offers_[root] != kNoOffer)
      offers_[root] = key_of(sums_[root].mass, static_cast<uint32_t>(offers_[root]));
  }
}

// Offers point from smaller to larger, so they form a forest, and each one taken is one merge.
void Merger::take_offers(int count) {
  const auto key = [&](int root) { return offers_[root] >> 32 << 32 | shuffled(root); };
  keys_.clear();
  for (const int root : roots_) {
    if (offers_[root] != kNoOffer) keys_.push_back(key(root));
  }
  const auto last = keys_.begin() + min(count, static_cast<int>(keys_.size())) - 1;
  std::nth_element(keys_.begin(), last, keys_.end());
  const uint64_t highest_cost = *last;

  const auto stays = [&](int root) { return key(root) > highest_cost; };
  merged_roots_.resize(roots_.size());
  size_t staying = 0;
  size_t leaving = 0;
  for (const int root : roots_) {
    roots_[staying] = merged_roots_[leaving] = root;
    staying += static_cast<size_t>(stays(root));
    leaving += static_cast<size_t>(!stays(root));
  }
  roots_.resize(staying);
  merged_roots_.resize(leaving);
  for (const int merged_root : merged_roots_)
    parents_[merged_root] = static_cast<int>(offers_[merged_root]);
  for (const int merged_root : merged_roots_) {
    const int root = root_of(merged_root);
    sums_[root] += sums_[merged_root];
    place(root);
  }
}

// Moves the contacts to the roots. Drops those within a region, and the repeats that a small cache
// catches.
void Merger::renew_contacts() {
  constexpr size_t kSlots = 2048;  // Few enough to stay in the processor's first cache.
  std::array<uint64_t, kSlots> seen{};
  size_t kept = 0;
  for (const auto [first, second] : contacts_) {
    const Contact contact{min(parents_[first], parents_[second]),
                          max(parents_[first], parents_[second])};
    const auto pair = std::bit_cast<uint64_t>(contact);
    uint64_t& slot = seen[(contact.first * size_t{8} + contact.second) % kSlots];
    contacts_[kept] = contact;
    kept +=
        static_cast<size_t>(contact.first != contact.second) & static_cast<size_t>(slot != pair);
    slot = pair;
  }
  contacts_.resize(kept);
}

int Merger::root_of(int piece) {
  int root = parents_[piece];
  while (parents_[root] != root) root = parents_[root] = parents_[parents_[root]];
  return parents_[piece] = root;
}

void Merger::rename(std::span<const int32_t> names) {
  for (int32_t& label : labels_) label = names[label];
  renamed_.resize(regions_.size());
  for (size_t label = 0; label < regions_.size(); ++label) renamed_[names[label]] = regions_[label];
  regions_.swap(renamed_);
}

void Merger::number_regions() {
  regions_.clear();
  for (const int root : roots_) {
    labels_[root] = static_cast<int32_t>(regions_.size());
    regions_.push_back(sums_[root]);
  }
  for (size_t piece = 0; piece < labels_.size(); ++piece) {
    labels_[piece] = labels_[root_of(static_cast<int>(piece))];
  }
}

}  // namespace cellular
