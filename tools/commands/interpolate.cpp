#include <cmath>

#include "cellular/error.h"
#include "commands/options.h"
#include "commands/samples.h"
#include "files/outputs.h"
#include "report/results.h"
#include "views.hpp"

namespace cellmat {
namespace {

using cellular::FrameBuffer, cellular::InvalidArgument;

struct InterpolateRequest {
  explicit InterpolateRequest(CLI::App& app)
      : command(app), flags(app, cellular::Capability::interpolation) {
    app.add_option("IN", input,
                   "A video, a folder, or files such as %04d.png; or the earlier of two images")
        ->required();
    CLI::Option* const second_option = app.add_option("SECOND", second, "The later image");
    app.add_option("-o,--output", output, "A video, numbered files or, for two images, an image")
        ->required();
    app.add_option("--fps", rate,
                   "The output's frame rate; by default twice the input's, or with --rate the same")
        ->check(positive() & CLI::Range(1e-3, 1e4))
        ->excludes(second_option);
    app.add_option("--rate", speed, "The speed: 0.25 is four times slower")
        ->check(positive() & CLI::Range(1e-3, 1e3))
        ->excludes(second_option);
    app.add_option("--input-fps", input_rate,
                   "The frame rate of images, or of a stream with no times; by default 25")
        ->check(positive())
        ->excludes(second_option);
    app.add_option("--time", time, "For two images: from 0 at the first to 1 at the second")
        ->check(CLI::Range(0., 1.))
        ->capture_default_str()
        ->needs(second_option);
    add_json(app, json);
  }

  const CLI::App& command;
  CoreFlags flags;
  std::string input;
  std::string second;
  std::string output;
  double rate = 0;
  double speed = 1;
  double input_rate = 0;
  double time = 0.5;
  bool json = false;
};

/// With the same description, and memory of its own.
Frame blank_like(Frame frame) {
  if (!frame.pixels.empty()) {
    frame.pixels = cv::Mat(frame.pixels.size(), frame.pixels.type());
  } else {
    frame.coded = owned(av_frame_clone(frame.coded.get()), av_frame_free);
    checked(av_frame_make_writable(frame.coded.get()));
  }
  return frame;
}

// An image file may be grey among colours.
void make_alike(Frame& frame, const Frame* last) {
  cv::Mat& pixels = frame.pixels = without_grey_alpha(frame.pixels);
  if (last == nullptr || frame.coded) return;
  require_same_size(*last, frame.path, pixels);
  if (last->pixels.type() != pixels.type()) {
    throw InvalidArgument("'" + last->path + "' and '" + frame.path +
                          "' differ in their depth or their channels");
  }
}

void between_images(const InterpolateRequest& request, cellular::FrameInterpolator& interpolator) {
  const Footage first_file(request.input);
  if (first_file.has_several_frames())
    throw InvalidArgument("'" + request.input + "' has several frames, so leave out SECOND");
  Outputs outputs({request.input, request.second});
  Output& output = outputs.add(request.output, {});
  Frame first = read_image(request.input);
  Frame second = read_image(request.second);
  make_alike(first, nullptr);
  make_alike(second, &first);
  const Frame result = blank_like(first);
  interpolator.compute(image_in(first), image_in(second), request.time,
                       FrameBuffer::of(image_in(result)));
  output.put(result);
  outputs.write();
  outputs.finish();
  if (request.json) return print(Json{{"cut", interpolator.is_cut()}});
  if (interpolator.is_cut())
    warn("the images seem to show different scenes, so the result is the nearer one");
}

class Retimed {
 public:
  Retimed(const InterpolateRequest& request, cellular::FrameInterpolator& interpolator)
      : request_(request), interpolator_(interpolator) {
    if (!footage_.has_several_frames())
      throw InvalidArgument("'" + request.input + "' has one frame, so SECOND is required");
    footage_.keeps_sizes = footage_.keeps_yuv = footage_.kind() == Footage::Kind::video;
    outputs_.protect(footage_.files());
    output_ = &outputs_.add(request.output,
                            {.is_filtered = true, .retiming = Retiming{rate_, request.speed}});
  }

