// The settings that several elements have, and their properties.
#pragma once

#include <cstdint>
#include <limits>

#include "cellular/execution.h"
#include "cellular/preset.h"
#include "common/element.h"
#include "common/properties.h"

namespace cellmat {

/// The part of cellular::Execution that has properties.
struct Placement {
  cellular::Backend backend = cellular::Execution{}.backend;
  int cuda_device = cellular::Execution{}.cuda_device;
  unsigned threads = cellular::Execution{}.threads;

  bool operator==(const Placement&) const = default;
};

/// For the elements that make a result from video: spasm, dlsstereo and dlsflow.
template <class Options>
struct AnalysisSettings {
  Placement placement;
  Output output = Output::picture;
  cellular::Preset preset = cellular::kDefaultPreset;
  Options options;

  Options options_with_preset() const {
    Options result = options;
    result.effort = decltype(result.effort)::of(preset);
    return result;
  }
};

/// A choice whose nick is the name that the core gives it.
template <class Enum>
Choice<Enum> named(Enum value, std::string_view meaning) {
  return {value, name_of(value), meaning};
}

GType backend_type();
GType output_type();
GType preset_type();

template <class Settings>
void add_placement_properties(Properties<Settings>& properties) {
  properties.add_enum({"backend", "Backend", "Where the work runs; the result is the same"},
                      backend_type(), [](Settings& s) { return &s.placement.backend; });
  properties.add_number({"cuda-device-id", "CUDA device", "The GPU that the cuda backend uses"}, 0,
                        G_MAXINT, [](Settings& s) { return &s.placement.cuda_device; });
  properties.add_number(
      {"n-threads", "Threads",
       "CPU threads at most (0 = one for each core). All elements share one pool"},
      0, cellular::kMaxThreads, [](Settings& s) { return &s.placement.threads; });
}

/// `output_blurb` says what the element's picture, its raw output and its meta are.
template <class Settings>
void add_analysis_properties(Properties<Settings>& properties, const char* output_blurb) {
  add_placement_properties(properties);
  properties.add_enum({"output", "Output", output_blurb}, output_type(),
                      [](Settings& s) { return &s.output; });
  properties.add_enum({"speed-preset", "Speed preset", "Trades time for accuracy"}, preset_type(),
                      [](Settings& s) { return &s.preset; });
}

template <class Settings>
void add_seed_property(Properties<Settings>& properties) {
  properties.add_number({"seed", "Seed", "Seeds the random choices; one seed gives one result"}, 0U,
                        std::numeric_limits<std::uint32_t>::max(),
                        [](Settings& s) { return &s.options.seed; });
}

}  // namespace cellmat
