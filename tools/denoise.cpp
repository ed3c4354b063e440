#include <bit>
#include <cmath>
#include <iostream>
#include <memory>

#include "cellular/error.h"
#include "denoising_scores.h"
#include "image_files.h"
#include "options.h"
#include "output_file.h"
#include "samples.h"

namespace cellmat {
namespace {

struct DenoiseRequest {
  std::string input;
  std::string output;
  std::string truth;
  bool json = false;
  std::string filter = cellular::kDefaultStackFilter;
  cellular::SampleFormat format;
  cellular::Execution execution;
};

// Grey with alpha is decoded as three equal colours and alpha.
bool is_grey(const cv::Mat& image) {
  if (image.channels() == 1) return true;
  const cv::Mat samples = image.reshape(1, static_cast<int>(image.total()));
  return cv::norm(samples.colRange(0, 2), samples.colRange(1, 3), cv::NORM_INF) == 0;
}

// With at least as many colours as `image`.
cv::Mat read_truth(const DenoiseRequest& request, const cv::Mat& image) {
  cv::Mat truth = read_frame(request.truth);
  const bool must_be_grey = truth.channels() == 1 || image.channels() == 1;
  if (truth.size() != image.size() || truth.depth() != image.depth() ||
      (must_be_grey && !(is_grey(truth) && is_grey(image)))) {
    throw cellular::InvalidArgument("'" + request.truth + "' and '" + request.input +
                                    "' differ in their size or depth, or only one is grey");
  }
  if (truth.channels() == 1 && image.channels() > 1) cv::merge(std::vector(3, truth), truth);
  return truth;
}

// Over the channels that are filtered. `highest` is the distance from black to white.
cellular::DenoisingScore score_of(const cv::Mat& image, const cv::Mat& truth,
                                  const cellular::SampleFormat& format, double highest) {
  const auto colours = [&](const cv::Mat& pixels) {
    return pixels.reshape(1, static_cast<int>(pixels.total()))
        .colRange(0, std::popcount(format.filtered));
  };
  const auto mean = [&](int norm) {
    return cv::norm(colours(image), colours(truth), norm) /
           static_cast<double>(colours(image).total());
  };
  return {mean(cv::NORM_L1) * 255 / highest,
          10 * std::log10(highest * highest / mean(cv::NORM_L2SQR))};
}

Json json_of(const cellular::StackFindings& found) {
  return {{"black", found.levels.black},         {"white", found.levels.white},
          {"impulses", name_of(found.impulses)}, {"share", found.share},
          {"mosaic", found.is_mosaic},           {"choice", found.choice}};
}

void denoise(const DenoiseRequest& request) {
  cellular::StackDenoiser denoiser(find_filter(request.filter), request.execution);
  require_writable(request.output);
  const cv::Mat image = read_frame(request.input);
  require_image_format(request.output, image.type());
  const cellular::SampleFormat format = format_for(image, request.input, request.format);
  const cv::Mat truth = request.truth.empty() ? cv::Mat() : read_truth(request, image);

  const cv::Mat noisy = truth.empty() ? cv::Mat() : image.clone();
  with_views([&](auto view) { denoiser.apply(view, view, format); }, image);
  const cellular::StackFindings& found = denoiser.findings();
  Scores scores;
  if (!truth.empty()) {
    const double span = found.levels.white - found.levels.black;
    scores = {{"noisy", score_of(noisy, truth, format, span)},
              {"denoised", score_of(image, truth, format, span)}};
  }
  write_all({{request.output, encode_image(request.output, image)}});

  if (denoiser.filter().is_temporal()) {
    std::cerr << "cellmat: warning: this filter is made for video, and may leave most of one "
                 "image's noise\n";
  }
  if (!request.json) return print(scores);
  Json json = json_by_method(scores);
  json["findings"] = json_of(found);
  print(json);
}

}  // namespace

void add_denoise(CLI::App& program) {
  const auto request = std::make_shared<DenoiseRequest>();
  CLI::App& command = *program.add_subcommand("denoise", "Apply a stack filter to an image");
  command.add_option("IN", request->input, "The noisy image")->required();
  command.add_option("-o,--output", request->output, "The image to write")->required();
  command
      .add_option("--filter", request->filter,
                  "A filter file, or one of " +
                      CLI::detail::join(cellular::StackFilter::built_in_names(), ", "))
      ->capture_default_str();
  add_depth(command, request->format);
  command.add_option("--truth", request->truth, "The clean image, to print the scores against");
  add_json(command, request->json);
  add_execution(command, request->execution);
  command.callback([request] { denoise(*request); });
}

}  // namespace cellmat
