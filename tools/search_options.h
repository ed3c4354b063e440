// The options that override a preset's local search, and those of stereo's published energy.
#pragma once

#include <string>
#include <vector>

#include "cellular/local_search.h"
#include "commands.h"

namespace cellmat {

/// Must outlive the parsing of `command`.
class SearchOptions {
 public:
  static constexpr const char* kGroup = "Search (the preset has the defaults)";

  explicit SearchOptions(CLI::App& command);

  /// `preset`, with what the command line gave.
  cellular::LocalSearch applied_to(cellular::LocalSearch preset) const;

 private:
  const CLI::App& command_;
  std::vector<std::string> moves_;
  cellular::LocalSearch given_;
};

/// Must outlive the parsing of `command`.
class EnergyOptions {
 public:
  static constexpr const char* kGroup = "Published energy";

  explicit EnergyOptions(CLI::App& command);

  const cellular::PublishedEnergy& energy() const { return energy_; }

 private:
  cellular::PublishedEnergy energy_;
};

}  // namespace cellmat
