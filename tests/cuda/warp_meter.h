#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "runtime/check_hooks.h"
#include "runtime/kernel.h"

namespace cellular::testing {

/// Estimates from the checked layer's hooks how long each warp of a launch works, and how long it
/// waits for the rest of its block. Time is counted in a warp's loads and stores.
class WarpMeter {
 public:
  /// `team_warps` is 0 for a kernel that has no teams, whose warps never wait for one another.
  explicit WarpMeter(int team_warps = 0) : warps_(team_warps) {}

  void begin(check_hooks::Scope scope) {
    if (scope == check_hooks::Scope::phase) end_phase();
    if (scope == check_hooks::Scope::member) members_.emplace_back();
  }

  void access(int lane) {
    const bool is_one_lane = lane != check_hooks::kEveryLane;
    if (members_.empty()) {
      if (warps_ == 0) alone_ += 1.0 / kLanes;
    } else {
      ++(is_one_lane ? members_.back().of_lanes : members_.back().scalar);
    }
  }

  double working() const { return alone_ + working_; }
  double resident() const { return alone_ + resident_; }

 private:
  struct Member {
    int of_lanes = 0;
    int scalar = 0;
  };

  // A phase's members are warps if they have lanes, and otherwise threads, of which a warp takes as
  // long as its slowest.
  void end_phase() {
    if (members_.empty()) return;
    const bool are_warps =
        std::ranges::any_of(members_, [](const Member& each) { return each.of_lanes > 0; });
    const size_t together = are_warps ? 1 : kLanes;
    std::vector<double> times(warps_);
    for (size_t first = 0; first < members_.size(); first += together) {
      double slowest = 0;
      for (size_t i = first; i < min(first + together, members_.size()); ++i) {
        slowest = max(slowest, members_[i].scalar + 1.0 * members_[i].of_lanes / kLanes);
      }
      times[first / together % warps_] += slowest;
    }
    working_ += std::accumulate(times.begin(), times.end(), 0.0);
    resident_ += warps_ * *std::max_element(times.begin(), times.end());
    members_.clear();
  }

  int warps_;
  std::vector<Member> members_;
  double alone_ = 0;
  double working_ = 0;
  double resident_ = 0;
};

}  // namespace cellular::testing
