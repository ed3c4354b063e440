// The options that override a preset's local search, and those of the published energy.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cellular/local_search.h"
#include "commands.h"

namespace cellmat {

/// Must outlive the parsing of `command`.
class SearchOptions {
 public:
  explicit SearchOptions(CLI::App& command);

  /// `preset`, with what the command line gave.
  cellular::LocalSearch applied_to(cellular::LocalSearch preset) const;

  const cellular::PublishedEnergy& energy() const { return energy_; }
  /// The first option of the published energy that was given, or an empty string.
  std::string given_energy_option() const;

 private:
  const CLI::App& command_;
  std::vector<std::string> moves_;
  cellular::LocalSearch given_;
  cellular::PublishedEnergy energy_;
};

}  // namespace cellmat
