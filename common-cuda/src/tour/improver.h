// Local search on a tour, on the host.
#pragma once

#include <deque>
#include <functional>

#include "tour/cycle.h"
#include "tour/distances.h"

namespace cellular {

/// 2-opt replaces two edges, and Or-opt moves up to three cities elsewhere. Either must join a city
/// to one of its listed neighbours, and a city is looked at again only when an edge of it changes.
class Improver {
 public:
  /// `neighbours` has equally many for each city, as FindNeighbours lists them.
  Improver(std::vector<City> cities, TourMetric metric, std::span<const int32_t> neighbours,
           std::vector<int> order, std::function<bool()> should_stop = nullptr);

  /// Until no move shortens the tour.
  void descend();

  /// That many times: swaps two short stretches of the tour at random, descends from there, and
  /// goes back if the tour is longer than it was.
  void kick(int64_t times, uint32_t seed);

  const std::vector<int>& order() const { return tour_.order(); }

 private:
  struct Neighbour {
    int city;
    double distance;
  };
  /// In the tour as "before first ... last beyond".
  struct Stretch {
    int before;
    int first;
    int last;
    int beyond;
  };

  double distance(int a, int b) const { return distance_between(cities_[a], cities_[b], metric_); }
  std::span<const Neighbour> neighbours_of(int city) const {
    return {neighbours_.begin() + first_neighbour_[city],
            neighbours_.begin() + first_neighbour_[city + 1]};
  }

  void wake(std::initializer_list<int> cities);
  /// These return by how much they shortened the tour.
  double settle();
  double try_two_opt(int city, int direction);
  double try_or_opt(int city, int direction);
  void move(const Stretch& stretch, int left, int right, bool is_reversed);

  std::vector<City> cities_;
  TourMetric metric_;
  std::vector<Neighbour> neighbours_;  // The nearest first.
  std::vector<int> first_neighbour_;
  Cycle tour_;
  int farthest_;  // The cities that a move joins are at most this many steps apart on the tour.
  std::deque<int> awake_;
  std::vector<uint8_t> is_awake_;
  std::function<bool()> should_stop_;
  unsigned visits_ = 0;
};

}  // namespace cellular
