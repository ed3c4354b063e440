// The command line of `cellmat flow`.
#pragma once

#include "cellular/flow.h"
#include "commands/search_options.h"

namespace cellmat {

/// Must outlive the parsing of `command`.
class FlowRequest {
 public:
  explicit FlowRequest(CLI::App& command);

  /// The preset's, with what the command line gave. Throws if they do not go together.
  cellular::FlowOptions options() const;

  std::string first;
  std::string second;
  double rate = 0;
  std::string output;
  std::string picture;
  std::string mask;
  std::string truth;
  std::string initial;
  cellular::FlowDirection direction = cellular::FlowDirection::forward;
  cellular::FlowStyle style = cellular::FlowOutputs().style;
  float picture_range = cellular::FlowOutputs::kFitRange;
  bool json = false;
  cellular::Execution execution;

 private:
  const CLI::App& command_;
  cellular::FlowOptions options_;
  cellular::Preset preset_ = cellular::kDefaultPreset;
  SearchOptions search_;
};

}  // namespace cellmat
