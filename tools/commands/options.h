// What the subcommands' options and messages have in common.
#pragma once

#include <string>
#include <vector>

#include "cellular/error.h"
#include "cellular/preset.h"
#include "cellular/stack_filter.h"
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

/// Takes a finite number above 0.
CLI::Validator positive();

/// The name of the first option of a group that the command line gave, or an empty string.
std::string first_given(const CLI::App& command, const std::string& group);

/// --backend, --threads, --cuda-device-id and --verbose.
void add_execution(CLI::App& command, cellular::Execution& execution);
void add_preset(CLI::App& command, cellular::Preset& preset);
void add_rate(CLI::App& command, double& rate);
void add_json(CLI::App& command, bool& json);
void add_depth(CLI::App& command, cellular::SampleFormat& format);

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
