#include <memory>

#include "cellular/error.h"
#include "commands/options.h"
#include "commands/stereo_request.h"
#include "files/outputs.h"
#include "report/disparity_scores.h"
#include "report/energies.h"
#include "views.hpp"

namespace cellmat {
namespace {

using cellular::InvalidArgument;
using cv::cellmat::imageOf, cv::cellmat::viewOf;

Json scores_of(const cv::Mat1f& disparity, float lowest, const cv::Mat1f& truth) {
  const cv::Mat1f errors = known_errors(fill_invalid(disparity, lowest), truth);
  return {{"known_pixels", errors.total()}, {"bad_0.5", bad_pixels(errors, 0.5)},
          {"bad_1", bad_pixels(errors, 1)}, {"bad_2", bad_pixels(errors, 2)},
          {"bad_4", bad_pixels(errors, 4)}, {"mean_error", cv::mean(errors)[0]}};
}

void report(const cellular::StereoReport& found, Json scores,
            const std::vector<cellular::RoundEnergy>& energies, bool as_json) {
  if (as_json) {
    scores.update({{"num_disparities", found.num_disparities},
                   {"consistent_share", found.consistent_share},
                   {"levels", {found.levels.black, found.levels.white}},
                   {"fault", name_of(found.fault)}});
    return print(with_energies(scores, energies));
  }
  print(energies);
  if (!scores.contains("known_pixels")) return;
  std::cout << "On " << scores["known_pixels"] << " known pixels:\n";
  for (const std::string tolerance : {"0.5", "1", "2", "4"}) {
    std::cout << cv::format("bad-%-8s%7.2f %%\n", tolerance.c_str(),
                            scores["bad_" + tolerance].get<double>());
  }
  std::cout << cv::format("mean error  %7.3f px\n", scores["mean_error"].get<double>());
}

class Matching {
 public:
  explicit Matching(const StereoRequest& request) : request_(request) {
    if (request.right.empty() && request.packing.empty())
      throw CLI::RequiredError("RIGHT, or --packing if LEFT holds both views,");
    if (!request.right.empty()) right_.emplace(request.right, request.rate);
    for (Footage* view : {&left_, right_ ? &*right_ : &left_}) {
      if (!holds_frames(request.output)) view->keep_first_page();
      outputs_.protect(view->files());
    }
    if (right_) pair_.emplace(left_, *right_);
    if (!request.truth.empty()) left_.require_one_frame("--truth");
    add_outputs();
  }

  void run() {
    cellular::StereoReport worst;
    size_t frames = 0;
    for (; const auto views = next_views(); ++frames) {
      match(views->first, views->second);
      const cellular::StereoReport& found = matcher_.report();
      if (found.fault != cellular::StereoFault::none && faults_.insert(found.fault).second)
        warn((left_.has_several_frames() ? cv::format("frame %zu: ", views->first.number) : "") +
             found.warning);
      if (frames == 0 || !(found.consistent_share >= worst.consistent_share)) worst = found;
      outputs_.write(views->first);
    }
    outputs_.finish();
    if (left_.has_several_frames()) scores_["frames"] = frames;
    report(worst, scores_,
           options_.record_energies ? matcher_.energies() : std::vector<cellular::RoundEnergy>(),
           request_.json);
  }

