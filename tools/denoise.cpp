#include <memory>

#include "image_files.h"
#include "options.h"

namespace cellmat {
namespace {

struct DenoiseRequest {
  std::string input;
  std::string output;
  std::string filter = cellular::kDefaultStackFilter;
  cellular::SampleFormat format;
  cellular::Execution execution;
};

void denoise(const DenoiseRequest& request) {
  cellular::StackDenoiser denoiser(find_filter(request.filter), request.execution);
  const cv::Mat image = read_image(request.input);
  const cellular::SampleFormat format = format_for(image, request.input, request.format);
  with_views([&](auto view) { denoiser.apply(view, view, format); }, image);
  write_image(request.output, image);
}

}  // namespace

void add_denoise(CLI::App& program) {
  using cellular::Backend;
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
  add_choice(command, "--backend", request->execution.backend,
             {Backend::automatic, Backend::cpu, Backend::cuda}, "Where to run");
  add_threads(command, request->execution);
  command.callback([request] { denoise(*request); });
}

}  // namespace cellmat
