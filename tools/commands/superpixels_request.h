// What the command line of `superpixels` asks for.
#pragma once

#include <string>
#include <vector>

#include "cellular/superpixels.h"
#include "commands/som_options.h"

namespace cellmat {

/// Must outlive the parsing of `command`.
class SuperpixelsRequest {
 public:
  explicit SuperpixelsRequest(CLI::App& command);

  /// Throws InvalidArgument.
  cellular::SuperpixelOptions options() const;
  const cellular::Execution& execution() const { return som_->execution; }

  std::string input;
  double rate = 0;
  std::string density;
  std::vector<std::string> truths;
  /// These may have a place for the frame's number.
  std::string output;
  std::string picture;
  std::string mask;
  std::string regions;
  cellular::SuperpixelStyle style = cellular::SuperpixelOutputs{}.style;
  bool json = false;

 private:
  cellular::SuperpixelOptions given_;
  std::optional<SomOptions> som_;
  std::optional<int> seed_spacing_;
  std::optional<int> sweeps_;
  std::optional<int> coarse_sweeps_;
};

}  // namespace cellmat
