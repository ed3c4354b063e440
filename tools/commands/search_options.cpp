#include "commands/search_options.h"

#include "commands/options.h"

namespace cellmat {

SearchOptions::SearchOptions(CLI::App& command) : command_(command) {
  using cellular::Frontiers, cellular::Start;
  const std::string usual_group = command.option_defaults()->get_group();
  command.option_defaults()->group(kGroup);
  command
      .add_option("--operators", moves_,
                  "With commas between, such as propagation,window-move:radius=2")
      ->delimiter(',')
      ->allow_extra_args(false);
  add_choice(command, "--frontiers", given_.frontiers,
             {Frontiers::shifting, Frontiers::synchronized}, "How cells are kept apart")
      ->default_str("");
  add_choice(command, "--start", given_.start,
             {Start::pyramid, Start::zero, Start::random, Start::winner_takes_all},
             "The first labels")
      ->default_str("");
  command.add_option("--rounds", given_.rounds, "At full size");
  command.add_option("--coarse-rounds", given_.coarse_rounds,
                     "At each smaller level of the pyramid");
  command.add_option("--patience", given_.patience,
                     "Stop after this many rounds without a gain; 0 for never");
  command.add_option("--cell-side", given_.cell_side, "In pixels, for the published operators");

  command.option_defaults()->group(usual_group);
}

cellular::LocalSearch SearchOptions::applied_to(cellular::LocalSearch preset) const {
  using Search = cellular::LocalSearch;
  const auto take = [&](const char* flag, auto field) {
    if (command_.count(flag) > 0) preset.*field = given_.*field;
  };
  take("--frontiers", &Search::frontiers);
  take("--start", &Search::start);
  take("--rounds", &Search::rounds);
  take("--coarse-rounds", &Search::coarse_rounds);
  take("--patience", &Search::patience);
  take("--cell-side", &Search::cell_side);
  if (!moves_.empty()) preset.moves.clear();
  for (const std::string& name : moves_) preset.moves.push_back(cellular::Move::named(name));
  return preset;
}

}  // namespace cellmat
