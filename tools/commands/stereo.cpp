#include "cellular/error.h"
#include "commands/options.h"
#include "files/disparity_files.h"
#include "files/outputs.h"
#include "report/disparity_scores.h"
#include "report/results.h"
#include "views.hpp"

namespace cellmat {
namespace {

using cellular::InvalidArgument;
using cv::cellmat::imageOf, cv::cellmat::viewOf;

struct StereoRequest {
  explicit StereoRequest(CLI::App& app) : command(app), flags(app, cellular::Capability::stereo) {
    app.add_option("LEFT", left,
                   "The left view of a rectified pair: an image, a video, a folder, or files such "
                   "as %04d.png")
        ->required();
    CLI::Option* const right_option = app.add_option("RIGHT", right, "The right view");
    app.add_option("--packing", packing, "How LEFT holds both views, if there is no RIGHT")
        ->check(CLI::IsMember({"side-by-side", "top-bottom"}))
        ->excludes(right_option);
    app.option_defaults()->group("Results");
    app.add_option("-o,--output", output,
                   "The left view's disparity: .png, .pfm, .mkv, or a point cloud in .ply")
        ->required();
    add_rate(app, rate);
    app.add_option("--disparity-offset", encoding.offset, "A PNG holds (d - offset) * scale")
        ->capture_default_str();
    app.add_option("--disparity-scale", encoding.scale, "Grey levels for a pixel of disparity")
        ->capture_default_str();
    app.add_option("--picture", picture, "An image to look at, from blue (far) to red (near)");
    app.add_option("--mask", mask, "An image that is white where the cross-check passed");
    CLI::Option* const truth_option =
        app.add_option("--truth", truth, "The true disparity, to print the scores against");
    app.add_option("--truth-scale", truth_scale, "Its levels for a pixel; 256 for 16 bits")
        ->check(positive())
        ->needs(truth_option);
    add_json(app, json);
    app.add_option("--cloud", cloud, "A point cloud in PLY, as well as the disparity");
    add_geometry(app, geometry, "For a point cloud");
  }

  const CLI::App& command;
  CoreFlags flags;
  std::string left;
  std::string right;
  std::string packing;
  double rate = 0;
  std::string output;
  std::string picture;
  std::string mask;
  std::string cloud;
  std::string truth;
  std::optional<double> truth_scale;
  bool json = false;
  cellular::DisparityEncoding encoding;
  cellular::StereoGeometry geometry;
};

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
    outputs_.protect(left_.files());
    if (!request.right.empty()) {
      outputs_.protect(
          right_.emplace(input_for(request.output, request.right, request.rate)).files());
      pair_.emplace(left_, *right_);
    }
    require_fit(request.command, left_.has_several_frames(), {"--truth"});
    add_outputs();
  }

  void run() {
    cellular::StereoReport worst;
    size_t frames = 0;
    for (; const auto views = next_views(); ++frames) {
      match(views->first, views->second);
      const cellular::StereoReport& found = matcher_.report();
      if (found.fault != cellular::StereoFault::none && faults_.insert(found.fault).second) {
        warn((left_.has_several_frames() ? cv::format("frame %zu: ", views->first.number) : "") +
             found.warning);
      }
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
        !has_video_extension(name)) {
      throw InvalidArgument("-o is '" + name +
                            "'; it must end in .png, .pfm or .ply, or be a .mkv");
    }
    const bool wants_cloud = extension == ".ply" || !request_.cloud.empty();
    if (!wants_cloud) {
      refuse_flags(request_.command, kGeometryFlags,
                   "without a point cloud; name one with --cloud");
    }
    if (wants_cloud && (request_.geometry.focal == 0 || request_.geometry.baseline == 0))
      throw InvalidArgument("a point cloud needs --focal and --baseline");
    const bool is_encoded = extension != ".pfm" && extension != ".ply";
    if (!is_encoded) {
      refuse_flags(request_.command, {"--disparity-scale", "--disparity-offset"},
                   "on a " + extension + ", which holds floats");
    }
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
    if ((is_wide ? both.cols : both.rows) % 2 != 0) {
      throw InvalidArgument(cv::format("'%s' is %dx%d, which has no two equal halves",
                                       left->path.c_str(), both.cols, both.rows));
    }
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
                              request_.geometry));
    }
    if (!truth.empty()) scores_ = scores_of(disparity, lowest, truth);
  }

  const StereoRequest& request_;
  const cellular::OptionValues values_ = request_.flags.values();
  const cellular::StereoOptions& options_ = values_.stereo;
  Footage left_ = input_for(request_.output, request_.left, request_.rate);
  std::optional<Footage> right_;
  std::optional<FootagePair> pair_;
  Outputs outputs_{{request_.truth}, &left_};
  Output* encoded_ = nullptr;
  Output* floats_ = nullptr;
  std::array<Output*, 2> clouds_{};
  Output* picture_ = nullptr;
  Output* mask_ = nullptr;
  cellular::StereoMatcher matcher_{options_, values_.execution};
  std::set<cellular::StereoFault> faults_;  ///< Each is named once.
  Json scores_ = Json::object();
};

}  // namespace

void add_stereo(CLI::App& program) {
  add_command<StereoRequest>(program, "stereo", "Find the disparity of a rectified pair",
                             [](const StereoRequest& request) { Matching(request).run(); });
}

}  // namespace cellmat
