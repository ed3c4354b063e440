#include "commands/stereo_request.h"

#include "cellular/error.h"
#include "commands/options.h"

namespace cellmat {
namespace {

void add_energy(CLI::App& command, cellular::PublishedEnergy& energy) {
  using cellular::DataCost, cellular::Prior;
  command.option_defaults()->group(kEnergyGroup);
  add_choice(command, "--data-cost", energy.data,
             {DataCost::absolute, DataCost::euclidean, DataCost::squared, DataCost::gradient},
             "Of a pixel's match");
  command
      .add_option("--gradient-percent", energy.gradient_percent,
                  "The gradients' share of the gradient cost")
      ->capture_default_str();
  add_choice(command, "--prior", energy.prior, {Prior::linear, Prior::constant, Prior::truncated},
             "Of the difference between neighbours");
  command.add_option("--prior-weight", energy.weight, "Lambda")->capture_default_str();
  command.add_option("--prior-cap", energy.cap, "Where the truncated prior ends")
      ->capture_default_str();
}

}  // namespace

StereoRequest::StereoRequest(CLI::App& command) : command_(command), search_(command) {
  using cellular::StereoModel;
  command
      .add_option("LEFT", left,
                  "The left view of a rectified pair: an image, a video, a folder, or files such "
                  "as %04d.png")
      ->required();
  CLI::Option* const right_option = command.add_option("RIGHT", right, "The right view");
  command.add_option("--packing", packing, "How LEFT holds both views, if there is no RIGHT")
      ->check(CLI::IsMember({"side-by-side", "top-bottom"}))
      ->excludes(right_option);
  command
      .add_option("-o,--output", output,
                  "The left view's disparity: .png, .pfm, .mkv, or a point cloud in .ply")
      ->required();
  command.add_option("--min-disparity", options_.min_disparity, "May be negative")
      ->capture_default_str();
  command
      .add_option("--num-disparities", options_.num_disparities,
                  "Up to " + std::to_string(cellular::kMaxDisparities) +
                      "; 0 finds the range from the pair")
      ->capture_default_str();
  add_preset(command, preset_);
  add_choice(command, "--model", model_, {StereoModel::robust, StereoModel::published},
             "published gives whole labels for the thesis's energy");
  command.add_option("--window", options_.window, "The side of the census window")
      ->capture_default_str();
  command
      .add_option("--cross-check-tolerance", options_.cross_check_tolerance,
                  "In pixels; negative skips the check")
      ->capture_default_str();
  command.add_flag("--fill-occlusions,!--no-fill-occlusions", options_.fill_occlusions,
                   "Whether pixels that fail the check get a value; by default they do");
  command.add_flag("--temporal", options_.temporal,
                   "Start each frame from the last, which flickers less");
  add_rate(command, rate);
  command.add_option("--seed", options_.seed, "Of random starts and operators")
      ->capture_default_str();
  add_execution(command, execution);

  command.option_defaults()->group("Results");
  command.add_option("--disparity-offset", encoding.offset, "A PNG holds (d - offset) * scale")
      ->capture_default_str();
  command.add_option("--disparity-scale", encoding.scale, "Grey levels for a pixel of disparity")
      ->capture_default_str();
  command.add_option("--picture", picture, "An image to look at, from blue (far) to red (near)");
  command.add_option("--mask", mask, "An image that is white where the cross-check passed");
  CLI::Option* const truth_option =
      command.add_option("--truth", truth, "The true disparity, to print the scores against");
  command.add_option("--truth-scale", truth_scale, "Its levels for a pixel; 256 for 16 bits")
      ->check(positive())
      ->needs(truth_option);
  command.add_flag("--energies", options_.record_energies, "Print the energy after each round");
  add_json(command, json);

  command.option_defaults()->group("Point cloud");
  command.add_option("--cloud", cloud, "A PLY file, as well as the disparity");
  add_calibration(command, calibration);
  add_energy(command, options_.energy);
}

cellular::StereoOptions StereoRequest::options() const {
  cellular::StereoOptions options = options_;
  options.effort = cellular::StereoEffort::of(preset_, model_);
  options.effort.search = search_.applied_to(options.effort.search);
  const std::string flag = first_given(command_, kEnergyGroup);
  if (!flag.empty() && options.effort.model != cellular::StereoModel::published) {
    throw cellular::InvalidArgument(flag + " has no effect without --model published");
  }
  validate(options);
  return options;
}

}  // namespace cellmat
