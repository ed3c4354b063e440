#include <memory>

#include "cellular/error.h"
#include "energies.h"
#include "flow_files.h"
#include "flow_request.h"
#include "flow_scores.h"
#include "image_files.h"
#include "image_pair.h"
#include "output_file.h"
#include "views.hpp"

namespace cellmat {
namespace {

using cellular::FlowVector;
using cv::cellmat::imageOf, cv::cellmat::viewOf;

// All that can be refused before the work.
void check_outputs(const FlowRequest& request) {
  require_flow_name(request.output);
  require_image_format(request.picture, CV_8UC3);
  require_image_format(request.mask, CV_8UC1);
  require_outputs({request.output, request.picture, request.mask});
}

// In the order in which the flow runs.
std::array<cv::Mat, 2> read_frames(const FlowRequest& request) {
  cv::Mat first = read_frame(request.first);
  cv::Mat second = read_frame(request.second);
  require_same_size(request.first, first, request.second, second);
  make_plain(first, second);
  if (first.type() != second.type()) {
    const auto kind = [](const std::string& path, const cv::Mat& frame) {
      return cv::format("'%s' is %zu-bit %s", path.c_str(), 8 * frame.elemSize1(),
                        frame.channels() == 1 ? "grey" : "colour");
    };
    throw cellular::InvalidArgument(kind(request.first, first) + " but " +
                                    kind(request.second, second) +
                                    "; they must have the same type");
  }
  if (request.direction == cellular::FlowDirection::backward) std::swap(first, second);
  return {first, second};
}

// Empty for an empty path.
cv::Mat2f read_flow_for(const FlowRequest& request, const cv::Mat& frame, const std::string& path) {
  if (path.empty()) return {};
  cv::Mat2f flow = read_flow(path);
  require_same_size(request.first, frame, path, flow);
  return flow;
}

Json json_of(const FlowScores& scores) {
  if (scores.known == 0) return Json::object();
  return {{"known_pixels", scores.known},
          {"endpoint_error", scores.endpoint_error},
          {"angular_error", scores.angular_error},
          {"bad_1", scores.bad_1},
          {"bad_3", scores.bad_3},
          {"outliers", scores.outliers}};
}

void report(const FlowScores& scores, cellular::Levels levels,
            const std::vector<cellular::RoundEnergy>& energies, bool as_json) {
  Json all = json_of(scores);
  all["levels"] = {levels.black, levels.white};
  if (as_json) return print(with_energies(all, energies));
  print(energies);
  if (scores.known == 0) return;
  std::cout << "On " << scores.known << " known pixels:\n"
            << cv::format("endpoint error %8.3f px\n", scores.endpoint_error)
            << cv::format("angular error  %8.2f degrees\n", scores.angular_error)
            << cv::format("bad-1          %8.2f %%\n", scores.bad_1)
            << cv::format("bad-3          %8.2f %%\n", scores.bad_3)
            << cv::format("outliers       %8.2f %%\n", scores.outliers);
}

void estimate(const FlowRequest& request) {
  const cellular::FlowOptions options = request.options();
  check_outputs(request);
  const auto [from, to] = read_frames(request);
  const cv::Mat2f initial = read_flow_for(request, from, request.initial);
  const cv::Mat2f truth = read_flow_for(request, from, request.truth);
  if (!truth.empty() && score_flow(truth, truth).known == 0)
    throw cellular::InvalidArgument("'" + request.truth + "' has no known flow");

  const cv::Mat2f flow(from.size());
  const cv::Mat1b mask(request.mask.empty() ? cv::Size() : from.size());
  const cv::Mat3b picture(request.picture.empty() ? cv::Size() : from.size());
  cellular::FlowEstimator estimator(options, request.execution);
  estimator.compute(imageOf("FIRST", from), imageOf("SECOND", to),
                    {.flow = viewOf<FlowVector>(flow),
                     .consistent = viewOf<uint8_t>(mask),
                     .picture = {cellular::PixelFormat::bgr, viewOf<uint8_t>(picture)},
                     .picture_range = request.picture_range,
                     .style = request.style},
                    viewOf<const FlowVector>(initial));

  Files files;
  files.emplace_back(request.output, encode_flow(request.output, flow));
  if (!picture.empty()) files.emplace_back(request.picture, encode_image(request.picture, picture));
  if (!mask.empty()) files.emplace_back(request.mask, encode_image(request.mask, mask));
  write_all(files);

  report(score_flow(flow, truth), estimator.levels(),
         options.record_energies ? estimator.energies() : std::vector<cellular::RoundEnergy>(),
         request.json);
}

}  // namespace

void add_flow(CLI::App& program) {
  CLI::App& command = *program.add_subcommand("flow", "Find the optical flow between two frames");
  const auto request = std::make_shared<FlowRequest>(command);
  command.callback([request] { estimate(*request); });
}

}  // namespace cellmat
