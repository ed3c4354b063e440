// The options that `superpixels`, `mesh` and `tour` share.
#pragma once

#include <cstdint>
#include <optional>
#include <tuple>

#include "cellular/execution.h"
#include "cellular/preset.h"
#include "cellular/som.h"
#include "commands/commands.h"

namespace cellmat {

/// Must outlive the parsing of `command`. The options that are added after it join its group, of
/// those that override the preset.
class SomOptions {
 public:
  explicit SomOptions(CLI::App& command);

  /// `options`, with the preset's effort and what the command line gave.
  template <class Options>
  Options applied_to(Options options) const {
    options.matrix = matrix_;
    options.seed = seed_;
    options.effort = decltype(options.effort)::of(preset_);
    if (online_) options.effort.online = schedule_of(*online_);
    if (batch_) options.effort.batch = schedule_of(*batch_);
    return options;
  }

  cellular::Execution execution;

 private:
  using Five = std::tuple<float, float, float, float, int>;
  static cellular::SomSchedule schedule_of(const Five& five);

  cellular::Preset preset_ = cellular::kDefaultPreset;
  cellular::MatrixOptions matrix_;
  std::uint32_t seed_ = 0;
  std::optional<Five> online_;
  std::optional<Five> batch_;
};

}  // namespace cellmat
