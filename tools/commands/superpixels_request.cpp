#include "commands/superpixels_request.h"

#include <opencv2/core.hpp>

#include "cellular/error.h"
#include "commands/options.h"

namespace cellmat {

SuperpixelsRequest::SuperpixelsRequest(CLI::App& command) {
  using cellular::SuperpixelStyle;
  command.add_option("IN", input, "An image, a video, a folder, or files such as %04d.png")
      ->required();
  command
      .add_option("-o,--output", output,
                  "The labels, as 16-bit grey. For several frames: a .mkv, a folder, or files such "
                  "as %04d.png")
      ->required();
  command
      .add_option("--num-superpixels", given_.num_superpixels,
                  cv::format("Up to %d", cellular::kMaxSuperpixels))
      ->capture_default_str();
  command
      .add_option("--compactness", given_.compactness,
                  cv::format("From %g, for tight boundaries, to %g, for regular cells",
                             cellular::kMinCompactness, cellular::kMaxCompactness))
      ->capture_default_str();
  CLI::Option* const adaptivity =
      command
          .add_option("--adaptivity", given_.adaptivity,
                      cv::format("From %g to %g: how strongly they crowd where there is detail",
                                 cellular::kMinAdaptivity, cellular::kMaxAdaptivity))
          ->capture_default_str();
  command
      .add_option("--density", density,
                  "A map of any size, or one for each frame; they crowd where it is high")
      ->excludes(adaptivity);
  command.add_flag("--temporal", given_.temporal, "Keep the labels from frame to frame");
  add_rate(command, rate);

  command.option_defaults()->group("Results");
  CLI::Option* const picture_option =
      command.add_option("--picture", picture, "An image to look at");
  add_choice(command, "--style", style,
             {SuperpixelStyle::contours, SuperpixelStyle::mean_color, SuperpixelStyle::mesh},
             "Of the picture")
      ->needs(picture_option);
  command.add_option("--mask", mask, "An image that is white on the contours");
  command.add_option("--regions", regions,
                     "A JSON file of each one's centre, area, mean colour and neighbours");
  command.add_option("--truth", truths,
                     "True segmentations of an image, to print the scores against");
  add_json(command, json);

  som_.emplace(command);
  command.add_option("--seed-spacing", seed_spacing_, "In pixels of the level that is clustered");
  command.add_option("--sweeps", sweeps_, "Over the boundaries at full size");
  command.add_option("--coarse-sweeps", coarse_sweeps_, "The same at each smaller level");
}

cellular::SuperpixelOptions SuperpixelsRequest::options() const {
  cellular::SuperpixelOptions options = som_->applied_to(given_);
  cellular::SuperpixelEffort& effort = options.effort;
  if (effort.model == cellular::SuperpixelModel::published &&
      (seed_spacing_ || sweeps_ || coarse_sweeps_)) {
    throw cellular::InvalidArgument(
        "--seed-spacing, --sweeps and --coarse-sweeps have no effect with --preset reference");
  }
  effort.seed_spacing = seed_spacing_.value_or(effort.seed_spacing);
  effort.sweeps = sweeps_.value_or(effort.sweeps);
  effort.coarse_sweeps = coarse_sweeps_.value_or(effort.coarse_sweeps);
  validate(options);
  return options;
}

}  // namespace cellmat
