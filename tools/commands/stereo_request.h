// The command line of `cellmat stereo`.
#pragma once

#include "cellular/stereo.h"
#include "commands/search_options.h"
#include "files/disparity_files.h"

namespace cellmat {

/// Must outlive the parsing of `command`.
class StereoRequest {
 public:
  explicit StereoRequest(CLI::App& command);

  /// The preset's, with what the command line gave. Throws if they do not go together.
  cellular::StereoOptions options() const;

  std::string left;
  std::string right;
  std::string packing;
  double rate = 0;
  std::string output;
  std::string picture;
  std::string mask;
  std::string cloud;
  std::string truth;
  std::optional<double> truth_scale;
  bool json = false;
  cellular::DisparityEncoding encoding;
  Calibration calibration;
  cellular::Execution execution;

 private:
  const CLI::App& command_;
  cellular::StereoOptions options_;
  cellular::Preset preset_ = cellular::kDefaultPreset;
  cellular::StereoModel model_ = options_.effort.model;
  SearchOptions search_;
};

}  // namespace cellmat
