// What `train` and `observe` have in common.
#pragma once

#include <functional>

#include "commands/commands.h"
#include "commands/material.h"
#include "files/outputs.h"

namespace cellmat {

class TrainingRequest {
 public:
  /// Adds the options that say what to observe. This object must outlive the parsing.
  TrainingRequest(CLI::App& command, const std::string& output_help);

  /// Checks that the output can be written, and loads all the inputs.
  cellular::StackTrainer loaded_trainer(Content result,
                                        std::function<void(const std::string&)> progress);

  std::string output;
  cellular::StackTrainingOptions options;

 private:
  cellular::StackTrainer empty_trainer(const cellular::StackObservations* first);

  CLI::App& command_;
  std::vector<std::string> inputs_;
  Material material_;
  std::string window_ = cellular::kDefaultStackWindow;
  std::string gate_ = "auto";
  std::string after_;
  cellular::Execution execution_;
};

}  // namespace cellmat
