#include "cellular/error.h"
#include "commands/options.h"
#include "files/flow_files.h"
#include "files/outputs.h"
#include "report/flow_scores.h"
#include "report/results.h"
#include "views.hpp"

namespace cellmat {
namespace {

using cellular::FlowVector, cellular::InvalidArgument;
using cv::cellmat::imageOf, cv::cellmat::viewOf;

struct FlowRequest {
  explicit FlowRequest(CLI::App& app) : command(app), flags(app, cellular::Capability::flow) {
    using cellular::FlowDirection, cellular::FlowStyle;
    app.add_option("FIRST", first,
                   "The earlier frame; or by itself a video, a folder, or files such as %04d.png")
        ->required();
    app.add_option("SECOND", second, "The later frame");
    app.add_option("-o,--output", output,
                   "The flow: Middlebury's .flo, or KITTI's .png, also as .mkv")
        ->required();
    add_choice(app, "--direction", direction, {FlowDirection::forward, FlowDirection::backward},
               "backward runs from SECOND to FIRST, on SECOND's grid");
    app.add_option("--initial", initial, "A flow to start from, in the same direction");
    add_rate(app, rate);
    app.option_defaults()->group("Results");
    CLI::Option* const picture_option = app.add_option("--picture", picture, "An image to look at");
    add_choice(app, "--style", style, {FlowStyle::color, FlowStyle::arrows},
               "The Middlebury colour wheel, or arrows on the frame")
        ->needs(picture_option);
    app.add_option("--picture-range", picture_range,
                   "The motion, in pixels, of a full colour or arrow; by default, the longest, or "
                   "on video a hundredth of the width plus the height")
        ->check(positive())
        ->needs(picture_option);
    app.add_option("--mask", mask, "An image that is white where the cross-check passed");
    app.add_option("--confidence", confidence,
                   "An image of each pixel's chance of being right, times 255");
    app.add_option("--truth", truth, "The true flow, to print the scores against");
    add_json(app, json);
  }

