#include "cellular/error.h"
#include "commands/options.h"
#include "files/calibration_files.h"
#include "files/disparity_files.h"
#include "files/outputs.h"
#include "files/stereo_footage.h"
#include "report/disparity_scores.h"
#include "report/results.h"
#include "views.hpp"

namespace cellmat {
namespace {

using cellular::InvalidArgument;
using cv::cellmat::imageOf, cv::cellmat::viewOf;

struct StereoRequest {
  explicit StereoRequest(CLI::App& app)
      : command(app), flags(app, cellular::Capability::stereo, {"calibration"}) {
    app.add_option("LEFT", left,
                   "The left view: an image, a video, a folder, or files such as %04d.png");
    CLI::Option* const right_option = app.add_option("RIGHT", right, "The right view");
    app.add_option("--packing", packing, "How LEFT holds both views, if there is no RIGHT")
        ->check(CLI::IsMember(kPackings))
        ->excludes(right_option);
    app.add_option("--calibration", calibration,
                   "A rig file, or the files of OpenCV, ROS, Kalibr, KITTI or Middlebury. Without "
                   "one the views must be rectified");
    app.option_defaults()->group("Results");
    app.add_option("-o,--output", output,
                   "The left view's disparity: .png, .pfm, .mkv, or a point cloud in .ply");
    app.add_option("--depth-map", depth_map,
                   "Depth: millimetres in a .png, .tif or .mkv, or metres in a .pfm or .exr");
    app.add_option("--cloud", cloud, "A coloured point cloud in PLY");
    app.add_option("--rectified", rectified, "The rectified left view, which the results fit");
    add_rate(app, rate);
    app.add_option("--disparity-offset", encoding.offset, "A PNG holds (d - offset) * scale")
        ->capture_default_str();
    app.add_option("--disparity-scale", encoding.scale, "Grey levels for a pixel of disparity")
        ->capture_default_str();
    app.add_option("--picture", picture, "An image to look at, from blue (far) to red (near)");
    app.add_option("--mask", mask, "An image that is white where the cross-check passed");
    app.add_option("--confidence", confidence,
                   "An image of each pixel's chance of being right, times 255");
    CLI::Option* const truth_option =
        app.add_option("--truth", truth, "The true disparity, to print the scores against");
    app.add_option("--truth-scale", truth_scale, "Its levels for a pixel; 256 for 16 bits")
        ->check(positive())
        ->needs(truth_option);
    add_json(app, json);
    add_geometry(app, geometry, "For depth from rectified views, with no --calibration");
  }

  /// Which says whether there is room for several frames.
  const std::string& first_output() const {
    for (const std::string* name : {&output, &depth_map, &cloud, &confidence, &picture, &mask}) {
      if (!name->empty()) return *name;
    }
    return rectified;
  }

