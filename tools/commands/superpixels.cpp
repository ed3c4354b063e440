#include <filesystem>
#include <opencv2/imgproc.hpp>

#include "cellular/error.h"
#include "commands/options.h"
#include "files/flow_files.h"
#include "files/outputs.h"
#include "report/results.h"
#include "report/superpixel_scores.h"
#include "views.hpp"

namespace cellmat {
namespace {

using cellular::InvalidArgument;
using cv::cellmat::imageOf, cv::cellmat::viewOf;

struct SuperpixelsRequest {
  explicit SuperpixelsRequest(CLI::App& app)
      : command(app), flags(app, cellular::Capability::superpixels) {
    using cellular::SuperpixelStyle;
    app.add_option("IN", input, "An image, a video, a folder, or files such as %04d.png")
        ->required();
    app.add_option(
           "-o,--output", output,
           "The labels, as 16-bit grey. For several frames: a .mkv, a folder, or files such "
           "as %04d.png")
        ->required();
    app.add_option("--density", density,
                   "A map of any size, or one for each frame; they crowd where it is high");
    add_rate(app, rate);

    app.option_defaults()->group("Results");
    CLI::Option* const picture_option = app.add_option("--picture", picture, "An image to look at");
    add_choice(app, "--style", style,
               {SuperpixelStyle::contours, SuperpixelStyle::mean_color, SuperpixelStyle::mesh},
               "Of the picture")
        ->needs(picture_option);
    app.add_option("--mask", mask, "An image that is white on the contours");
    CLI::Option* const regions_option =
        app.add_option("--regions", regions,
                       "A JSON file of each one's centre, area, mean colour, age and neighbours");
    app.add_option(
           "--means", means,
           "A disparity, a depth or a .flo to average over each one, or files such as %04d.pfm")
        ->needs(regions_option);
    app.add_option("--truth", truths,
                   "True segmentations of an image, to print the scores against");
    add_json(app, json);
  }

  const CLI::App& command;
  CoreFlags flags;
  std::string input;
  double rate = 0;
  std::string density;
  std::vector<std::string> truths;
  std::string output;
  std::string picture;
  std::string mask;
  std::string regions;
  std::string means;
  cellular::SuperpixelStyle style = cellular::SuperpixelOutputs{}.style;
  bool json = false;
};

// Each grey level, or each colour, is a segment.
cv::Mat1i read_segmentation(const std::string& path) {
  cv::Mat image = read_image(path).numbers();
  make_plain(image, image);
  if (image.depth() == CV_32F)
    throw InvalidArgument("'" + path + "' has floats; a segmentation must have whole numbers");
  if (image.type() == CV_16UC3) {
    throw InvalidArgument("'" + path + "' is 16-bit colour; a segmentation must be grey or 8-bit");
  }
  cv::Mat1i segments = cv::Mat1i::zeros(image.size());
  for (int c = 0; c < image.channels(); ++c) {
    cv::Mat channel;
    cv::extractChannel(image, channel, c);
    segments = segments * 256 + cv::Mat1i(channel);
  }
  return segments;
}

// As one channel of floats, which hold every type's values.
cv::Mat1f density_of(const std::string& path, cv::Mat map) {
  drop_alpha(map);
  cv::Mat values;
  map.convertTo(values, CV_32F);
  if (map.channels() == 1) return values;
  if (map.depth() != CV_8U && map.depth() != CV_16U)
    throw InvalidArgument("'" + path + "' has several channels; a map of floats must have one");
  cv::cvtColor(values, values, cv::COLOR_BGR2GRAY);
  return values;
}

Json regions_of(cellular::SuperpixelSegmenter& segmenter, const cellular::Image& image) {
  Json regions = Json::array();
  for (const cellular::Superpixel& each : segmenter.superpixels(image)) {
    const auto rounded = [](double value) { return std::round(value * 1000) / 1000; };
    regions.push_back(
        {{"label", regions.size()},
         {"x", rounded(each.x)},
         {"y", rounded(each.y)},
         {"area", each.area},
         {"color", {rounded(each.color[0]), rounded(each.color[1]), rounded(each.color[2])}},
         {"age", segmenter.ages()[regions.size()]},
         {"neighbours", Json::array()}});
  }
  for (const auto [low, high] : segmenter.adjacency()) {
    regions[low]["neighbours"].push_back(high);
    regions[high]["neighbours"].push_back(low);
  }
  return regions;
}

// Files of whole numbers mark an unknown value by 0, and Python's disparities by -1.
void add_means(Json& regions, cellular::SuperpixelSegmenter& segmenter, const Frame& frame,
               const std::string& path) {
  cv::Mat map =
      extension_of(path) == ".flo" ? cv::Mat(read_flow(path)) : read_image(path).numbers();
  require_same_size(frame, path, map);
  std::optional<float> invalid;
  if (map.type() == CV_16UC1 || map.type() == CV_32FC1) invalid = map.type() == CV_16UC1 ? 0 : -1;
  if (map.channels() > 2) cv::cvtColor(map, map, cv::COLOR_BGR2RGB);
  map.convertTo(map, CV_32F);
  const std::vector<float> means =
      segmenter.means(viewOf<const float>(map), map.channels(), invalid);
  for (size_t i = 0; i < means.size(); ++i) regions[i / map.channels()]["mean"].push_back(means[i]);
}

std::vector<std::string> files_of(const Pattern& pattern) {
  std::vector<std::string> files;
  for (const auto& [number, path] : pattern.files()) files.push_back(path);
  return files;
}

class Segmenting {
 public:
  explicit Segmenting(const SuperpixelsRequest& request) : request_(request) {
    outputs_.protect(footage_.files());
    require_fit(request.command, footage_.has_several_frames(), {"--truth"});
    if (!request.density.empty()) open_maps();
    outputs_.protect({request.means});
    if (means_pattern_) outputs_.protect(files_of(*means_pattern_));
    labels_ = &outputs_.add(request.output, {.type = CV_16UC1, .is_numbers = true});
    picture_ = &outputs_.add(request.picture, {.type = CV_8UC3});
    mask_ = &outputs_.add(request.mask, {.type = CV_8UC1, .is_numbers = true});
    regions_ = &outputs_.add(request.regions, {.content = Content::regions, .extension = ".json"});
  }