  const CLI::App& command;
  CoreFlags flags;
  std::string first;
  std::string second;
  double rate = 0;
  std::string output;
  std::string picture;
  std::string mask;
  std::string confidence;
  std::string truth;
  std::string initial;
  cellular::FlowDirection direction = cellular::FlowDirection::forward;
  cellular::FlowStyle style = cellular::FlowOutputs().style;
  float picture_range = cellular::FlowOutputs::kFitRange;
  bool json = false;
};

void require_same_type(const Frame& first, const Frame& second) {
  if (first.pixels.type() == second.pixels.type()) return;
  const auto kind = [](const Frame& frame) {
    return cv::format("'%s' is %zu-bit %s", frame.path.c_str(), 8 * frame.pixels.elemSize1(),
                      frame.pixels.channels() == 1 ? "grey" : "colour");
  };
  throw InvalidArgument(kind(first) + " but " + kind(second) + "; they must have the same type");
}

// Empty for an empty path.
cv::Mat2f read_flow_for(const Frame& frame, const std::string& path) {
  if (path.empty()) return {};
  cv::Mat2f flow = read_flow(path);
  require_same_size(frame, path, flow);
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

void report(const FlowScores& scores, Json all, cellular::Levels levels,
            const std::vector<cellular::RoundEnergy>& energies, bool as_json) {
  all.update(json_of(scores));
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

class Estimating {
 public:
  explicit Estimating(const FlowRequest& request) : request_(request) {
    outputs_.protect(first_.files());
    if (!request.second.empty()) {
      outputs_.protect(
          second_.emplace(input_for(request.output, request.second, request.rate)).files());
    } else if (!first_.has_several_frames()) {
      throw InvalidArgument("'" + request.first + "' has one frame, so SECOND is required");
    }
    require_fit(request.command, first_.has_several_frames(), {"--truth", "--initial"});
    if (!request.initial.empty()) refuse_flags(request.command, {"--start"}, "with --initial");

    const std::string& name = request.output;
    const bool is_flo = extension_of(name) == ".flo" || names_folder(name);
    if (!is_flo && extension_of(name) != ".png" && !has_video_extension(name)) {
      throw InvalidArgument("'" + name +
                            "' is to hold flow, so it must end in .flo or .png, or be a .mkv");
    }
    flo_ = &outputs_.add(is_flo ? name : "", {.content = Content::flow, .extension = ".flo"});
    kitti_ = &outputs_.add(is_flo ? "" : name, {.type = CV_16UC3, .is_numbers = true});
    outputs_.protect({request.initial});  // Only the flow may replace it.
    picture_ = &outputs_.add(request.picture, {.type = CV_8UC3});
    mask_ = &outputs_.add(request.mask, {.type = CV_8UC1, .is_numbers = true});
    confidence_ = &outputs_.add(request.confidence, {.type = CV_8UC1, .is_numbers = true});
  }

  void run() {
    second_ ? between_inputs() : along_input();
    outputs_.finish();
    report(scores_,
           first_.has_several_frames() ? Json{{"frames", frames_}, {"cuts", cuts_}}
                                       : Json{{"cut", !cuts_.empty()}},
           estimator_.levels(),
           options_.record_energies ? estimator_.energies() : std::vector<cellular::RoundEnergy>(),
           request_.json);
  }

 private:
  bool is_backward() const { return request_.direction == cellular::FlowDirection::backward; }

  void between_inputs() {
    for (FootagePair pair(first_, *second_); auto frames = pair.next();) {
      auto& [first, second] = *frames;
      make_plain(first.pixels, second.pixels);
      require_same_type(first, second);
      const cv::Mat2f initial = read_flow_for(first, request_.initial);
      const cv::Mat2f truth = read_flow_for(first, request_.truth);
      if (!truth.empty() && score_flow(truth, truth).known == 0)
        throw InvalidArgument("'" + request_.truth + "' has no known flow");
      if (is_backward()) std::swap(first.pixels, second.pixels);
      estimator_.compute(imageOf("FIRST", first.pixels), imageOf("SECOND", second.pixels),
                         results_for(first.pixels.size()), viewOf<const FlowVector>(initial));
      write(first);
      scores_ = score_flow(flow_, truth);
    }
  }

  // A flow has the number and the time of the frame on whose grid it lies.
  void along_input() {
    std::optional<Frame> last;
    while (std::optional<Frame> frame = first_.next()) {
      if (last) require_same_size(*last, frame->path, frame->pixels);
      drop_alpha(frame->pixels);
      estimator_.next(imageOf("FIRST", frame->pixels), results_for(frame->pixels.size()),
                      request_.direction);
      if (last) write(is_backward() ? *frame : *last);
      last = frame;
    }
    if (frames_ == 0)
      throw InvalidArgument("only one frame of '" + request_.first + "' can be read");
  }

  cellular::FlowOutputs results_for(cv::Size size) {
    flow_.create(size);
    // The scale of a video's pictures must hold still.
    const float range = request_.picture_range;
    return {.flow = viewOf<FlowVector>(flow_),
            .consistent = viewOf<uint8_t>(mask_->blank(size)),
            .picture = {cellular::PixelFormat::bgr, viewOf<uint8_t>(picture_->blank(size))},
            .picture_range = first_.has_several_frames() ? std::max(range, 0.0F) : range,
            .style = request_.style,
            .confidence = viewOf<uint8_t>(confidence_->blank(size))};
  }

  void write(const Frame& source) {
    *flo_ ? flo_->put(encode_flo(flow_)) : kitti_->put(kitti_image_of(request_.output, flow_));
    outputs_.write(source);
    ++frames_;
    if (!estimator_.is_cut()) return;
    cuts_.push_back(source.number);
    if (!first_.has_several_frames())
      warn("the frames seem to show different scenes, so most of the flow is zero");
  }

  const FlowRequest& request_;
  const cellular::OptionValues values_ = request_.flags.values();
  const cellular::FlowOptions& options_ = values_.flow;
  Footage first_ = request_.second.empty()
                       ? Footage(request_.first, request_.rate)
                       : input_for(request_.output, request_.first, request_.rate);
  std::optional<Footage> second_;
  Outputs outputs_{{request_.truth}, &first_};
  Output* flo_ = nullptr;
  Output* kitti_ = nullptr;
  Output* picture_ = nullptr;
  Output* mask_ = nullptr;
  Output* confidence_ = nullptr;
  cellular::FlowEstimator estimator_{options_, values_.execution};
  cv::Mat2f flow_;
  size_t frames_ = 0;
  std::vector<size_t> cuts_;  ///< The numbers of the flows that cross one.
  FlowScores scores_{};
};

}  // namespace

void add_flow(CLI::App& program) {
  add_command<FlowRequest>(program, "flow",
                           "Find the optical flow between two frames, or along a video",
                           [](const FlowRequest& request) { Estimating(request).run(); });
}

}  // namespace cellmat
