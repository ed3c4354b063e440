#include "commands/options.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>

#include "files/ffmpeg.h"

namespace cellmat {

void add_preset(CLI::App& command, cellular::Preset& preset) {
  using cellular::Preset;
  add_choice(command, "--preset", preset,
             {Preset::fast, Preset::balanced, Preset::quality, Preset::reference},
             "Trades time for accuracy; reference is the published method");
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

void add_execution(CLI::App& command, cellular::Execution& execution) {
  using cellular::Backend;
  add_choice(command, "--backend", execution.backend,
             {Backend::automatic, Backend::cpu, Backend::cuda}, "Where to run");
  command.add_option("--threads", execution.threads, "CPU threads at most; 0 is one for each core")
      ->each([](const std::string& count) {
        codec_threads = std::clamp(std::atoi(count.c_str()), 0, 16);
      })
      ->capture_default_str();
  command.add_option("--cuda-device-id", execution.cuda_device, "Which GPU; see 'cellmat devices'")
      ->capture_default_str();
  const CLI::Option* const verbose =
      command.add_flag("--verbose")
          ->description("Say why the CPU is used, even with no NVIDIA driver");
  execution.log = [verbose](cellular::LogLevel level, const std::string& message) {
    if (level == cellular::LogLevel::warning || *verbose)
      std::cerr << "cellmat: " << message << '\n';
  };
}

void add_depth(CLI::App& command, cellular::SampleFormat& format) {
  command
      .add_option("--depth", format.depth,
                  "The bits that 16-bit images really use; 0 finds the levels in use")
      ->capture_default_str();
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

std::string first_given(const CLI::App& command, const std::string& group) {
  const auto given = command.get_options([&](const CLI::Option* option) {
    return option->get_group() == group && option->count() > 0;
  });
  return given.empty() ? "" : given[0]->get_name();
}

}  // namespace cellmat
