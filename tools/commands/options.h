// What the subcommands' options and messages have in common.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "cellular/disparity.h"
#include "cellular/error.h"
#include "cellular/named_options.h"
#include "commands/commands.h"
#include "report/messages.h"

namespace cellmat {

/// An option that takes the core's name for one of `choices`. What `value` holds is the default.
template <class Enum>
CLI::Option* add_choice(CLI::App& command, const std::string& flag, Enum& value,
                        const std::vector<Enum>& choices, const std::string& help) {
  std::vector<std::string> names;
  names.reserve(choices.size());
  for (const Enum choice : choices) names.emplace_back(name_of(choice));
  const auto choose = [&value, choices](const std::string& name) {
    for (const Enum choice : choices) value = name == name_of(choice) ? choice : value;
  };
  return command.add_option_function<std::string>(flag, choose, help)
      ->check(CLI::IsMember(names))
      ->default_str(std::string(name_of(value)));
}

/// A flag for each of a capability's options, made from its descriptor. It must outlive the
/// parsing. If a command has two, the first gets the flags that they share.
class CoreFlags {
 public:
  CoreFlags(CLI::App& command, cellular::Capability capability,
            const std::set<std::string>& left_out = {});
  CoreFlags(const CoreFlags&) = delete;
  CoreFlags& operator=(const CoreFlags&) = delete;

  /// What the command line gave, over `defaults`. Throws for a flag that has no effect.
  cellular::OptionValues values(cellular::NamedOptions::Changes defaults = {},
                                bool has_density_map = false) const;

  /// Stereo's, with a rig that the command has found itself.
  cellular::OptionValues values_with(const std::optional<cellular::StereoRig>& rig) const;

 private:
  cellular::OptionValues values_over(cellular::NamedOptions options,
                                     cellular::NamedOptions::Changes defaults,
                                     bool has_density_map) const;
  CLI::Option* add_flag(const cellular::OptionInfo& info);
  void add_schedule(const std::string& som);

  CLI::App& command_;
  cellular::Capability capability_;
  cellular::NamedOptions::Changes given_;
  bool is_verbose_ = false;
};

/// Throws "FLAG has no effect REASON" for the first of `flags` that was given.
void refuse_flags(const CLI::App& command, const std::vector<std::string>& flags,
                  const std::string& reason);

/// Throws for a flag of `for_one` if there are several frames, and for --temporal if there are not.
void require_fit(const CLI::App& command, bool has_several_frames,
                 const std::vector<std::string>& for_one);

/// Takes a finite number above 0.
CLI::Validator positive();

void add_json(CLI::App& command, bool& json);
/// --fps.
void add_rate(CLI::App& command, double& rate);
/// --focal, --baseline and the principal points, under that heading.
void add_geometry(CLI::App& command, cellular::StereoGeometry& geometry,
                  const std::string& heading);
inline const std::vector<std::string> kGeometryFlags{"--focal", "--baseline", "--cx", "--cy",
                                                     "--doffs"};

/// Whether `find_filter` takes it for a name, and not a file.
bool is_built_in_name(const std::string& file_or_name);
/// The built-in filter of that name, or else the file.
cellular::StackFilter find_filter(const std::string& file_or_name);

/// Calls f, and puts the path before what the core has against that file's contents.
template <class F>
auto naming_file(const std::string& path, const F& f) try {
  return f();
} catch (const cellular::InvalidArgument& error) {
  throw cellular::InvalidArgument("'" + path + "': " + error.what());
}

}  // namespace cellmat
