// What the GStreamer elements add to the core: time, memory and threads.
#include <gst/app/app.h>

#include <iostream>
#include <list>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "cellular/flow.h"
#include "cellular/stack_filter.h"
#include "cellular/stereo.h"
#include "cellular/superpixels.h"
#include "common/ref.h"
#include "harness.h"

#include "scaling.h"
#include "table.h"

namespace benchmark {
namespace {

using cellmat::adopt;
using cellmat::Ref;
using cellular::View;

const cv::Size kFullHd{1920, 1080};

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
    play();
  }
  ~Pipeline() { stop(); }

  void play() { gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING); }
  void stop() { gst_element_set_state(pipeline_.get(), GST_STATE_NULL); }

  /// Lends the frame's memory to the appsrc of that name.
  void push(const char* source, const cv::Mat& frame) {
    gst_app_src_push_buffer(
        GST_APP_SRC(element(source).get()),
        gst_buffer_new_wrapped_full(GST_MEMORY_FLAG_READONLY, frame.data, frame.total(), 0,
                                    frame.total(), nullptr, nullptr));
  }

  void pull(int frames = 1) {
    for (int i = 0; i < frames; ++i) {
      if (!adopt(
              gst_app_sink_try_pull_sample(GST_APP_SINK(element("out").get()), 60 * GST_SECOND))) {
        throw std::runtime_error("a pipeline gave no frame");
      }
    }
  }

 private:
  Ref<GstElement> element(const char* name) const {
    return adopt(gst_bin_get_by_name(GST_BIN(pipeline_.get()), name));
  }

  Ref<GstElement> pipeline_;
};

template <class T>
View<T> view_of(const cv::Mat& plane) {
  return {reinterpret_cast<T*>(plane.data), plane.cols, plane.rows, static_cast<int>(plane.step)};
}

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

// Races elements against the core calls that they make, on the two views of a scene. Flow takes
// them in turn.
class Overhead {
 public:
  using CoreCall = std::function<void(const cv::Mat& frame, const cv::Mat& other)>;

  explicit Overhead(const Settings& settings) : settings_(settings) {
    const Path scene = entries_of(settings.data / "stereo").front();
    cv::cvtColor(tiled(read_image(scene / "left.png", cv::IMREAD_COLOR), kFullHd), views_[0],
                 cv::COLOR_BGR2YUV_I420);
    cv::cvtColor(tiled(read_image(scene / "right.png", cv::IMREAD_COLOR), kFullHd), views_[1],
                 cv::COLOR_BGR2YUV_I420);
  }

  void add(const std::string& element, const CoreCall& core) {
    const bool is_stereo = element.starts_with("dlsstereo");
    const bool is_flow = element.starts_with("dlsflow");
    const std::string source =
        " format=time "
        "caps=video/x-raw,format=I420,width=1920,height=1080,colorimetry=bt709,framerate=25/1 ! ";
    Pipeline pipeline((is_stereo ? "appsrc name=other" + source + "e.sink_right " : "") +
                      "appsrc name=in" + source + element +
                      " name=e backend=cpu n-threads=" + std::to_string(settings_.threads));
    const auto method = [&](const CoreCall& call) {
      return Method{"", [=, this, turn = 0]() mutable {
                      call(views_[is_flow ? turn++ % 2 : 0], views_[1]);
                      return cv::Mat();
                    }};
    };
    const std::vector<Method> methods{method(core),
                                      method([&](const cv::Mat& frame, const cv::Mat& other) {
                                        if (is_stereo) pipeline.push("other", other);
                                        pipeline.push("in", frame);
                                        pipeline.pull();
                                      })};
    for (const Method& first_frame : methods) first_frame.run();
    const std::vector<Lap> laps = race(methods, settings_);
    table_.add({element, fixed(laps[0].milliseconds), fixed(laps[1].milliseconds),
                fixed(laps[1].milliseconds / laps[0].milliseconds)});
  }

  const Table& table() const { return table_; }

 private:
  const Settings& settings_;
  std::array<cv::Mat, 2> views_;
  Table table_{"Elements, 1920x1080 I420",
               {"Element", "Core, ms", "Element, ms", "Element / core"}};
};

