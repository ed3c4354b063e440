// What the GStreamer elements add to the core's time.
#include <gst/app/app.h>

#include <iostream>
#include <opencv2/imgproc.hpp>

#include "common/ref.h"
#include "scenes.h"

namespace benchmark {
namespace {

using cellmat::adopt;
using cellmat::Ref;

// A launch line that ends in an appsink.
class Pipeline {
 public:
  explicit Pipeline(const std::string& line) {
    GError* error = nullptr;
    GstElement* made = gst_parse_launch_full(
        (line + " ! appsink name=out sync=0 max-buffers=1 enable-last-sample=0").c_str(), nullptr,
        GST_PARSE_FLAG_FATAL_ERRORS, &error);
    if (error) throw std::runtime_error(adopt(error)->message);
    pipeline_.reset(GST_ELEMENT(gst_object_ref_sink(made)));
    gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING);
  }
  ~Pipeline() { gst_element_set_state(pipeline_.get(), GST_STATE_NULL); }

  /// Lends the frame's memory to the appsrc of that name.
  void push(const char* source, const cv::Mat& frame) {
    gst_app_src_push_buffer(
        GST_APP_SRC(element(source).get()),
        gst_buffer_new_wrapped_full(GST_MEMORY_FLAG_READONLY, frame.data, frame.total(), 0,
                                    frame.total(), nullptr, nullptr));
  }

  void pull() {
    if (!adopt(gst_app_sink_try_pull_sample(GST_APP_SINK(element("out").get()), 60 * GST_SECOND)))
      throw std::runtime_error("a pipeline gave no frame");
  }

 private:
  Ref<GstElement> element(const char* name) const {
    return adopt(gst_bin_get_by_name(GST_BIN(pipeline_.get()), name));
  }

  Ref<GstElement> pipeline_;
};

std::array<cv::Mat, 3> planes_of(const cv::Mat& i420) {
  std::uint8_t* chroma = i420.data + kFullHd.area();
  return {i420.rowRange(0, kFullHd.height), cv::Mat(kFullHd / 2, CV_8U, chroma),
          cv::Mat(kFullHd / 2, CV_8U, chroma + kFullHd.area() / 4)};
}

cellular::Image image_of(const cv::Mat& i420) {
  cellular::Image image{.format = cellular::PixelFormat::yuv420,
                        .width = kFullHd.width,
                        .height = kFullHd.height,
                        .matrix = cellular::YuvMatrix::bt709};
  const auto planes = planes_of(i420);
  for (int i = 0; i < 3; ++i) image.planes[i] = {planes[i].data, static_cast<int>(planes[i].step)};
  return image;
}

using CoreCall = std::function<void(const cv::Mat& frame, const cv::Mat& other)>;

// Races an element against the core call that it makes, on the two views of a scene. Flow takes
// them in turn.
Table::Row overhead_of(const std::string& element, const CoreCall& core,
                       const std::array<cv::Mat, 2>& views, const Settings& settings) {
  const bool is_stereo = element.starts_with("dlsstereo");
  const bool is_flow = element.starts_with("dlsflow");
  const std::string source =
      " format=time "
      "caps=video/x-raw,format=I420,width=1920,height=1080,colorimetry=bt709,framerate=25/1 ! ";
  Pipeline pipeline((is_stereo ? "appsrc name=other" + source + "e.sink_right " : "") +
                    "appsrc name=in" + source + element +
                    " name=e backend=cpu n-threads=" + std::to_string(settings.threads));
  const CoreCall through_element = [&](const cv::Mat& frame, const cv::Mat& other) {
    if (is_stereo) pipeline.push("other", other);
    pipeline.push("in", frame);
    pipeline.pull();
  };
  const auto on_the_views = [&](const CoreCall& call) -> Call {
    call(views[1], views[1]);  // So that flow has a frame before the first that is timed.
    return [&, turn = 0]() mutable { call(views[is_flow ? turn++ % 2 : 0], views[1]); };
  };
  return overheads(element, {on_the_views(core), on_the_views(through_element)}, settings);
}

void load_plugin(const Settings& settings) {
  if (settings.cpu_time) {
    throw std::runtime_error(
        "elements run on threads of their own, so they cannot take --cpu-time");
  }
  gst_init(nullptr, nullptr);
  GError* error = nullptr;
  if (!adopt(gst_plugin_load_file(CELLMAT_PLUGIN, &error)))
    throw std::runtime_error(adopt(error)->message);
}

}  // namespace

