#include <unistd.h>

#include <filesystem>
#include <iostream>
#include <memory>

#include "cellular/error.h"
#include "cellular/stack_training.h"
#include "image_files.h"
#include "options.h"

namespace cellmat {
namespace {

namespace fs = std::filesystem;
using cellular::InvalidArgument, cellular::StackTrainer;

constexpr const char* kAutomaticGate = "auto";

struct TrainRequest {
  std::vector<std::pair<std::string, std::string>> pairs;
  std::vector<std::string> clean;
  std::vector<std::string> noises;
  uint32_t seed = 0;
  std::string output;
  std::string window = cellular::kDefaultStackWindow;
  std::string gate = kAutomaticGate;
  cellular::StackTrainingOptions options;
  cellular::SampleFormat format;
  cellular::Execution execution;
};

void add_pair(StackTrainer& trainer, const cv::Mat& clean, const cv::Mat& noisy,
              const cellular::SampleFormat& format, const std::string& path) try {
  with_views([&](auto... views) { trainer.add(views..., format); }, clean, noisy);
} catch (const InvalidArgument& error) {
  throw InvalidArgument("cannot train on '" + path + "': " + error.what());
}

void add_files(StackTrainer& trainer, const std::string& clean_path, const std::string& noisy_path,
               const cellular::SampleFormat& format) {
  const cv::Mat clean = read_image(clean_path);
  const cv::Mat noisy = read_image(noisy_path);
  if (clean.type() != noisy.type()) {
    throw InvalidArgument("'" + clean_path + "' and '" + noisy_path +
                          "' differ in their depth or their number of channels");
  }
  format_for(clean, clean_path, format);
  add_pair(trainer, clean, noisy, format_for(noisy, noisy_path, format), noisy_path);
}

// Two files, or two folders whose images have the same names.
void add_files_or_folders(StackTrainer& trainer, const std::string& clean, const std::string& noisy,
                          const cellular::SampleFormat& format) {
  if (!fs::is_directory(clean) || !fs::is_directory(noisy)) {
    return add_files(trainer, clean, noisy, format);
  }
  for (const std::string& image : list_images(noisy)) {
    if (!fs::exists(clean / fs::path(image).filename())) {
      throw InvalidArgument(
          cv::format("'%s' has no namesake in '%s'", image.c_str(), clean.c_str()));
    }
  }
  for (const std::string& image : list_images(clean)) {
    add_files(trainer, image, noisy / fs::path(image).filename(), format);
  }
}

void add_noisy_copies(StackTrainer& trainer, const TrainRequest& request) {
  std::vector<cellular::NoiseModel> noises(request.noises.size());
  std::transform(request.noises.begin(), request.noises.end(), noises.begin(),
                 cellular::NoiseModel::named);
  uint64_t copy_seed = uint64_t{request.seed} << 32;
  for (const std::string& place : request.clean) {
    for (const std::string& path : list_images(place)) {
      const cv::Mat clean = read_image(path);
      const cellular::SampleFormat format = format_for(clean, path, request.format);
      for (const cellular::NoiseModel& noise : noises) {
        const cv::Mat noisy = clean.clone();
        with_views([&](auto view) { add_noise(noise, copy_seed++, view, format); }, noisy);
        add_pair(trainer, clean, noisy, format, path);
      }
    }
  }
}

// Training can take minutes, so a mistyped output should not wait for the end.
void require_writable(const std::string& path) {
  const fs::path place = fs::exists(path) ? fs::path(path) : fs::absolute(path).parent_path() / "";
  const bool is_folder = fs::is_directory(path);
  if (!is_folder && access(place.c_str(), W_OK) == 0) return;
  throw cellular::FileError("cannot write '" + path +
                            "': " + std::generic_category().message(is_folder ? EISDIR : errno));
}

void print(const cellular::HeldOutScores& scores) {
  if (scores.pixels == 0) {
    std::cout << "The images are too small to hold any rows out, so there are no scores.\n";
    return;
  }
  std::cout << "On " << scores.pixels << " held-out pixels:\n"
            << cv::format("%-12s%8s%11s\n", "", "MAE", "PSNR");
  const auto row = [](const char* name, cellular::DenoisingScore score) {
    std::cout << cv::format("%-12s%8.3f%8.2f dB\n", name, score.mae, score.psnr);
  };
  row("noisy", scores.noisy);
  row("median3x3", scores.median3x3);
  row("median5x5", scores.median5x5);
  row("trained", scores.trained);
}

void train(const TrainRequest& request) {
  if (request.pairs.empty() && request.clean.empty()) {
    throw CLI::RequiredError("--pair CLEAN NOISY, or --noise MODEL with clean images,");
  }
  const char* pass = "trial";
  cellular::StackTrainingOptions options = request.options;
  if (request.gate != kAutomaticGate) options.gate = cellular::StackGate::named(request.gate);
  for (const std::string& noise : request.noises) options.notes.emplace_back("noise", noise);
  if (!request.noises.empty()) options.notes.emplace_back("seed", std::to_string(request.seed));
  options.progress = [&](const std::string& step) { std::cerr << pass << ", " << step << '\n'; };
  StackTrainer trainer(cellular::StackWindow::named(request.window), options, request.execution);
  require_writable(request.output);

  add_noisy_copies(trainer, request);
  for (const auto& [clean, noisy] : request.pairs) {
    add_files_or_folders(trainer, clean, noisy, request.format);
  }
  const cellular::HeldOutScores scores = trainer.evaluate();
  pass = "final";
  trainer.train().save(request.output);
  print(scores);
}

}  // namespace

void add_train(CLI::App& program) {
  using cellular::StackLoss, cellular::StackSymmetry;
  const auto request = std::make_shared<TrainRequest>();
  CLI::App& command = *program.add_subcommand("train", "Find the best stack filter for some noise");
  command.add_option("--pair", request->pairs, "Two images, or two folders; may be repeated")
      ->type_name("CLEAN NOISY")
      ->allow_extra_args(false);
  CLI::Option* const noise =
      command
          .add_option("--noise", request->noises,
                      "impulse:P, salt-pepper:P or gaussian:SIGMA; may be repeated")
          ->allow_extra_args(false);
  noise->needs(command.add_option("CLEAN", request->clean, "Images or folders to add the noise to")
                   ->needs(noise));
  command.add_option("--seed", request->seed, "Of the noise")->capture_default_str();
  command.add_option("-o,--output", request->output, "The filter file to write")->required();
  command.add_option("--window", request->window, "diamond13, round21, or WxH such as 5x5")
      ->capture_default_str();
  add_choice(command, "--loss", request->options.loss, {StackLoss::mae, StackLoss::mse},
             "The error to minimise");
  command
      .add_option("--gate", request->gate,
                  "Which pixels to leave alone: auto, none, extremes or a number of levels")
      ->capture_default_str();
  add_choice(command, "--symmetry", request->options.symmetry,
             {StackSymmetry::automatic, StackSymmetry::none, StackSymmetry::geometric,
              StackSymmetry::full},
             "What the noise is indifferent to");
  command.add_option("--solver", "Max-flow, which proves its result optimal")
      ->check(CLI::IsMember({"exact"}))
      ->default_str("exact");
  command.add_option("--stages", request->options.stages, "Filters in a row")
      ->capture_default_str();
  add_depth(command, request->format);
  add_threads(command, request->execution);
  command.callback([request] { train(*request); });
}

}  // namespace cellmat