  void run() {
    const double duration = 1 / av_q2d(footage_.rate());
    const double step = request_.speed / av_q2d(rate_);
    // Containers such as Matroska round times to a millisecond.
    const double tolerance = std::min({1.001e-3, step / 4, duration / 4});
    const auto due = [&] { return static_cast<double>(written_) * step; };
    double earlier = 0;
    for (size_t index = 0; std::optional<Frame> frame = footage_.next(); ++index) {
      prepare(*frame);
      const double time =
          frame->coded ? seconds_of(*frame->coded) : static_cast<double>(index) * duration;
      const bool follows = interpolator_.next(image_in(*frame));
      if (follows && due() < time - tolerance && interpolator_.is_cut())
        cuts_.push_back(frame->number);
      while (due() < time - tolerance)
        write(follows ? drawn(*frame, std::max(due() - earlier, 0.) / (time - earlier)) : *last_);
      if (due() <= time + tolerance) write(*frame);
      last_ = frame;
      earlier = time;
    }
    const AVFrame* const coded = last_.value().coded.get();
    const double lasts = coded != nullptr ? av_q2d(footage_.video()->time_base()) *
                                                static_cast<double>(duration_of(*coded))
                                          : 0;
    while (due() < earlier + std::max(lasts, duration) - tolerance) write(last_.value());
    outputs_.finish();
    if (request_.json) print(Json{{"frames", written_}, {"fps", av_q2d(rate_)}, {"cuts", cuts_}});
  }

 private:
  AVRational output_rate() const {
    if (request_.rate == 0)
      return av_mul_q(footage_.rate(), {request_.command.count("--rate") > 0 ? 1 : 2, 1});
    // 59.94 stands for 60000/1001.
    const double whole = std::round(request_.rate * 1.001);
    if (request_.rate != whole && std::abs(request_.rate - whole / 1.001) < 0.005 && whole > 20)
      return {static_cast<int>(1000 * whole), 1001};
    return av_d2q(request_.rate, 65535);
  }

  void prepare(Frame& frame) {
    if (frame.coded && has_fields(*frame.coded))
      throw InvalidArgument("'" + request_.input + "' is interlaced; deinterlace it first");
    if (frame.pixels.empty() && !is_core_yuv(frame)) {
      warn("'" + request_.input + "' is in " + layout_of(*frame.coded).name +
           ", which is interpolated as RGB");
      frame.pixels = pixels_of(frame.coded, {frame.coded->width, frame.coded->height}, conversion_);
    }
    make_alike(frame, last_ ? &*last_ : nullptr);
  }

  double seconds_of(const AVFrame& frame) {
    if (!last_) first_pts_ = frame.pts;
    return av_q2d(footage_.video()->time_base()) * static_cast<double>(frame.pts - first_pts_);
  }

  Frame drawn(const Frame& like, double time) {
    Frame result = blank_like(like);
    interpolator_.draw(time, FrameBuffer::of(image_in(result)));
    return result;
  }

  void write(Frame frame) {
    frame.number = written_++;
    output_->put(frame);
    outputs_.write(frame);
  }

  const InterpolateRequest& request_;
  cellular::FrameInterpolator& interpolator_;
  Footage footage_{request_.input, request_.input_rate};
  AVRational rate_ = output_rate();
  Outputs outputs_{{}, &footage_};
  Output* output_ = nullptr;
  Filters conversion_;
  std::optional<Frame> last_;
  int64_t first_pts_ = 0;
  size_t written_ = 0;
  std::vector<size_t>
      cuts_;  ///< The input frames that start a scene, of those that were looked at.
};

}  // namespace

void add_interpolate(CLI::App& program) {
  add_command<InterpolateRequest>(
      program, "interpolate",
      "Change a video's frame rate or speed, with new frames along the flow",
      [](const InterpolateRequest& request) {
        const cellular::OptionValues values = request.flags.values();
        cellular::FrameInterpolator interpolator(values.interpolation, values.execution);
        request.second.empty() ? Retimed(request, interpolator).run()
                               : between_images(request, interpolator);
      });
}

}  // namespace cellmat
