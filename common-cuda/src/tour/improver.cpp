#include "tour/improver.h"

#include <algorithm>

#include "runtime/executor.h"
#include "runtime/random.h"
#include "tour/neighbours.h"

namespace cellular {
namespace {

constexpr int kLongestOrStretch = 3;
// Longer stretches reach better tours, and each kick takes longer.
constexpr int kLongestKickedStretch = 100;
// Most kicks are undone, and with them their moves, which take time in proportion to this.
constexpr int kFarthestAfterAKick = 5000;
// The search asks whether to stop after looking at this many cities.
constexpr unsigned kVisitsPerStopCheck = 256;

// A gain within the rounding of the lengths could be made for ever.
double gain_of(double removed, double added) {
  constexpr double kRounding = 1e-13;
  return removed - added > kRounding * removed ? removed - added : 0;
}

}  // namespace

Improver::Improver(std::vector<City> cities, TourMetric metric, std::span<const int32_t> neighbours,
                   std::vector<int> order, std::function<bool()> should_stop)
    : cities_(std::move(cities)),
      metric_(metric),
      first_neighbour_{0},
      tour_(std::move(order)),
      farthest_(tour_.size()),
      is_active_(cities_.size()),
      should_stop_(std::move(should_stop)) {
  const size_t each = neighbours.size() / cities_.size();
  for (int city = 0; city < tour_.size(); ++city) {
    for (const int other : neighbours.subspan(city * each, each)) {
      if (other != kNoNeighbour) neighbours_.push_back({other, distance(city, other)});
    }
    std::stable_sort(neighbours_.begin() + first_neighbour_.back(), neighbours_.end(),
                     [](Neighbour a, Neighbour b) { return a.distance < b.distance; });
    first_neighbour_.push_back(static_cast<int>(neighbours_.size()));
  }
}

// A change can also open a move for a city whose own edges stay, so all are tried again.
void Improver::descend() {
  farthest_ = tour_.size();
  do {
    for (const int city : tour_.order()) activate({city});
    tour_.keep_changes();
  } while (improve_active() > 0);
}

void Improver::kick(int64_t times, uint32_t seed) {
  farthest_ = kFarthestAfterAKick;
  const int longest = min(kLongestKickedStretch, (tour_.size() - 2) / 2);
  for (int64_t kick = 0; kick < times && longest > 0; ++kick) {
    // The cities are stored by cell, so taking them in turn keeps their neighbours in the cache.
    const auto city = static_cast<int>(kick % tour_.size());
    const uint64_t random = random_bits(seed, kick / tour_.size(), city, 0);
    const int direction = (random & 1) == 0 ? 1 : -1;
    const auto length = [&](int shift) { return static_cast<uint16_t>(random >> shift) % longest; };
    const int last = tour_.after(city, direction * length(16));
    const Stretch stretch{tour_.after(city, -direction), city, last, tour_.after(last, direction)};
    const int left = tour_.after(stretch.beyond, direction * length(32));
    const int right = tour_.after(left, direction);
    const double loss =
        distance(stretch.before, stretch.beyond) + distance(left, city) + distance(last, right) -
        (distance(stretch.before, city) + distance(last, stretch.beyond) + distance(left, right));
    tour_.keep_changes();
    move(stretch, left, right, false);
    if (improve_active() < loss) tour_.undo_changes();
  }
}

void Improver::activate(std::initializer_list<int> cities) {
  for (const int city : cities) {
    if (std::exchange(is_active_[city], 1) == 0) active_.push_back(city);
  }
}

double Improver::improve_active() {
  double total = 0;
  for (; !active_.empty(); active_.pop_front()) {
    if (++visits_ % kVisitsPerStopCheck == 0) stop_if(should_stop_);
    const int city = active_.front();
    is_active_[city] = 0;
    double gain = try_two_opt(city, 1);
    if (gain == 0) gain = try_two_opt(city, -1);
    if (gain == 0) gain = try_or_opt(city, 1);
    if (gain == 0) gain = try_or_opt(city, -1);
    total += gain;
  }
  return total;
}

double Improver::try_two_opt(int city, int direction) {
  const int next = tour_.after(city, direction);
  const double edge = distance(city, next);
  for (const auto [other, joined] : neighbours_of(city)) {
    if (joined >= edge) break;
    const int others_next = tour_.after(other, direction);
    const double gain =
        gain_of(edge + distance(other, others_next), joined + distance(next, others_next));
    if (gain == 0 || tour_.apart(city, other) > farthest_) continue;
    tour_.exchange(city, next, other);
    activate({city, next, other, others_next});
    return gain;
  }
  return 0;
}

double Improver::try_or_opt(int city, int direction) {
  Stretch stretch{tour_.after(city, -direction), city, city, city};
  const double first_edge = distance(stretch.before, city);
  for (int length = 1; length <= min(kLongestOrStretch, tour_.size() - 3); ++length) {
    stretch.last = stretch.beyond;
    stretch.beyond = tour_.after(stretch.last, direction);
    const double cut = first_edge + distance(stretch.last, stretch.beyond);
    const double closed = distance(stretch.before, stretch.beyond);
    const auto is_inside = [&](int other) { return tour_.steps(city, other, direction) < length; };
    for (const auto [other, joined] : neighbours_of(city)) {
      if (joined >= max(cut - closed, first_edge)) break;
      if (is_inside(other) || tour_.apart(city, other) > farthest_) continue;
      for (const int side : {direction, -direction}) {
        const int beside = tour_.after(other, side);
        if (is_inside(beside)) continue;
        const double gain = gain_of(cut + distance(other, beside),
                                    closed + joined + distance(stretch.last, beside));
        if (gain == 0) continue;
        side == direction ? move(stretch, other, beside, false)
                          : move(stretch, beside, other, true);
        return gain;
      }
    }
  }
  return 0;
}

// To between `left` and `right`, which follow each other in the stretch's direction.
void Improver::move(const Stretch& stretch, int left, int right, bool is_reversed) {
  tour_.exchange(stretch.before, stretch.first, left);
  tour_.exchange(stretch.before, left, stretch.beyond);
  if (!is_reversed) tour_.exchange(left, stretch.last, stretch.first);
  activate({stretch.before, stretch.first, stretch.last, stretch.beyond, left, right});
}

}  // namespace cellular
