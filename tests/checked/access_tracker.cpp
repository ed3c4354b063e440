#include "checked/access_tracker.h"

namespace cellular::testing {

using check_hooks::Scope;

void AccessTracker::begin_launch(bool has_teams) {
  launch_ = ++clock_;
  has_teams_ = has_teams;
}

void AccessTracker::begin(Scope scope) {
  ++clock_;
  if (scope == Scope::lanes) return;
  if (scope == Scope::group) group_ = clock_;
  if (scope != Scope::member) phase_ = clock_;
  member_ = clock_;
  between_phases_ = has_teams_ && scope != Scope::member;
}

const char* AccessTracker::conflict(const Stamp& earlier, int lane) const {
  if (earlier.time < launch_) return nullptr;
  if (earlier.time < group_) return "a race between cells of one launch";
  if (earlier.time < phase_) return nullptr;
  if (earlier.time < member_) return "a race between members of one phase";
  if (earlier.time < clock_ || earlier.lane == lane) return nullptr;
  return "a race between lanes with no sync";
}

const char* AccessTracker::access(History& history, Kind kind, int lane) {
  const Stamp now{clock_, static_cast<std::int8_t>(lane), kind};
  const bool both_atomic = kind == Kind::atomic && history.write.kind == Kind::atomic;
  const char* const after_write = conflict(history.write, lane);
  const char* const after_read = conflict(history.read, lane);

  // Of two accesses that may coexist, the one that conflicts with this one is kept: it conflicts
  // with whatever the other would.
  if (kind == Kind::read) {
    if (after_read == nullptr) history.read = now;
    if (history.read.time == clock_ && history.read.lane != lane) {
      history.read.lane = check_hooks::kEveryLane;
    }
    return after_write;
  }
  if (!both_atomic || after_write == nullptr) history.write = now;
  if (between_phases_) return "a write between the phases of a team";
  return after_write != nullptr && !both_atomic ? after_write : after_read;
}

}  // namespace cellular::testing
