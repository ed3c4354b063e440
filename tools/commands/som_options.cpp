#include "commands/som_options.h"

#include "commands/options.h"

namespace cellmat {

SomOptions::SomOptions(CLI::App& command) {
  using cellular::Topology;
  command.option_defaults()->group("Method");
  add_preset(command, preset_);
  add_choice(command, "--topology", matrix_.topology,
             {Topology::quad, Topology::rhombus, Topology::hexagonal}, "Of the cellular matrix");
  command
      .add_option("--search-range", matrix_.search_range,
                  "The rings of cells that a spiral search may add; 0 is no limit")
      ->capture_default_str();
  command.add_option("--seed", seed_, "Of the random draws")->capture_default_str();
  add_execution(command, execution);

  command.option_defaults()->group("Effort (the preset has the defaults)");
  const auto add_schedule = [&](const char* flag, std::optional<Five>& five, const char* help) {
    command
        .add_option_function<Five>(
            flag, [&five](const Five& given) { five = given; }, help)
        ->delimiter(',')
        ->type_name("A0,A1,S0,S1,N");
  };
  add_schedule("--online", online_,
               "The on-line SOM's first and last rate, first and last radius, and rounds");
  add_schedule("--batch", batch_, "The same for the batch SOM");
}

cellular::SomSchedule SomOptions::schedule_of(const Five& five) {
  const auto [first_rate, last_rate, first_radius, last_radius, rounds] = five;
  return {first_rate, last_rate, first_radius, last_radius, rounds};
}

}  // namespace cellmat
