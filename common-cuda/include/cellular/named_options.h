// Every option of a capability under its name, for bindings and for storing settings.
//
//   cellular::NamedOptions named(cellular::Capability::stereo);
//   named.set({{"preset", "fast"}, {"num_disparities", 128}});
//   cellular::StereoMatcher matcher(named.values().stereo, named.values().execution);
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "cellular/denoiser.h"
#include "cellular/interpolation.h"
#include "cellular/mesh.h"
#include "cellular/stack_training.h"
#include "cellular/stereo.h"
#include "cellular/superpixels.h"
#include "cellular/tour.h"

namespace cellular {

/// `denoising` is that of a stack filter alone, and `denoiser` is the class Denoiser.
enum class Capability {
  stereo,
  flow,
  superpixels,
  denoising,
  training,
  mesh,
  tour,
  interpolation,
  denoiser
};

/// An option takes the type that it gives. One that gives a double also takes a whole number.
using OptionValue = std::variant<bool, std::int64_t, double, std::string>;

/// An option's descriptor, from which every face and the manual are made.
struct OptionInfo {
  std::string name;
  std::string help;
  /// If not empty, the only values, in the order of their enumeration.
  std::vector<std::string> choices{};
  OptionValue default_value{};  ///< It has the option's type.
  double least = 0;             ///< Of a number. Other options may narrow the range.
  double most = 0;
  bool is_expert = false;
  bool is_effort = false;   ///< A preset sets it.
  std::string condition{};  ///< When it has an effect, in words that follow "only if"; or empty.
};

/// What the names stand for. A capability leaves the parts of the others at their defaults.
struct OptionValues {
  Preset preset = kDefaultPreset;
  /// As it was set, which the reference preset overrides in `stereo`.
  StereoModel stereo_model = StereoEffort().model;
  StereoOptions stereo{};
  FlowOptions flow{};
  SuperpixelOptions superpixels{};
  MeshOptions mesh{};
  TourOptions tour{};
  InterpolationOptions interpolation{};
  DenoiserOptions denoiser{};
  StackTrainingOptions training{};
  SampleFormat samples{};  ///< Of denoising and training.
  Execution execution{};
  bool has_density_map = false;  ///< No option, but some of superpixels' conditions ask for it.
};

/// Starts with the defaults, and is always valid.
class CELLULAR_API NamedOptions {
 public:
  using Changes = std::map<std::string, OptionValue>;

  explicit NamedOptions(Capability capability);

  std::vector<OptionInfo> list() const;
  const OptionValues& values() const { return values_; }

  /// The changes that make these options again. Stereo's `model` is as it was set, and not as a
  /// preset implies it.
  Changes stored() const;

  /// These four throw InvalidArgument for an unknown name.
  const OptionInfo& info(std::string_view name) const;
  OptionValue get(std::string_view name) const;
  /// Whether it has an effect, as the other options stand. Unless `has_density_map` is given, an
  /// effect either with a map or without one counts.
  bool applies(std::string_view name, std::optional<bool> has_density_map = {}) const;

  /// Makes all of the changes, or throws and makes none. `preset` and stereo's `model` come first,
  /// since they set other options. Throws BackendError for a CUDA device that is demanded and
  /// cannot be used.
  void set(const Changes& changes);

  /// Sets stereo's `calibration` to a rig that need not come from a file.
  void set_calibration(const StereoRig& rig);

  /// The same as `set` for settings that were stored, which list the options that do not apply too.
  void restore(const Changes& settings);

  /// Throws InvalidArgument, with the reason, if an option was given a value of its own and has not
  /// applied since. Call it before the work, so that options may be set in any order.
  void require_effective() const;

  /// The same before each call for superpixels, some of whose options apply only with a density map
  /// or only without one. Those that apply to this call are not refused later.
  void require_effective_in_call(bool has_density_map);

 private:
  Capability capability_;
  OptionValues values_;
  std::set<std::string> ignored_;
};

}  // namespace cellular