void run_elements(const Settings& settings) {
  load_plugin(settings);
  const StereoScene scene = StereoScene::of_size(kFullHd, settings);
  std::array<cv::Mat, 2> views;
  cv::cvtColor(scene.left, views[0], cv::COLOR_BGR2YUV_I420);
  cv::cvtColor(scene.right, views[1], cv::COLOR_BGR2YUV_I420);
  Table table("Elements, 1920x1080 I420", {"Element", "Core, ms", "Element / core"});
  const auto add = [&](const char* element, const CoreCall& core) {
    table.add(overhead_of(element, core, views, settings));
  };

  const cellular::Execution execution = settings.execution();
  const cv::Mat filtered(kFullHd.height * 3 / 2, kFullHd.width, CV_8U);
  const cv::Mat narrow(kFullHd, CV_16U);
  const cv::Mat wide(kFullHd, CV_32S);
  const cv::Mat vectors(kFullHd, CV_32FC2);
  const cellular::Picture picture{cellular::PixelFormat::bgrx, viewOf<std::uint8_t>(wide)};

  cellular::StackDenoiser denoiser(cellular::StackFilter::built_in("impulse"), execution);
  add("stackfilter filter=impulse", [&](const cv::Mat& frame, const cv::Mat& /*other*/) {
    for (int i = 0; i < 3; ++i) {
      denoiser.apply(viewOf<const std::uint8_t>(planes_of(frame)[i]),
                     viewOf<std::uint8_t>(planes_of(filtered)[i]),
                     {.limited_range = true, .chroma = i > 0});
    }
  });

  cellular::SuperpixelSegmenter segmenter({}, execution);
  const auto segment = [&](const cellular::SuperpixelOutputs& outputs) {
    return [&, outputs](const cv::Mat& frame, const cv::Mat& /*other*/) {
      segmenter.compute(image_of(frame), outputs);
    };
  };
  add("spasm output=raw", segment({.encoded = viewOf<std::uint16_t>(narrow)}));
  add("spasm output=meta", segment({.labels = viewOf<std::int32_t>(wide)}));
  add("spasm output=picture", segment({.picture = picture}));

  cellular::StereoMatcher matcher({}, execution);
  const auto match = [&](const cellular::StereoOutputs& outputs) {
    return [&, outputs](const cv::Mat& left, const cv::Mat& right) {
      matcher.compute(image_of(left), image_of(right), outputs);
    };
  };
  add("dlsstereo output=raw", match({.encoded = viewOf<std::uint16_t>(narrow)}));
  add("dlsstereo output=meta", match({.disparity = viewOf<float>(wide)}));
  add("dlsstereo output=picture", match({.picture = picture}));

  cellular::FlowEstimator estimator({}, execution);
  const auto follow = [&](const cellular::FlowOutputs& outputs) {
    return [&, outputs](const cv::Mat& frame, const cv::Mat& /*other*/) {
      estimator.next(image_of(frame), outputs);
    };
  };
  add("dlsflow output=raw", follow({.flow = viewOf<cellular::FlowVector>(vectors)}));
  add("dlsflow output=meta", follow({.flow = viewOf<cellular::FlowVector>(vectors)}));
  add("dlsflow output=picture", follow({.picture = picture}));
  std::cout << table;
}

}  // namespace benchmark
