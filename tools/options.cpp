#include "options.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

namespace cellmat {

void add_threads(CLI::App& command, cellular::Execution& execution) {
  command.add_option("--threads", execution.threads, "CPU threads at most; 0 is one for each core")
      ->capture_default_str();
}

void add_depth(CLI::App& command, cellular::SampleFormat& format) {
  command.add_option("--depth", format.depth, "The bits that 16-bit images really use")
      ->capture_default_str();
}

cellular::StackFilter find_filter(const std::string& file_or_name) {
  const std::vector<std::string>& names = cellular::StackFilter::built_in_names();
  const bool is_built_in = std::find(names.begin(), names.end(), file_or_name) != names.end();
  // A bare word that is no file is a misspelt name, and the error should list the right ones.
  const bool is_bare = file_or_name.find_first_of("./") == std::string::npos;
  if (is_built_in || (is_bare && !std::filesystem::exists(file_or_name))) {
    return cellular::StackFilter::built_in(file_or_name);
  }
  return cellular::StackFilter::load(file_or_name);
}

std::string printable(std::string text) {
  const auto is_control = [](unsigned char c) { return std::iscntrl(c) != 0; };
  std::replace_if(text.begin(), text.end(), is_control, ' ');
  return text;
}

}  // namespace cellmat
