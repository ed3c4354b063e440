#include "commands/flow_request.h"

#include "cellular/error.h"
#include "commands/options.h"

namespace cellmat {

FlowRequest::FlowRequest(CLI::App& command) : command_(command), search_(command) {
  using cellular::FlowDirection, cellular::FlowStyle;
  command.footer("The search and the published energy are for --preset reference.");
  command
      .add_option("FIRST", first,
                  "The earlier frame; or by itself a video, a folder, or files such as %04d.png")
      ->required();
  command.add_option("SECOND", second, "The later frame");
  command
      .add_option("-o,--output", output,
                  "The flow: Middlebury's .flo, or KITTI's .png, also as .mkv")
      ->required();
  add_preset(command, preset_);
  add_choice(command, "--direction", direction, {FlowDirection::forward, FlowDirection::backward},
             "backward runs from SECOND to FIRST, on SECOND's grid");
  command.add_option("--initial", initial, "A flow to start from, in the same direction")
      ->excludes("--start");
  command.add_flag("--temporal", options_.temporal, "Start each frame from the last flow");
  add_rate(command, rate);
  command.add_option("--seed", options_.seed, "Of random starts and operators")
      ->capture_default_str();
  add_execution(command, execution);

  command.option_defaults()->group("Results");
  CLI::Option* const picture_option =
      command.add_option("--picture", picture, "An image to look at");
  add_choice(command, "--style", style, {FlowStyle::color, FlowStyle::arrows},
             "The Middlebury colour wheel, or arrows on the frame")
      ->needs(picture_option);
  command
      .add_option("--picture-range", picture_range,
                  "The motion, in pixels, of a full colour or arrow; by default, the longest, or "
                  "on video a hundredth of the width plus the height")
      ->check(positive())
      ->needs(picture_option);
  command.add_option("--mask", mask, "An image that is white where the cross-check passed");
  command.add_option("--truth", truth, "The true flow, to print the scores against");
  add_json(command, json);

  command.option_defaults()->group(kEnergyGroup);
  cellular::PublishedFlowEnergy& energy = options_.energy;
  command.add_option("--max-motion", energy.max_motion, "In pixels, along each axis")
      ->capture_default_str();
  command.add_option("--window", energy.window, "The side of the matching window")
      ->capture_default_str();
  command
      .add_option("--gradient-percent", energy.gradient_percent, "The gradients' share of the cost")
      ->capture_default_str();
  command.add_option("--prior-weight,--lambda", energy.lambda, "The weight of the prior")
      ->capture_default_str();
  command.add_flag("--energies", options_.record_energies, "Print the energy after each round");
}

cellular::FlowOptions FlowRequest::options() const {
  for (const char* group : {SearchOptions::kGroup, kEnergyGroup}) {
    const std::string flag = first_given(command_, group);
    if (!flag.empty() && preset_ != cellular::Preset::reference)
      throw cellular::InvalidArgument(flag + " has no effect without --preset reference");
  }
  cellular::FlowOptions options = options_;
  options.effort = cellular::FlowEffort::of(preset_);
  options.effort.search = search_.applied_to(options.effort.search);
  validate(options);
  return options;
}

}  // namespace cellmat
