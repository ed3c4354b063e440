#pragma once

#include <cstdint>

#include "runtime/check_hooks.h"

namespace cellular::testing {

/// Finds accesses to one byte that a GPU would not order. Kernels run on one thread while it
/// watches, so the time of an access tells which group, phase and member made it.
class AccessTracker {
 public:
  enum class Kind : std::uint8_t { read, write, atomic };

  struct Stamp {
    std::uint32_t time;
    std::int8_t lane;
    Kind kind;
  };
  /// What is remembered of one byte. All zeros means "never touched".
  struct History {
    Stamp read;
    Stamp write;
  };

  void begin_launch(bool has_teams);
  void begin(check_hooks::Scope scope);

  /// Records an access. Returns what is wrong with it, or null.
  const char* access(History& history, Kind kind, int lane);

 private:
  const char* conflict(const Stamp& earlier, int lane) const;

  std::uint32_t clock_ = 0;
  std::uint32_t launch_ = 0;
  std::uint32_t group_ = 0;
  std::uint32_t phase_ = 0;
  std::uint32_t member_ = 0;
  bool between_phases_ = false;
  bool has_teams_ = false;
};

}  // namespace cellular::testing
