#include "commands/options.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>

#include "files/ffmpeg.h"

namespace cellmat {
namespace {

using cellular::OptionInfo, cellular::OptionValue;

constexpr const char* kExpertGroup = "For experts";

std::string flag_of(std::string name) {
  std::ranges::replace(name, '_', '-');
  return "--" + name;
}

std::string help_of(const OptionInfo& info) {
  const std::string usual = std::visit(
      []<class T>(const T& value) {
        std::ostringstream text;
        text << std::boolalpha << value;
        return text.str();
      },
      info.default_value);
  return info.help + (info.is_effort ? " The preset sets it." : " By default, " + usual + '.') +
         (info.condition.empty() ? "" : " Only if " + info.condition + '.');
}

}  // namespace

CoreFlags::CoreFlags(CLI::App& command, cellular::Capability capability,
                     const std::set<std::string>& left_out)
    : command_(command), capability_(capability) {
  for (const OptionInfo& info : cellular::NamedOptions(capability).list()) {
    if (left_out.contains(info.name) || command.get_option_no_throw(flag_of(info.name)) != nullptr)
      continue;
    CLI::Option* const flag = add_flag(info)->description(help_of(info));
    if (info.is_expert) flag->group(kExpertGroup);
    if (info.name == "online_rounds" || info.name == "batch_rounds")
      add_schedule(info.name.substr(0, info.name.find('_')));
  }
  if (command.get_option_no_throw("--verbose") != nullptr) return;
  command
      .add_flag("--verbose", is_verbose_, "Say why the CPU is used, even with no NVIDIA driver.")
      ->group(kExpertGroup);
  const CLI::Option* const help_all = command.add_flag_callback(
      "--help-all", [] { throw CLI::CallForHelp(); },
      "Print this with the options for experts too");
  // An option with no group is hidden. It keeps its group until now, or its errors would not name
  // it.
  command.formatter_fn(
      [&command, help_all](const CLI::App* app, std::string name, CLI::AppFormatMode mode) {
        for (CLI::Option* flag : command.get_options()) {
          if (flag->get_group() == kExpertGroup && help_all->count() == 0) flag->group("");
        }
        return CLI::Formatter().make_help(app, std::move(name), mode);
      });
}

CLI::Option* CoreFlags::add_flag(const OptionInfo& info) {
  const std::string flag = flag_of(info.name);
  const auto keep = [this, name = info.name](const auto& value) { given_[name] = value; };
  if (std::holds_alternative<bool>(info.default_value)) {
    const bool may_be_on = info.is_effort || std::get<bool>(info.default_value);
    const std::string others = may_be_on                        ? ",!--no" + flag.substr(1)
                               : info.name == "record_energies" ? ",--energies"
                                                                : "";
    return command_.add_flag_function(flag + others, [keep](int64_t count) { keep(count > 0); });
  }
  if (std::holds_alternative<int64_t>(info.default_value))
    return command_.add_option_function<int64_t>(flag, keep);
  if (std::holds_alternative<double>(info.default_value)) {
    return command_.add_option_function<double>(
        flag + (info.name == "prior_weight" ? ",--lambda" : ""), keep);
  }
  CLI::Option* const option = command_.add_option_function<std::string>(flag, keep);
  if (info.name == "operators") option->join(',');
  return info.choices.empty() ? option : option->check(CLI::IsMember(info.choices));
}

// The five at once, as the thesis writes them.
void CoreFlags::add_schedule(const std::string& som) {
  using Five = std::tuple<double, double, double, double, int64_t>;
  const auto keep = [this, som](const Five& five) {
    std::tie(given_[som + "_first_rate"], given_[som + "_last_rate"], given_[som + "_first_radius"],
             given_[som + "_last_radius"], given_[som + "_rounds"]) = five;
  };
  CLI::Option* const five =
      command_.add_option_function<Five>("--" + som, keep, "Those five, with commas between.");
  five->delimiter(',')->type_name("A0,A1,S0,S1,N")->group(kExpertGroup);
  for (const char* part : {"_first_rate", "_last_rate", "_first_radius", "_last_radius", "_rounds"})
    five->excludes(flag_of(som + part));
}

cellular::OptionValues CoreFlags::values(cellular::NamedOptions::Changes defaults,
                                         bool has_density_map) const {
  return values_over(cellular::NamedOptions(capability_), std::move(defaults), has_density_map);
}

cellular::OptionValues CoreFlags::values_with(const std::optional<cellular::StereoRig>& rig) const {
  cellular::NamedOptions options(capability_);
  if (rig) options.set_calibration(*rig);
  return values_over(options, {}, false);
}

cellular::OptionValues CoreFlags::values_over(cellular::NamedOptions options,
                                              cellular::NamedOptions::Changes defaults,
                                              bool has_density_map) const {
  for (const auto& [name, value] : given_) defaults[name] = value;
  options.set(defaults);
  for (const auto& [name, value] : given_) {
    if (options.applies(name, has_density_map)) continue;
    // A schedule's one flag must give all five, even to skip its map or to set only the rounds.
    if (command_.count(flag_of(name)) == 0) {
      const std::string rounds = name.substr(0, name.find('_')) + "_rounds";
      if (options.get(rounds) == OptionValue(0)) options.restore({{name, value}});
      continue;
    }
    throw cellular::InvalidArgument(flag_of(value == OptionValue(false) ? "no_" + name : name) +
                                    " has no effect; it applies only if " +
                                    options.info(name).condition);
  }
  options.require_effective_in_call(has_density_map);
  cellular::OptionValues values = options.values();
  codec_threads = std::min(values.execution.threads, 16);
  values.execution.log = [this](cellular::LogLevel level, const std::string& message) {
    if (level == cellular::LogLevel::warning || is_verbose_)
      std::cerr << "cellmat: " << message << '\n';
  };
  return values;
}

void refuse_flags(const CLI::App& command, const std::vector<std::string>& flags,
                  const std::string& reason) {
  for (const std::string& flag : flags) {
    if (command.count(flag) > 0)
      throw cellular::InvalidArgument(std::string(flag).append(" has no effect ").append(reason));
  }
}

void require_fit(const CLI::App& command, bool has_several_frames,
                 const std::vector<std::string>& for_one) {
  if (has_several_frames)
    return refuse_flags(command, for_one, "on several frames; it is for one image");
  if (command.get_option_no_throw("--temporal") != nullptr)
    refuse_flags(command, {"--temporal"}, "on one image; it needs several frames");
}

void add_geometry(CLI::App& command, cellular::StereoGeometry& geometry,
                  const std::string& heading) {
  command.option_defaults()->group(heading);
  command.add_option("--focal,--focal-length", geometry.focal, "The focal length, in pixels")
      ->check(positive());
  command
      .add_option("--baseline", geometry.baseline,
                  "The distance between the cameras, in metres for a depth map")
      ->check(positive());
  command.add_option("--cx", geometry.cx,
                     "The column of the left view's principal point; by default, the middle");
  command.add_option("--cy", geometry.cy, "The row of that point; by default, the middle");
  command.add_option("--doffs", geometry.offset, "The right view's cx less the left's")
      ->capture_default_str();
}

void add_rate(CLI::App& command, double& rate) {
  command
      .add_option("--fps", rate,
                  "The frame rate of images, or of a stream with no times; by default 25")
      ->check(positive());
}

void add_json(CLI::App& command, bool& json) {
  command.add_flag("--json", json, "Print the results as JSON");
}

bool is_built_in_name(const std::string& file_or_name) {
  const std::vector<std::string>& names = cellular::StackFilter::built_in_names();
  if (std::find(names.begin(), names.end(), file_or_name) != names.end()) return true;
  // A bare word that is no file is a misspelt name, and the error should list the right ones.
  return file_or_name.find_first_of("./") == std::string::npos &&
         !std::filesystem::exists(file_or_name);
}

cellular::StackFilter find_filter(const std::string& file_or_name) {
  return is_built_in_name(file_or_name) ? cellular::StackFilter::built_in(file_or_name)
                                        : cellular::StackFilter::load(file_or_name);
}

CLI::Validator positive() {
  return {[](const std::string& word) {
            double value = 0;
            const bool is_good =
                CLI::detail::lexical_cast(word, value) && std::isfinite(value) && value > 0;
            return is_good ? std::string() : "'" + word + "' is not a positive number";
          },
          ""};
}

}  // namespace cellmat