  void run() {
    double kept = 0;
    size_t frames = 0;
    for (cv::Mat1w labels; const std::optional<Frame> frame = footage_.next(); ++frames) {
      const cv::Mat1w last = std::exchange(labels, segment(*frame));
      outputs_.write(*frame);
      if (last.size() == labels.size())
        kept += cv::countNonZero(labels == last) / static_cast<double>(labels.total());
    }
    outputs_.finish();
    if (frames > 1) results_["frames"] = frames;
    if (options_.temporal) results_["labels_kept"] = 100 * kept / (frames - 1);
    report();
  }

 private:
  void open_maps() {
    outputs_.protect(maps_.emplace(request_.density).files());
    if (!footage_.has_several_frames()) maps_->keep_first_page();
    if (maps_->has_several_frames()) maps_->pair_with(footage_);
  }

  cv::Mat1w segment(const Frame& frame) {
    cv::Mat image = frame.pixels;
    options_.temporal ? drop_alpha(image) : make_plain(image, image);
    std::vector<cv::Mat1i> truths;
    for (const std::string& path : request_.truths) {
      truths.push_back(read_segmentation(path));
      require_same_size(frame, path, truths.back());
    }
    // A single map serves every frame.
    if (const std::optional<Frame> map =
            maps_ && (map_.empty() || maps_->has_several_frames()) ? maps_->next() : std::nullopt) {
      map_path_ = map->path;
      map_ = density_of(map_path_, map->pixels);
    }

    cv::Mat1w labels = labels_->blank(image.size());
    const cellular::Image input = imageOf("image", image);
    const cellular::SuperpixelOutputs outputs{
        .encoded = viewOf<uint16_t>(labels),
        .picture = {cellular::PixelFormat::bgr, viewOf<uint8_t>(picture_->blank(image.size()))},
        .style = request_.style};
    results_["superpixels"] = naming_file(maps_ ? map_path_ : frame.path, [&] {
      return maps_ ? segmenter_.compute(input, outputs, viewOf<float>(map_))
                   : segmenter_.compute(input, outputs);
    });
    if (*mask_) segmenter_.contour_mask(viewOf<uint8_t>(mask_->blank(image.size())), false);
    if (*regions_) describe_regions(frame, input);

    if (!truths.empty()) {
      const SuperpixelScores scores =
          score_superpixels(labels, colours_of(image, segmenter_.levels()), truths);
      results_.update({{"accuracy", scores.accuracy},
                       {"recall", scores.recall},
                       {"contour_density", scores.contour_density},
                       {"color_deviation", scores.color_deviation}});
    }
    return labels;
  }

  void describe_regions(const Frame& frame, const cellular::Image& image) {
    Json regions = regions_of(segmenter_, image);
    const std::string path =
        means_pattern_ ? means_pattern_->name_of(frame.number) : request_.means;
    // One frame of a video has no flow.
    if (means_pattern_ && !std::filesystem::exists(path)) {
      warn("some frames have no file in '" + request_.means + "', and so no means");
    } else if (!path.empty()) {
      add_means(regions, segmenter_, frame, path);
    }
    regions_->put(regions.dump() + '\n');
  }

  void report() {
    if (request_.json) {
      results_["levels"] = {segmenter_.levels().black, segmenter_.levels().white};
      return print(results_);
    }
    for (const auto& [key, value] : results_.items()) {
      std::string name = key;
      std::replace(name.begin(), name.end(), '_', ' ');
      const int decimals = value.is_number_float() ? 2 : 0;
      const char* const unit = decimals > 0 && key != "color_deviation" ? " %" : "";
      std::cout << cv::format("%-17s%.*f%s\n", name.c_str(), decimals, value.get<double>(), unit);
    }
  }

  const SuperpixelsRequest& request_;
  const cellular::OptionValues values_ = request_.flags.values({}, !request_.density.empty());
  const cellular::SuperpixelOptions& options_ = values_.superpixels;
  Footage footage_ = input_for(request_.output, request_.input, request_.rate);
  Outputs outputs_{request_.truths, &footage_};
  Output* labels_ = nullptr;
  Output* picture_ = nullptr;
  Output* mask_ = nullptr;
  Output* regions_ = nullptr;
  std::optional<Pattern> means_pattern_ =
      footage_.has_several_frames() ? Pattern::in(request_.means) : std::nullopt;
  std::optional<Footage> maps_;
  cv::Mat1f map_;
  std::string map_path_;
  cellular::SuperpixelSegmenter segmenter_{options_, values_.execution};
  Json results_ = Json::object();
};

}  // namespace

void add_superpixels(CLI::App& program) {
  add_command<SuperpixelsRequest>(
      program, "superpixels", "Divide an image or a video into superpixels",
      [](const SuperpixelsRequest& request) { Segmenting(request).run(); });
}

}  // namespace cellmat
