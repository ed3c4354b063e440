#include <iostream>
#include <memory>

#include "commands/training_request.h"
#include "files/outputs.h"

namespace cellmat {
namespace {

void observe(TrainingRequest& request) {
  const auto progress = [](const std::string& step) { std::cerr << step << '\n'; };
  const cellular::StackObservations observations =
      request.loaded_trainer(Content::observations, progress).observe();
  save_whole(request.output, [&] { observations.save(request.output); });
}

}  // namespace

void add_observe(CLI::App& program) {
  CLI::App& command = *program.add_subcommand(
      "observe", "Reduce a shard of the training images to a file that train can add to others");
  const auto request = std::make_shared<TrainingRequest>(command, "The observation file to write");
  command.callback([request] { observe(*request); });
}

}  // namespace cellmat
