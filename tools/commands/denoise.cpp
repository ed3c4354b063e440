#include <bit>
#include <cmath>
#include <deque>
#include <filesystem>

#include "cellular/error.h"
#include "commands/options.h"
#include "commands/samples.h"
#include "files/outputs.h"
#include "report/results.h"

namespace cellmat {
namespace {

struct DenoiseRequest {
  explicit DenoiseRequest(CLI::App& app)
      : command(app),
        flags(app, cellular::Capability::denoiser),
        stack_flags(app, cellular::Capability::denoising) {
    app.add_option("IN", input, "An image, a video, a folder, or files such as %04d.png")
        ->required();
    app.add_option("-o,--output", output, "The result, in any of those forms")->required();
    app.add_option(
        "--filter", filter,
        "A camera's file from train. Or a stack filter, to apply only that: a file, or one of " +
            CLI::detail::join(cellular::StackFilter::built_in_names(), ", "));
    app.add_option("--truth", truth, "The clean image, to print the scores against");
    add_rate(app, rate);
    add_json(app, json);
  }

  const CLI::App& command;
  CoreFlags flags;
  CoreFlags stack_flags;
  std::string input;
  std::string output;
  std::string truth;
  double rate = 0;
  bool json = false;
  std::string filter = cellular::kDefaultStackFilter;
};

// `highest` is the distance from black to white.
cellular::DenoisingScore score_of(cv::Mat image, cv::Mat truth, double highest) {
  make_plain(image, truth);
  const auto mean = [&](int norm) {
    return cv::norm(image, truth, norm) / static_cast<double>(image.total() * image.channels());
  };
  return {mean(cv::NORM_L1) * 255 / highest,
          10 * std::log10(highest * highest / mean(cv::NORM_L2SQR))};
}

cv::Mat read_truth(const std::string& path, const Frame& noisy) {
  cv::Mat truth = read_image(path).pixels;
  cv::Mat image = noisy.pixels;
  cv::Mat plain_truth = truth;
  make_plain(image, plain_truth);
  if (plain_truth.size() == image.size() && plain_truth.type() == image.type()) return truth;
  throw cellular::InvalidArgument("'" + path + "' and '" + noisy.path +
                                  "' differ in their size or depth, or only one is grey");
}

Json json_of(const cellular::StackFindings& found) {
  return {{"black", found.levels.black},         {"white", found.levels.white},
          {"impulses", name_of(found.impulses)}, {"share", found.share},
          {"mosaic", found.is_mosaic},           {"choice", found.choice}};
}

Json json_of(const cellular::DenoiserFindings& found) {
  return {{"noise", found.noise},
          {"color_noise", found.color_noise},
          {"impulses", name_of(found.impulses)},
          {"share", found.share}};
}

/// The Denoiser, on frames in their own memory.
class FrameCleaner {
 public:
  FrameCleaner(cellular::OptionValues values, cellular::StackFilter filter)
      : values_(std::move(values)), filter_(std::move(filter)) {}

  void clean(const Frame& frame, bool is_video) {
    const bool is_interlaced = frame.coded && has_fields(*frame.coded);
    const auto run = [&](size_t part, const cellular::Image& image) {
      if (part == denoisers_.size())
        denoisers_.emplace_back(values_.denoiser, values_.execution).set_filter(filter_);
      const auto result = cellular::FrameBuffer::of(image);
      is_video ? denoisers_[part].next(image, result, is_interlaced)
               : denoisers_[part].apply(image, result);
    };
    const auto run_on = [&](size_t part, const cv::Mat& values, int depth) {
      cellular::Image image = cv::cellmat::imageOf("IN", values);
      image.depth = depth > cellular::kMinDepth ? depth : cellular::kMaxDepth;
      run(part, image);
    };
    if (is_core_yuv(frame)) return run(0, image_in(frame));
    if (frame.pixels.empty()) {
      // Going through RGB would lose more than cleaning the planes apart does.
      const std::vector<cv::Mat> planes = yuv_planes_of(*frame.coded);
      for (size_t i = 0; i < planes.size(); ++i)
        run_on(i, planes[i], layout_of(*frame.coded).comp[0].depth);
      return;
    }
    const int depth = format_for(frame, values_.samples).depth;
    if (frame.pixels.channels() != 2) return run_on(0, frame.pixels, depth);
    cv::Mat grey;
    cv::extractChannel(frame.pixels, grey, 0);
    run_on(0, grey, depth);
    cv::insertChannel(grey, frame.pixels, 0);
  }