void measure_overhead(const Settings& settings) {
  const cellular::Execution execution = settings.execution();
  const cv::Mat filtered(kFullHd.height * 3 / 2, kFullHd.width, CV_8U);
  const cv::Mat narrow(kFullHd, CV_16U);
  const cv::Mat wide(kFullHd, CV_32S);
  const cv::Mat vectors(kFullHd, CV_32FC2);
  const cellular::Picture picture{cellular::PixelFormat::bgrx, view_of<std::uint8_t>(wide)};
  Overhead overhead(settings);

  cellular::StackDenoiser denoiser(cellular::StackFilter::built_in("impulse"), execution);
  overhead.add("stackfilter filter=impulse", [&](const cv::Mat& frame, const cv::Mat& /*other*/) {
    for (int i = 0; i < 3; ++i) {
      denoiser.apply(view_of<const std::uint8_t>(planes_of(frame)[i]),
                     view_of<std::uint8_t>(planes_of(filtered)[i]),
                     {.limited_range = true, .chroma = i > 0});
    }
  });

  cellular::SuperpixelSegmenter segmenter({}, execution);
  const auto segmenting = [&](const cellular::SuperpixelOutputs& outputs) {
    return [&, outputs](const cv::Mat& frame, const cv::Mat& /*other*/) {
      segmenter.compute(image_of(frame), outputs);
    };
  };
  overhead.add("spasm output=raw", segmenting({.encoded = view_of<std::uint16_t>(narrow)}));
  overhead.add("spasm output=meta", segmenting({.labels = view_of<std::int32_t>(wide)}));
  overhead.add("spasm output=picture", segmenting({.picture = picture}));

  cellular::StereoMatcher matcher({}, execution);
  const auto matching = [&](const cellular::StereoOutputs& outputs) {
    return [&, outputs](const cv::Mat& left, const cv::Mat& right) {
      matcher.compute(image_of(left), image_of(right), outputs);
    };
  };
  overhead.add("dlsstereo output=raw", matching({.encoded = view_of<std::uint16_t>(narrow)}));
  overhead.add("dlsstereo output=meta", matching({.disparity = view_of<float>(wide)}));
  overhead.add("dlsstereo output=picture", matching({.picture = picture}));

  cellular::FlowEstimator estimator({}, execution);
  const auto following = [&](const cellular::FlowOutputs& outputs) {
    return [&, outputs](const cv::Mat& frame, const cv::Mat& /*other*/) {
      estimator.next(image_of(frame), outputs);
    };
  };
  overhead.add("dlsflow output=raw", following({.flow = view_of<cellular::FlowVector>(vectors)}));
  overhead.add("dlsflow output=meta", following({.flow = view_of<cellular::FlowVector>(vectors)}));
  overhead.add("dlsflow output=picture", following({.picture = picture}));
  std::cout << overhead.table();
}

// All four elements, on the machine's threads.
std::string chain(cv::Size size) {
  return cv::format("videotestsrc pattern=ball ! video/x-raw,format=I420,width=%d,height=%d ! ",
                    size.width, size.height) +
         "stackfilter backend=cpu ! spasm output=meta backend=cpu ! dlsflow output=meta "
         "backend=cpu ! dlsstereo packing=top-bottom output=raw backend=cpu";
}

void measure_memory() {
  Table table("Elements, heap in kB", {"After", "10", "100", "1,000", "10,000"});
  Pipeline pipeline(chain({96, 64}));
  const auto measure = [&](const char* what, int most, const std::function<void()>& step) {
    Table::Row row{what};
    for (int done = 1, next = 10; done <= most; ++done) {
      step();
      if (done != next) continue;
      row.push_back(fixed(bytes_in_use() / 1000, 0));
      next *= 10;
    }
    row.resize(5);
    table.add(row);
  };
  measure("Frames", 10'000, [&] { pipeline.pull(); });
  measure("Restarts", 1'000, [&] {
    pipeline.stop();
    pipeline.play();
    pipeline.pull();
  });
  std::cout << table;
}

void measure_sharing(const Settings& settings) {
  constexpr int kFrames = 160;
  Table table("Elements, pipelines in one process",
              {"Pipelines", "Threads", "Frames a second, in all"});
  for (const int count : {1, 16}) {
    std::list<Pipeline> pipelines;
    for (int i = 0; i < count; ++i) pipelines.emplace_back(chain({320, 240}));
    const auto play = [&] {
      for (int frame = 0; frame < kFrames; frame += count) {
        for (Pipeline& pipeline : pipelines) pipeline.pull();
      }
    };
    play();
    const double milliseconds = time_once(play, settings);
    table.add({std::to_string(count), std::to_string(entries_of("/proc/self/task").size()),
               fixed(kFrames * 1000 / milliseconds, 0)});
  }
  std::cout << table;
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
  measure_sharing(settings);
  measure_memory();
  measure_overhead(settings);
}

}  // namespace benchmark
