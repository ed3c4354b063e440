#include <memory>
#include <opencv2/imgproc.hpp>
#include <set>

#include "cellular/error.h"
#include "image_files.h"
#include "image_pair.h"
#include "json.h"
#include "options.h"
#include "output_file.h"
#include "reel.h"
#include "superpixel_scores.h"
#include "superpixels_request.h"
#include "views.hpp"

namespace cellmat {
namespace {

using cellular::InvalidArgument;
using cv::cellmat::imageOf, cv::cellmat::viewOf;

// Each grey level, or each colour, is a segment.
cv::Mat1i read_segmentation(const std::string& path) {
  cv::Mat image = read_image(path);
  make_plain(image, image);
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
cv::Mat1f density_of(const std::string& path, const cv::Mat& map) {
  cv::Mat values;
  map.convertTo(values, CV_32F);
  if (map.channels() == 1) return values;
  if (map.depth() != CV_8U && map.depth() != CV_16U)
    throw InvalidArgument("'" + path + "' has several channels; a map of floats must have one");
  cv::cvtColor(values, values, map.channels() == 3 ? cv::COLOR_BGR2GRAY : cv::COLOR_BGRA2GRAY);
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
         {"neighbours", Json::array()}});
  }
  for (const auto [low, high] : segmenter.adjacency()) {
    regions[low]["neighbours"].push_back(high);
    regions[high]["neighbours"].push_back(low);
  }
  return regions;
}

class Segmenting {
 public:
  explicit Segmenting(const SuperpixelsRequest& request) : request_(request) {
    if (!request.density.empty()) maps_.emplace(request.density);
    check();
  }

  void run() {
    double kept = 0;
    cv::Mat1w labels;
    for (size_t frame = 0; frame < reel_.frames(); ++frame) {
      const cv::Mat1w last = std::exchange(labels, segment(frame));
      if (last.size() == labels.size())
        kept += cv::countNonZero(labels == last) / static_cast<double>(labels.total());
    }
    if (reel_.frames() > 1) results_["frames"] = reel_.frames();
    if (options_.temporal) results_["labels_kept"] = 100 * kept / (reel_.frames() - 1);
    report();
  }

 private:
  // All that can be refused before the work.
  void check() {
    const size_t frames = reel_.frames();
    const std::string has = cv::format("'%s' has %zu", request_.input.c_str(), frames);
    if (frames == 1 && options_.temporal)
      throw InvalidArgument("--temporal needs several frames, but " + has);
    if (frames > 1 && !request_.truths.empty())
      throw InvalidArgument("--truth is for one image, but " + has);
    if (maps_ && maps_->frames() != 1 && maps_->frames() != frames)
      throw InvalidArgument(cv::format("--density has %zu maps, but ", maps_->frames()) + has);

    require_image_format(request_.output, CV_16UC1);
    require_image_format(request_.picture, CV_8UC3);
    require_image_format(request_.mask, CV_8UC1);
    check_output_names();
  }

  // An output may replace an input, but not one that a later frame needs.
  void check_output_names() const {
    std::vector<std::string> outputs;
    std::set<std::filesystem::path> written;
    const auto require_unwritten = [&](const Reel& reel, size_t frame) {
      if (reel.is_video() || frame >= reel.frames()) return;
      if (!written.contains(place_of(reel.path(frame)))) return;
      throw InvalidArgument("'" + reel.path(frame) + "' would be written before it is read");
    };
    for (size_t frame = 0; frame < reel_.frames(); ++frame) {
      require_unwritten(reel_, frame);
      if (maps_) require_unwritten(*maps_, frame);
      for (const auto* name :
           {&request_.output, &request_.picture, &request_.mask, &request_.regions}) {
        if (name->empty()) continue;
        outputs.push_back(reel_.numbered(*name, frame));
        written.insert(place_of(outputs.back()));
      }
    }
    require_outputs(outputs);
  }

  cv::Mat1w segment(size_t frame) {
    cv::Mat image = reel_.is_video() ? reel_.read(frame) : read_frame(reel_.path(frame));
    if (!options_.temporal) make_plain(image, image);
    std::vector<cv::Mat1i> truths;
    for (const std::string& path : request_.truths) {
      truths.push_back(read_segmentation(path));
      require_same_size(request_.input, image, path, truths.back());
    }
    if (maps_ && frame < maps_->frames()) {
      map_path_ = maps_->path(frame);
      map_ =
          density_of(map_path_, maps_->is_video() ? maps_->read(frame) : read_any_image(map_path_));
    }

    cv::Mat1w labels(image.size());
    const cv::Mat picture = request_.picture.empty() ? cv::Mat() : cv::Mat(image.size(), CV_8UC3);
    const cellular::Image input = imageOf("image", image);
    const cellular::SuperpixelOutputs outputs{
        .encoded = viewOf<uint16_t>(labels),
        .picture = {cellular::PixelFormat::bgr, viewOf<uint8_t>(picture)},
        .style = request_.style};
    results_["superpixels"] = naming_file(maps_ ? map_path_ : reel_.path(frame), [&] {
      return maps_ ? segmenter_.compute(input, outputs, viewOf<float>(map_))
                   : segmenter_.compute(input, outputs);
    });

    const auto named = [&](const std::string& name) { return reel_.numbered(name, frame); };
    Files files;
    const auto add = [&](const std::string& name, const cv::Mat& result) {
      files.emplace_back(named(name), encode_image(named(name), result));
    };
    add(request_.output, labels);
    if (!picture.empty()) add(request_.picture, picture);
    if (!request_.mask.empty()) {
      const cv::Mat1b mask(image.size());
      segmenter_.contour_mask(viewOf<uint8_t>(mask), false);
      add(request_.mask, mask);
    }
    if (!request_.regions.empty())
      files.emplace_back(named(request_.regions), regions_of(segmenter_, input).dump() + '\n');
    write_all(files);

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
  const cellular::SuperpixelOptions options_ = request_.options();
  Reel reel_{request_.input};
  std::optional<Reel> maps_;
  cv::Mat1f map_;
  std::string map_path_;
  cellular::SuperpixelSegmenter segmenter_{options_, request_.execution()};
  Json results_ = Json::object();
};

}  // namespace

void add_superpixels(CLI::App& program) {
  CLI::App& command =
      *program.add_subcommand("superpixels", "Divide an image or a video into superpixels");
  const auto request = std::make_shared<SuperpixelsRequest>(command);
  command.callback([request] { Segmenting(*request).run(); });
}

}  // namespace cellmat