 private:
  void add_outputs() {
    const std::string& name = request_.output;
    const std::string extension = names_folder(name) ? ".png" : extension_of(name);
    if (extension != ".png" && extension != ".pfm" && extension != ".ply" &&
        !has_video_extension(name))
      throw InvalidArgument("-o is '" + name +
                            "'; it must end in .png, .pfm or .ply, or be a .mkv");
    const bool wants_cloud = extension == ".ply" || !request_.cloud.empty();
    if (wants_cloud && !request_.calibration.is_complete())
      throw InvalidArgument("a point cloud needs --focal and --baseline");
    if (!wants_cloud && request_.calibration.is_given())
      throw InvalidArgument("a calibration is for a point cloud; name one with --cloud");
    const bool is_encoded = extension != ".pfm" && extension != ".ply";
    try {
      if (is_encoded) validate(request_.encoding, options_);
    } catch (const InvalidArgument& error) {
      throw InvalidArgument("cannot write '" + name + "': " + error.what() +
                            " (--disparity-offset, --disparity-scale), or write a .pfm");
    }
    const Purpose cloud{.content = Content::surface, .extension = ".ply"};
    encoded_ = &outputs_.add(is_encoded ? name : "", {.type = CV_16UC1, .is_numbers = true});
    floats_ = &outputs_.add(extension == ".pfm" ? name : "", {.type = CV_32FC1});
    clouds_ = {&outputs_.add(extension == ".ply" ? name : "", cloud),
               &outputs_.add(request_.cloud, cloud)};
    picture_ = &outputs_.add(request_.picture, {.type = CV_8UC3});
    mask_ = &outputs_.add(request_.mask, {.type = CV_8UC1, .is_numbers = true});
  }

  std::optional<std::pair<Frame, Frame>> next_views() {
    if (pair_) return pair_->next();
    std::optional<Frame> left = left_.next();
    if (!left) return std::nullopt;
    const cv::Mat both = left->pixels;
    const bool is_wide = request_.packing == "side-by-side";
    if ((is_wide ? both.cols : both.rows) % 2 != 0)
      throw InvalidArgument(cv::format("'%s' is %dx%d, which has no two equal halves",
                                       left->path.c_str(), both.cols, both.rows));
    const cv::Rect half(0, 0, both.cols / (is_wide ? 2 : 1), both.rows / (is_wide ? 1 : 2));
    left->pixels = both(half).clone();
    return std::pair(*left, Frame{both(half + cv::Point(both.size() - half.size())).clone()});
  }

  void match(const Frame& left_frame, const Frame& right_frame) {
    cv::Mat left = left_frame.pixels;
    cv::Mat right = right_frame.pixels;
    make_plain(left, right);
    cv::Mat1f truth;
    if (!request_.truth.empty()) {
      truth = read_disparity(request_.truth, request_.truth_scale, "--truth-scale");
      require_same_size(left_frame, request_.truth, truth);
      if (known_errors(truth, truth).empty())
        throw InvalidArgument("'" + request_.truth + "' has no known disparity");
    }

    const cv::Mat1f disparity(left.size());
    matcher_.compute(
        imageOf("left", left), imageOf("right", right),
        {.disparity = viewOf<float>(disparity),
         .encoded = viewOf<uint16_t>(encoded_->blank(left.size())),
         .encoding = request_.encoding,
         .consistent = viewOf<uint8_t>(mask_->blank(left.size())),
         .picture = {cellular::PixelFormat::bgr, viewOf<uint8_t>(picture_->blank(left.size()))}});

    const auto lowest = static_cast<float>(options_.min_disparity);
    if (*floats_) floats_->put(disparity.clone().setTo(HUGE_VAL, disparity < lowest));
    for (Output* cloud : clouds_) {
      if (!*cloud) continue;
      cloud->put(encode_cloud(disparity, lowest, colours_of(left, matcher_.report().levels),
                              request_.calibration));
    }
    if (!truth.empty()) scores_ = scores_of(disparity, lowest, truth);
  }

  const StereoRequest& request_;
  const cellular::StereoOptions options_ = request_.options();
  Footage left_{request_.left, request_.rate};
  std::optional<Footage> right_;
  std::optional<FootagePair> pair_;
  Outputs outputs_{{request_.truth}, &left_};
  Output* encoded_ = nullptr;
  Output* floats_ = nullptr;
  std::array<Output*, 2> clouds_{};
  Output* picture_ = nullptr;
  Output* mask_ = nullptr;
  cellular::StereoMatcher matcher_{options_, request_.execution};
  std::set<cellular::StereoFault> faults_;  ///< Each is named once.
  Json scores_ = Json::object();
};

}  // namespace

void add_stereo(CLI::App& program) {
  CLI::App& command = *program.add_subcommand("stereo", "Find the disparity of a rectified pair");
  const auto request = std::make_shared<StereoRequest>(command);
  command.callback([request] { Matching(*request).run(); });
}

}  // namespace cellmat
