// What a call through OpenCV or Python adds to the core's, at 1080p.
#ifdef CELLMAT_PYTHON_PATH
#include <pybind11/embed.h>
#endif

#include <iostream>
#include <opencv2/cellmat.hpp>

#include "scenes.h"

namespace benchmark {
namespace {

#ifdef CELLMAT_PYTHON_PATH
namespace py = pybind11;

class Python {
 public:
  Python(const cv::Mat& first, const cv::Mat& second, int threads) {
    py::module_::import("sys").attr("path").attr("insert")(0, CELLMAT_PYTHON_PATH);
    names_["cellmat"] = py::module_::import("cellmat");
    names_["place"] = py::dict(py::arg("backend") = "cpu", py::arg("threads") = threads);
    for (const auto& [name, mat] : {std::pair{"first", first}, {"second", second}}) {
      const auto bytes = py::memoryview::from_memory(mat.data, mat.dataend - mat.data);
      names_[name] = py::module_::import("numpy").attr("asarray")(bytes).attr("reshape")(
          mat.rows, mat.cols, mat.channels());
    }
  }

  /// A call that makes a new array each time, as most code does.
  Call call(const std::string& object, const std::string& method) const {
    const py::object function =
        py::eval("lambda made=cellmat." + object + ": made." + method, names_);
    return [function] { function(); };
  }

 private:
  py::scoped_interpreter interpreter_;
  py::dict names_;
};
#else
struct Python {
  Python(const cv::Mat& /*first*/, const cv::Mat& /*second*/, int /*threads*/) {}
  static Call call(const std::string& /*object*/, const std::string& /*method*/) { return {}; }
};
#endif

template <class Object>
cv::Ptr<Object> on_the_cpu(const cv::Ptr<Object>& object) {
  object->setBackend(cv::cellmat::BACKEND_CPU);
  return object;
}

}  // namespace

void run_faces(const Settings& settings) {
  namespace face = cv::cellmat;
  constexpr auto kFast = cellular::Preset::fast;
  const StereoScene scene = StereoScene::of_size(kFullHd, settings);
  const cv::Mat& first = scene.left;
  const cv::Mat& second = scene.right;
  const cellular::Image a = imageOf("first", first);
  const cellular::Image b = imageOf("second", second);
  const Python python(first, second, settings.threads);

  Table table("Faces, 1920x1080 BGR", {"Work", "Core, ms", "OpenCV / core", "Python / core"});
  const auto add = [&](const char* work, std::vector<Call> calls) {
    if (!calls.back()) calls.pop_back();  // The build has no Python.
    Table::Row row = overheads(work, calls, settings);
    row.resize(4);
    table.add(row);
  };

  cv::Mat result(kFullHd, CV_8UC3);
  cellular::StackDenoiser denoiser(cellular::StackFilter::built_in("impulse"),
                                   settings.execution());
  const auto filter = on_the_cpu(face::StackFilter::create("impulse"));
  add("Stack filter, impulse", {[&] {
                                  denoiser.apply(viewOf<const uint8_t>(first),
                                                 viewOf<uint8_t>(result), {.channels = 3});
                                },
                                [&] { filter->apply(first, result); },
                                python.call("StackFilter('impulse', **place)", "apply(first)")});

  result.create(kFullHd, CV_32S);
  cellular::SuperpixelSegmenter segmenter({.effort = cellular::SuperpixelEffort::of(kFast)},
                                          settings.execution());
  const auto spasm = on_the_cpu(face::SuperpixelSPASM::create());
  spasm->setPreset(face::PRESET_FAST);
  add("Superpixels, fast",
      {[&] { segmenter.compute(a, {.labels = viewOf<int32_t>(result)}); },
       [&] { spasm->compute(first, result); },
       python.call("SuperpixelSegmenter(preset='fast', **place)", "compute(first)")});

  result.create(kFullHd, CV_16S);
  cellular::StereoMatcher matcher({.effort = cellular::StereoEffort::of(kFast)},
                                  settings.execution());
  const auto stereo = on_the_cpu(face::StereoDLS::create());
  stereo->setPreset(face::PRESET_FAST);
  add("Stereo, fast",
      {[&] { matcher.compute(a, b, {.sixteenths = viewOf<int16_t>(result)}); },
       [&] { stereo->compute(first, second, result); },
       python.call("StereoMatcher(preset='fast', **place)", "compute(first, second)")});

  result.create(kFullHd, CV_32FC2);
  cellular::FlowEstimator estimator({.effort = cellular::FlowEffort::of(kFast)},
                                    settings.execution());
  const auto flow = on_the_cpu(face::OpticalFlowDLS::create(face::PRESET_FAST));
  add("Flow, fast",
      {[&] { estimator.compute(a, b, {.flow = viewOf<cellular::FlowVector>(result)}); },
       [&] { flow->calc(first, second, result); },
       python.call("FlowEstimator(preset='fast', **place)", "compute(first, second)")});
  std::cout << table;
}

}  // namespace benchmark
