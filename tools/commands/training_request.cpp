#include "commands/training_request.h"

#include <filesystem>
#include <utility>

#include "cellular/error.h"
#include "cellular/files.h"
#include "commands/options.h"
#include "files/outputs.h"

namespace cellmat {
namespace {

using cellular::InvalidArgument, cellular::StackObservations, cellular::StackWindow;

constexpr size_t kMaxMaskBytes = 1 << 20;

// A name or a drawing, or else a file with a drawing.
StackWindow find_window(const std::string& name_or_file) {
  try {
    return StackWindow::named(name_or_file);
  } catch (const InvalidArgument&) {
    const std::filesystem::path path = name_or_file;
    std::error_code unknown;
    if (path.extension() != ".txt" && !std::filesystem::exists(path, unknown)) throw;
  }
  try {
    return StackWindow::drawn(cellular::read_file(name_or_file, kMaxMaskBytes));
  } catch (const InvalidArgument& error) {
    throw InvalidArgument("cannot use '" + name_or_file + "': " + error.what());
  }
}

StackObservations load_observations(const std::string& path) try {
  return StackObservations::load(path);
} catch (const cellular::FileError& error) {
  const std::string cause = error.what();
  if (!cause.ends_with("is not a stack observation file") && !std::filesystem::is_directory(path))
    throw;
  throw cellular::FileError(cause +
                            " (images and videos need --noise MODEL, or --pair CLEAN NOISY)");
}

}  // namespace

TrainingRequest::TrainingRequest(CLI::App& command, const std::string& output_help)
    : command_(command) {
  using cellular::StackLoss;
  CLI::Option* const inputs = command.add_option(
      "INPUT", inputs_, "With --noise: clean images, folders or videos. Else: observation files");
  command.add_option("--pair", material_.pairs, "Two images, folders or videos; may be repeated")
      ->type_name("CLEAN NOISY")
      ->allow_extra_args(false);
  command
      .add_option("--noise", material_.noises,
                  "impulse:P, salt-pepper:P or gaussian:SIGMA; may be repeated")
      ->allow_extra_args(false)
      ->needs(inputs);
  command.add_option("--seed", material_.seed, "Of the noise")->capture_default_str();
  command.add_option("--frames", material_.frames, "Of each video, at most; 0 for all")
      ->check(CLI::Range(0, INT32_MAX).description(""))
      ->capture_default_str();
  command.add_option("-o,--output", output, output_help)->required();
  command
      .add_option(
          "--window", window_,
          "WxH, diamond13 or round21; across frames, WxHxFRAMES, ball7 or ball19; a drawing "
          "such as .x./xxx/.x., or a file with one")
      ->capture_default_str();
  add_choice(command, "--loss", options.loss, {StackLoss::mae, StackLoss::mse},
             "The error to minimise");
  command
      .add_option("--gate", gate_,
                  "Which pixels to leave alone: auto, none, extremes or a number of levels")
      ->capture_default_str();
  command.add_option("--after", after_, "A filter to add stages to: a file, or a built-in one");
  add_depth(command, material_.format);
  add_execution(command, execution_);
}

// What the command line leaves unsaid is taken from the first observations.
cellular::StackTrainer TrainingRequest::empty_trainer(const StackObservations* first) {
  const auto inherits = [&](const char* flag) { return first && command_.count(flag) == 0; };
  if (inherits("--loss")) options.loss = first->loss();
  if (inherits("--after")) options.after = first->after();
  if (command_.count("--after") > 0) options.after = find_filter(after_);
  if (gate_ != "auto") options.gate = cellular::StackGate::named(gate_);
  for (const std::string& noise : material_.noises) options.notes.emplace_back("noise", noise);
  if (!material_.noises.empty()) options.notes.emplace_back("seed", std::to_string(material_.seed));
  return cellular::StackTrainer(inherits("--window") ? first->window() : find_window(window_),
                                options, execution_);
}

cellular::StackTrainer TrainingRequest::loaded_trainer(
    Content result, std::function<void(const std::string&)> progress) {
  if (material_.pairs.empty() && inputs_.empty()) {
    throw CLI::RequiredError(
        "--pair CLEAN NOISY, --noise MODEL with clean images, or an "
        "observation file");
  }
  options.progress = std::move(progress);
  if (!material_.noises.empty()) material_.clean = std::exchange(inputs_, {});
  Outputs outputs({window_});
  outputs.protect(material_.clean);
  for (const auto& [clean, noisy] : material_.pairs) outputs.protect({clean, noisy});
  // A sum may replace one of its parts, unless it drops some of that one's gates.
  if (gate_ != "auto") outputs.protect(inputs_);
  outputs.add(output, {result});

  std::optional<cellular::StackTrainer> trainer;
  for (const std::string& path : inputs_) {
    const StackObservations observations = load_observations(path);
    if (!trainer) trainer = empty_trainer(&observations);
    try {
      if (!trainer->add(observations))
        warn("'" + path + "' repeats observations that come before it; they count once");
    } catch (const InvalidArgument& error) {
      throw InvalidArgument("cannot use '" + path + "': " + error.what());
    }
  }
  if (!trainer) trainer = empty_trainer(nullptr);
  const std::vector<cellular::StackSample>& samples = trainer->window().samples;
  if (!add_material(*trainer, material_) && inputs_.empty() && result == Content::filter &&
      std::ranges::count(samples, cellular::StackSample{}) > 0) {
    throw InvalidArgument(
        "the target lies inside the window: every noisy image equals its clean one, so there is "
        "nothing to learn");
  }
  return std::move(*trainer);
}

}  // namespace cellmat