  const CLI::App& command;
  CoreFlags flags;
  std::string left;
  std::string right;
  std::string packing;
  std::vector<std::string> calibration;
  double rate = 0;
  std::string output;
  std::string picture;
  std::string mask;
  std::string confidence;
  std::string depth_map;
  std::string cloud;
  std::string rectified;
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
    scores.update(
        {{"num_disparities", found.num_disparities},
         {"consistent_share", found.consistent_share},
         {"levels", {found.levels.black, found.levels.white}},
         {"drift",
          {{"offset", found.drift.offset}, {"roll", found.drift.roll}, {"zoom", found.drift.zoom}}},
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

// --calibration takes every word up to the next flag, and so may have taken the views.
void reclaim_views(StereoRequest& request) {
  const auto take_last = [&](std::string& view) {
    if (!view.empty() || request.calibration.size() < 2) return;
    view = request.calibration.back();
    request.calibration.pop_back();
  };
  if (request.packing.empty()) take_last(request.right);
  take_last(request.left);
  if (request.left.empty()) throw CLI::RequiredError("LEFT");
  if (request.right.empty() && request.packing.empty())
    throw CLI::RequiredError("RIGHT, or --packing if LEFT holds both views,");
  if (request.first_output().empty()) throw CLI::RequiredError("--output");
}

class Matching {
 public:
  explicit Matching(const StereoRequest& request) : request_(request) {
    outputs_.protect(footage_.files());
    outputs_.protect(request.calibration);
    require_fit(request.command, footage_.left().has_several_frames(), {"--truth"});
    add_disparity_outputs();
    add_depth_outputs();
  }

  void run() {
    const bool is_video = footage_.left().has_several_frames();
    cellular::StereoReport worst;
    size_t frames = 0;
    for (; views_; views_ = next_views(), ++frames) {
      match(views_->first, views_->second);
      const cellular::StereoReport& found = matcher_.report();
      if (found.fault != cellular::StereoFault::none && faults_.insert(found.fault).second)
        warn((is_video ? cv::format("frame %zu: ", views_->first.number) : "") + found.warning);
      if (frames == 0 || !(found.consistent_share >= worst.consistent_share)) worst = found;
      outputs_.write(views_->first);
    }
    outputs_.finish();
    if (is_video) findings_["frames"] = frames;
    report(worst, findings_,
           options_.record_energies ? matcher_.energies() : std::vector<cellular::RoundEnergy>(),
           request_.json);
  }

 private:
  Footage input(const std::string& name) const {
    return input_for(request_.first_output(), name, request_.rate);
  }

  std::optional<std::pair<Frame, Frame>> next_views() {
    std::optional<std::pair<Frame, Frame>> views = footage_.next();
    if (views) make_plain(views->first.pixels, views->second.pixels);
    return views;
  }

  // For the present views.
  std::optional<cellular::StereoRig> find_rig() const {
    const cv::Mat& left = views_.value().first.pixels;
    if (!request_.calibration.empty()) {
      refuse_flags(request_.command, kGeometryFlags, "with --calibration");
      return read_calibration(request_.calibration, {left.size(), left.channels() == 1}).rig;
    }
    if (request_.geometry.focal == 0 || request_.geometry.baseline == 0) return std::nullopt;
    return cellular::StereoRig::of(request_.geometry, left.cols, left.rows);
  }

  std::string extension() const {
    return names_folder(request_.output) ? ".png" : extension_of(request_.output);
  }

  void add_disparity_outputs() {
    const std::string& name = request_.output;
    const bool is_encoded = extension() == ".png" || has_video_extension(name);
    if (!is_encoded && !name.empty() && extension() != ".pfm" && extension() != ".ply") {
      throw InvalidArgument("-o is '" + name +
                            "'; it must end in .png, .pfm or .ply, or be a .mkv");
    }
    if (!is_encoded) {
      refuse_flags(request_.command, {"--disparity-scale", "--disparity-offset"},
                   name.empty() ? "without -o" : "on a " + extension() + ", which holds floats");
    }
    try {
      if (is_encoded) validate(request_.encoding, options_);
    } catch (const InvalidArgument& error) {
      throw InvalidArgument("cannot write '" + name + "': " + error.what() +
                            " (--disparity-offset, --disparity-scale), or write a .pfm");
    }
    encoded_ = &outputs_.add(is_encoded ? name : "", {.type = CV_16UC1, .is_numbers = true});
    floats_ = &outputs_.add(extension() == ".pfm" ? name : "", {.type = CV_32FC1});
    picture_ = &outputs_.add(request_.picture, {.type = CV_8UC3});
    mask_ = &outputs_.add(request_.mask, {.type = CV_8UC1, .is_numbers = true});
    confidence_ = &outputs_.add(request_.confidence, {.type = CV_8UC1, .is_numbers = true});
  }

  void add_depth_outputs() {
    const std::string& map = request_.depth_map;
    wants_cloud_ = extension() == ".ply" || !request_.cloud.empty();
    const bool wants_depth = wants_cloud_ || !map.empty();
    if (wants_depth && !options_.calibration) {
      throw InvalidArgument(std::string(wants_cloud_ ? "a point cloud" : "a depth map") +
                            " needs --calibration, or --focal and --baseline");
    }
    if (!wants_depth) {
      const char* const reason = "without depth; ask for it with --depth-map or --cloud";
      refuse_flags(request_.command, kGeometryFlags, reason);
      refuse_flags(request_.command, {"--max-depth"}, reason);
    }
    if (request_.calibration.empty())
      refuse_flags(request_.command, {"--rectified"}, "without --calibration");
    const bool is_metres = extension_of(map) == ".pfm" || extension_of(map) == ".exr";
    if (is_metres || map.empty())
      refuse_flags(request_.command, {"--depth-unit"}, "without a --depth-map of 16 bits");

    const Purpose cloud{.content = Content::surface, .extension = ".ply"};
    clouds_ = {&outputs_.add(extension() == ".ply" ? request_.output : "", cloud),
               &outputs_.add(request_.cloud, cloud)};
    encoded_depth_ = &outputs_.add(is_metres ? "" : map, {.type = CV_16UC1, .is_numbers = true});
    metres_ = &outputs_.add(is_metres ? map : "", {.type = CV_32FC1});
    rectified_ = &outputs_.add(request_.rectified, {.type = CV_8UC3});
  }

  cv::Mat1f read_truth(const Frame& left) const {
    if (request_.truth.empty()) return {};
    cv::Mat1f truth = read_disparity(request_.truth, request_.truth_scale, "--truth-scale");
    require_same_size(left, request_.truth, truth);
    if (known_errors(truth, truth).empty())
      throw InvalidArgument("'" + request_.truth + "' has no known disparity");
    return truth;
  }

  void match(const Frame& left, const Frame& right) {
    const cv::Size size = left.pixels.size();
    const cv::Mat1f truth = read_truth(left);
    // --focal holds for images of any size, and a folder's may differ.
    if (options_.calibration && request_.calibration.empty()) {
      options_.calibration = find_rig();
      matcher_.set_options(options_);
    }

    const cv::Mat1f disparity(size);
    const cv::Mat1f depth(wants_cloud_ || *metres_ ? size : cv::Size());
    const cv::Mat3b colours(wants_cloud_ || *rectified_ ? size : cv::Size());
    matcher_.compute(
        imageOf("left", left.pixels), imageOf("right", right.pixels),
        {.disparity = viewOf<float>(disparity),
         .encoded = viewOf<uint16_t>(encoded_->blank(size)),
         .encoding = request_.encoding,
         .consistent = viewOf<uint8_t>(mask_->blank(size)),
         .picture = {cellular::PixelFormat::bgr, viewOf<uint8_t>(picture_->blank(size))},
         .confidence = viewOf<uint8_t>(confidence_->blank(size)),
         .depth = viewOf<float>(depth),
         .encoded_depth = viewOf<uint16_t>(encoded_depth_->blank(size)),
         .rectified = {cellular::PixelFormat::bgr, viewOf<uint8_t>(colours)}});

    const auto lowest = static_cast<float>(options_.min_disparity);
    if (*floats_) floats_->put(disparity.clone().setTo(HUGE_VAL, disparity < lowest));
    metres_->put(depth);
    rectified_->put(colours);
    if (!truth.empty()) findings_ = scores_of(disparity, lowest, truth);
    if (!options_.calibration) return;
    const cellular::StereoGeometry geometry =
        options_.calibration->geometry(size.width, size.height);
    for (Output* cloud : clouds_) {
      if (*cloud) cloud->put(encode_cloud(depth, colours, geometry));
    }
    findings_["geometry"] = {{"focal", geometry.focal},
                             {"baseline", geometry.baseline},
                             {"cx", *geometry.cx},
                             {"cy", *geometry.cy},
                             {"offset", geometry.offset}};
  }

  const StereoRequest& request_;
  StereoFootage footage_{
      input(request_.left),
      request_.right.empty() ? std::nullopt : std::optional(input(request_.right)),
      request_.packing};
  std::optional<std::pair<Frame, Frame>> views_ = next_views();
  cellular::OptionValues values_ = request_.flags.values_with(find_rig());
  cellular::StereoOptions& options_ = values_.stereo;
  Outputs outputs_{{request_.truth}, &footage_.left()};
  Output* encoded_ = nullptr;
  Output* floats_ = nullptr;
  Output* picture_ = nullptr;
  Output* mask_ = nullptr;
  Output* confidence_ = nullptr;
  Output* encoded_depth_ = nullptr;
  Output* metres_ = nullptr;
  Output* rectified_ = nullptr;
  std::array<Output*, 2> clouds_{};
  bool wants_cloud_ = false;
  cellular::StereoMatcher matcher_{options_, values_.execution};
  std::set<cellular::StereoFault> faults_;  ///< Each is named once.
  Json findings_ = Json::object();
};

}  // namespace

void add_stereo(CLI::App& program) {
  add_command<StereoRequest>(program, "stereo", "Find the disparity and depth of a pair of views",
                             [](StereoRequest& request) {
                               reclaim_views(request);
                               Matching(request).run();
                             });
}

}  // namespace cellmat