  const cellular::DenoiserFindings& findings() const { return denoisers_.front().findings(); }

 private:
  cellular::OptionValues values_;
  cellular::StackFilter filter_;
  std::deque<cellular::Denoiser> denoisers_;
};

/// What is filtered on its own: an image, or a plane of one in YUV; or a field of either.
struct Part {
  cv::Mat values;
  cellular::SampleFormat format;

  bool operator==(const Part& other) const {
    return values.size() == other.values.size() && values.type() == other.values.type() &&
           format == other.format;
  }
};

std::vector<Part> parts_of(const Frame& frame, const cellular::SampleFormat& asked) {
  std::vector<Part> parts;
  if (!frame.pixels.empty()) parts.push_back({frame.pixels, format_for(frame, asked)});
  for (const cv::Mat& plane :
       frame.pixels.empty() ? yuv_planes_of(*frame.coded) : std::vector<cv::Mat>()) {
    parts.push_back({plane,
                     {.filtered = asked.filtered >> parts.size() & 1,
                      .depth = layout_of(*frame.coded).comp[0].depth,
                      .limited_range = frame.coded->color_range != AVCOL_RANGE_JPEG,
                      .chroma = !parts.empty()}});
  }
  if (!frame.coded || !has_fields(*frame.coded) || parts.back().values.rows < 2) return parts;
  std::vector<Part> fields;
  for (const auto& [values, format] : parts) {
    for (const int row : {0, 1}) {
      fields.push_back({cv::Mat((values.rows + 1 - row) / 2, values.cols, values.type(),
                                values.data + row * values.step, 2 * values.step),
                        format});
    }
  }
  return fields;
}

class Denoising {
 public:
  explicit Denoising(const DenoiseRequest& request) : request_(request) {
    require_fit(request.command, footage_.has_several_frames(), {"--truth"});
    footage_.keeps_sizes = true;
    footage_.keeps_yuv = footage_.kind() == Footage::Kind::video && request.truth.empty();
    // One image may be cleaned in its place.
    if (!footage_.holds_only_pixels()) outputs_.protect(footage_.files());
    output_ = &outputs_.add(request.output, {.extension = "", .is_filtered = true});
    if (request.command.count("--filter") == 0 || denoiser_.filter().has_camera()) {
      refuse_flags(request.command,
                   {"--high-bits", "--limited-range", "--chroma", "--filtered-channels"},
                   "without a stack filter; add --filter auto");
      cleaner_.emplace(values_, denoiser_.filter());
    } else {
      refuse_flags(request.command, {"--preset", "--strength", "--bayer"},
                   "on a stack filter; leave out --filter");
    }
    if (denoiser_.filter().is_temporal() && !footage_.has_several_frames())
      warn("this filter is made for video, and may leave most of one image's noise");
  }

  void run() {
    Scores scores;
    size_t frames = 0;
    for (; const std::optional<Frame> frame = footage_.next(); ++frames) {
      if (!request_.truth.empty()) {
        scores = score(*frame);
      } else if (!cleaner_ &&
                 (footage_.kind() == Footage::Kind::video ||
                  (denoiser_.filter().is_temporal() && footage_.has_several_frames()))) {
        push(*frame);
      } else {
        apply(*frame);
      }
    }
    drain();
    outputs_.finish();
    if (!request_.json) return print(scores);
    Json json = json_by_method(scores);
    if (frames > 1) json["frames"] = frames;
    json["findings"] = cleaner_ ? json_of(cleaner_->findings()) : json_of(findings_);
    if (cleaner_ && frames > 1) json["cuts"] = cuts_;
    print(json);
  }

