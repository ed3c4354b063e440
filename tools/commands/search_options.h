// The options that override a preset's local search.
#pragma once

#include <string>
#include <vector>

#include "cellular/local_search.h"
#include "commands/commands.h"

namespace cellmat {

/// The heading that stereo and flow put the terms of their energies under.
inline constexpr const char* kEnergyGroup = "Published energy";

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

}  // namespace cellmat
