#include <iostream>
#include <map>
#include <memory>

#include "commands/options.h"
#include "commands/training_request.h"
#include "files/outputs.h"
#include "report/denoising_scores.h"

namespace cellmat {
namespace {

struct TrainRequest : TrainingRequest {
  using TrainingRequest::TrainingRequest;
  bool json = false;
};

// What the record says of each stage that this run trained.
Json proofs_of(const cellular::StackFilter& filter, int trained_stages) {
  const std::map<std::string, std::string> record(filter.record().rbegin(), filter.record().rend());
  Json proofs = Json::array();
  for (int stage = filter.stages() - trained_stages; stage < filter.stages(); ++stage) {
    const std::string prefix = "stage" + std::to_string(stage + 1) + '.';
    Json proof{{"stage", stage + 1},
               {"window", name_of(filter.window(stage))},
               {"gate", name_of(filter.gate(stage))},
               {"symmetry", record.at(prefix + "symmetry")}};
    for (const char* key : {"error", "gain", "bound", "iterations"}) {
      if (record.contains(prefix + key)) proof[key] = std::stoll(record.at(prefix + key));
    }
    proof["gap_percent"] = std::stod(record.at(prefix + "gap"));
    proofs.push_back(proof);
  }
  return proofs;
}

void print_proof(const Json& proof, double tolerance) {
  const auto word = [&](const char* key) { return proof[key].get<std::string>(); };
  const auto gap = proof["gap_percent"].get<double>();
  std::cout << "Stage " << proof["stage"] << " has window " << word("window") << ", gate "
            << word("gate") << " and symmetry " << word("symmetry") << ".\n  ";
  if (gap == 0) {
    std::cout << "It is optimal";
  } else if (std::isinf(gap)) {
    std::cout << "Its gap to the optimum is unbounded";
  } else {
    std::cout << "Its error is within " << gap << "% of the optimum";
  }
  if (proof.contains("iterations"))
    std::cout << " after " << proof["iterations"] << " iteration(s)";
  std::cout << ": it gains " << proof["gain"] << ", and no filter can gain more than "
            << proof["bound"] << ".\n";
  // The gap was rounded up to a thousandth.
  if (gap >= 100 * tolerance + 0.001) std::cout << "  More --iterations would narrow the gap.\n";
}

void train(TrainRequest& request) {
  const char* pass = "trial";
  cellular::StackTrainer trainer = request.loaded_trainer(
      Content::filter, [&](const std::string& step) { std::cerr << pass << ", " << step << '\n'; });
  const cellular::HeldOutScores held_out = trainer.evaluate();
  pass = "final";
  const cellular::StackFilter filter = trainer.train();
  save_whole(request.output, [&] { filter.save(request.output); });

  const Json proofs = proofs_of(filter, request.options.stages);
  Scores scores{{"noisy", held_out.noisy},
                {"median3x3", held_out.median3x3},
                {"median5x5", held_out.median5x5},
                {"trained", held_out.trained}};
  if (held_out.pixels == 0) scores.clear();
  if (request.json) {
    return print(Json{{"stages", proofs},
                      {"held_out_pixels", held_out.pixels},
                      {"scores", json_by_method(scores)}});
  }
  for (const Json& proof : proofs) print_proof(proof, request.options.tolerance);
  if (scores.empty()) {
    std::cout << "The images are too small to hold any rows out, so there are no scores.\n";
  } else {
    std::cout << "On " << held_out.pixels << " held-out pixels:\n";
  }
  print(scores);
}

}  // namespace

void add_train(CLI::App& program) {
  using cellular::StackSolver, cellular::StackSymmetry;
  CLI::App& command = *program.add_subcommand("train", "Find the best stack filter for some noise");
  const auto request = std::make_shared<TrainRequest>(command, "The filter file to write");
  cellular::StackTrainingOptions& options = request->options;
  add_choice(command, "--symmetry", options.symmetry,
             {StackSymmetry::automatic, StackSymmetry::none, StackSymmetry::geometric,
              StackSymmetry::full},
             "What the noise is indifferent to");
  command.add_option("--stages", options.stages, "Filters in a row")->capture_default_str();
  add_choice(command, "--solver", options.solver, {StackSolver::exact, StackSolver::iterative},
             "Max-flow, which proves its result optimal, or the published iteration");
  command
      .add_option("--tolerance", options.tolerance,
                  "Iterate until the error is within this share of the least")
      ->capture_default_str();
  command
      .add_option("--iterations", options.iterations,
                  "At most; 0 is 65536 for up to 21 samples, and else 512")
      ->capture_default_str();
  add_json(command, request->json);
  command.callback([request] { train(*request); });
}

}  // namespace cellmat
