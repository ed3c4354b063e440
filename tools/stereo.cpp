#include <memory>

#include "cellular/error.h"
#include "disparity_scores.h"
#include "energies.h"
#include "image_files.h"
#include "image_pair.h"
#include "options.h"
#include "output_file.h"
#include "stereo_request.h"
#include "views.hpp"

namespace cellmat {
namespace {

using cellular::InvalidArgument;
using cv::cellmat::imageOf, cv::cellmat::viewOf;

enum class Form { png, pfm, ply };

Form form_of(const std::string& path) {
  const std::string extension = extension_of(path);
  if (extension == ".png") return Form::png;
  if (extension == ".pfm") return Form::pfm;
  if (extension == ".ply") return Form::ply;
  throw InvalidArgument("-o is '" + path + "'; it must end in .png, .pfm or .ply");
}

// All that can be refused before the work.
void check_outputs(const StereoRequest& request, const cellular::StereoOptions& options) {
  const Form form = form_of(request.output);
  const Calibration& calibration = request.calibration;
  const bool wants_cloud = form == Form::ply || !request.cloud.empty();
  if (wants_cloud && !calibration.is_complete()) {
    throw InvalidArgument("a point cloud needs --focal and --baseline");
  }
  if (!wants_cloud && calibration.is_given()) {
    throw InvalidArgument("a calibration is for a point cloud; name one with --cloud");
  }
  try {
    if (form == Form::png) validate(request.encoding, options);
  } catch (const InvalidArgument& error) {
    throw InvalidArgument("cannot write '" + request.output + "': " + error.what() +
                          " (--disparity-offset, --disparity-scale), or write a .pfm");
  }
  require_image_format(request.picture, CV_8UC3);
  require_image_format(request.mask, CV_8UC1);
  require_outputs({request.output, request.picture, request.mask, request.cloud});
}

Json scores_of(const cv::Mat1f& disparity, float lowest, const cv::Mat1f& truth) {
  const cv::Mat1f errors = known_errors(fill_invalid(disparity, lowest), truth);
  return {{"known_pixels", errors.total()}, {"bad_0.5", bad_pixels(errors, 0.5)},
          {"bad_1", bad_pixels(errors, 1)}, {"bad_2", bad_pixels(errors, 2)},
          {"bad_4", bad_pixels(errors, 4)}, {"mean_error", cv::mean(errors)[0]}};
}

void report(const cellular::StereoReport& found, Json scores,
            const std::vector<cellular::RoundEnergy>& energies, bool as_json) {
  if (!found.warning.empty()) std::cerr << "cellmat: warning: " << found.warning << '\n';
  if (as_json) {
    scores.update({{"num_disparities", found.num_disparities},
                   {"consistent_share", found.consistent_share},
                   {"levels", {found.levels.black, found.levels.white}},
                   {"fault", name_of(found.fault)}});
    return print(with_energies(scores, energies));
  }
  print(energies);
  if (scores.empty()) return;
  std::cout << "On " << scores["known_pixels"] << " known pixels:\n";
  for (const std::string tolerance : {"0.5", "1", "2", "4"}) {
    std::cout << cv::format("bad-%-8s%7.2f %%\n", tolerance.c_str(),
                            scores["bad_" + tolerance].get<double>());
  }
  std::cout << cv::format("mean error  %7.3f px\n", scores["mean_error"].get<double>());
}

void match(const StereoRequest& request) {
  const cellular::StereoOptions options = request.options();
  check_outputs(request, options);
  cv::Mat left = read_frame(request.left);
  cv::Mat right = read_frame(request.right);
  require_same_size(request.left, left, request.right, right);
  make_plain(left, right);
  cv::Mat1f truth;
  if (!request.truth.empty()) {
    truth = read_disparity(request.truth, request.truth_scale, "--truth-scale");
    require_same_size(request.left, left, request.truth, truth);
    if (known_errors(truth, truth).empty())
      throw InvalidArgument("'" + request.truth + "' has no known disparity");
  }

  const Form form = form_of(request.output);
  const auto if_wanted = [&](bool is_wanted, int type) {
    return is_wanted ? cv::Mat(left.size(), type) : cv::Mat();
  };
  const cv::Mat1f disparity(left.size());
  const cv::Mat encoded = if_wanted(form == Form::png, CV_16UC1);
  const cv::Mat mask = if_wanted(!request.mask.empty(), CV_8UC1);
  const cv::Mat picture = if_wanted(!request.picture.empty(), CV_8UC3);
  cellular::StereoMatcher matcher(options, request.execution);
  matcher.compute(imageOf("left", left), imageOf("right", right),
                  {.disparity = viewOf<float>(disparity),
                   .encoded = viewOf<uint16_t>(encoded),
                   .encoding = request.encoding,
                   .consistent = viewOf<uint8_t>(mask),
                   .picture = {cellular::PixelFormat::bgr, viewOf<uint8_t>(picture)}});

  const auto lowest = static_cast<float>(options.min_disparity);
  const auto cloud = [&] {
    return encode_cloud(disparity, lowest, colours_of(left, matcher.report().levels),
                        request.calibration);
  };
  Files files;
  if (form == Form::png) files.emplace_back(request.output, encode_image(request.output, encoded));
  if (form == Form::pfm)
    files.emplace_back(request.output, encode_pfm(request.output, disparity, lowest));
  if (form == Form::ply) files.emplace_back(request.output, cloud());
  if (!request.cloud.empty()) files.emplace_back(request.cloud, cloud());
  if (!picture.empty()) files.emplace_back(request.picture, encode_image(request.picture, picture));
  if (!mask.empty()) files.emplace_back(request.mask, encode_image(request.mask, mask));
  write_all(files);

  report(matcher.report(), truth.empty() ? Json::object() : scores_of(disparity, lowest, truth),
         options.record_energies ? matcher.energies() : std::vector<cellular::RoundEnergy>(),
         request.json);
}

}  // namespace

void add_stereo(CLI::App& program) {
  CLI::App& command = *program.add_subcommand("stereo", "Find the disparity of a rectified pair");
  const auto request = std::make_shared<StereoRequest>(command);
  command.callback([request] { match(*request); });
}

}  // namespace cellmat