 private:
  // The files of a folder need not be alike, so nothing is carried from one to the next.
  void apply(const Frame& image) {
    if (cleaner_) {
      if (image.pixels.empty())
        refuse_flags(request_.command, {"--depth"}, "on a video in YUV, which names its own");
      cleaner_->clean(image, footage_.kind() == Footage::Kind::video ||
                                 footage_.kind() == Footage::Kind::numbered);
      if (cleaner_->findings().is_cut) cuts_.push_back(image.number);
      return write(image);
    }
    const cellular::SampleFormat format = format_for(image, values_.samples);
    with_views([&](auto view) { denoiser_.apply(view, view, format); }, image.pixels);
    findings_ = denoiser_.findings();
    write(image);
  }

  Scores score(const Frame& image) {
    const cv::Mat truth = read_truth(request_.truth, image);
    const cv::Mat noisy = image.pixels.clone();
    apply(image);
    if (cleaner_) {
      // Scores are on the levels that a stack filter would find.
      with_views(
          [&](auto view) { denoiser_.apply(view, view, format_for(image, values_.samples)); },
          noisy.clone());
      findings_ = denoiser_.findings();
    }
    const double span = findings_.levels.white - findings_.levels.black;
    return {{"noisy", score_of(noisy, truth, span)},
            {"denoised", score_of(image.pixels, truth, span)}};
  }

  // A result takes the place of its own frame, which may have come a few calls ago.
  void push(const Frame& frame) {
    const std::vector<Part> parts = parts_of(frame, values_.samples);
    if (std::exchange(last_parts_, parts) != parts) drain();
    if (frame.pixels.empty()) {
      refuse_flags(request_.command, {"--depth", "--limited-range"},
                   "on a video in YUV, which names its own");
    }
    waiting_.emplace_back(frame, parts);
    bool is_ready = false;
    for (int i = 0; i < std::ssize(parts); ++i) {
      with_views([&](auto input,
                     auto output) { is_ready = denoiser_.push(input, output, parts[i].format, i); },
                 parts[i].values, waiting_.front().second[i].values);
      if (i == 0) findings_ = denoiser_.findings();
    }
    if (!is_ready) return;
    write(waiting_.front().first);
    waiting_.pop_front();
  }

  void drain() {
    for (const auto& [frame, parts] : std::exchange(waiting_, {})) {
      for (int i = 0; i < std::ssize(parts); ++i)
        with_views([&](auto output) { denoiser_.drain(output, i); }, parts[i].values);
      write(frame);
    }
    denoiser_.reset();
  }

  void write(const Frame& frame) {
    output_->put(frame);
    outputs_.write(frame);
  }

  const DenoiseRequest& request_;
  const cellular::OptionValues values_ = [&] {
    const cellular::SampleFormat samples = request_.stack_flags.values().samples;
    cellular::OptionValues values = request_.flags.values();
    values.samples = samples;
    return values;
  }();
  cellular::StackDenoiser denoiser_{find_filter(request_.filter), values_.execution};
  Footage footage_ = input_for(request_.output, request_.input, request_.rate);
  Outputs outputs_{{request_.truth}, &footage_};
  Output* output_ = nullptr;
  std::deque<std::pair<Frame, std::vector<Part>>> waiting_;
  std::vector<Part> last_parts_;
  std::optional<FrameCleaner> cleaner_;  ///< Unless only a stack filter is wanted.
  std::vector<size_t> cuts_;
  cellular::StackFindings findings_;  ///< Of the last image, or of its luma.
};

}  // namespace

void add_denoise(CLI::App& program) {
  add_command<DenoiseRequest>(program, "denoise", "Remove the noise from an image or a video",
                              [](const DenoiseRequest& request) { Denoising(request).run(); });
}

}  // namespace cellmat
