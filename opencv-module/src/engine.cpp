#include "engine.hpp"

#include <opencv2/core/utility.hpp>

namespace cv::cellmat {
namespace {

cellular::Backend backendOf(int backend) {
  switch (backend) {
    case BACKEND_AUTO: return cellular::Backend::automatic;
    case BACKEND_CPU: return cellular::Backend::cpu;
    case BACKEND_CUDA: return cellular::Backend::cuda;
    default:
      CV_Error_(Error::StsBadArg,
                ("backend is %d; it must be BACKEND_AUTO, BACKEND_CPU or BACKEND_CUDA", backend));
  }
}

void runOnOpenCVThreads(int count, const std::function<void(int)>& task) {
  parallel_for_(Range(0, count), [&](const Range& tasks) {
    for (int i = tasks.start; i < tasks.end; ++i) task(i);
  });
}

}  // namespace

cellular::Preset presetOf(int preset) {
  switch (preset) {
    case PRESET_FAST: return cellular::Preset::fast;
    case PRESET_BALANCED: return cellular::Preset::balanced;
    case PRESET_QUALITY: return cellular::Preset::quality;
    case PRESET_REFERENCE: return cellular::Preset::reference;
    default:
      CV_Error_(Error::StsBadArg, ("preset is %d; it must be PRESET_FAST, PRESET_BALANCED, "
                                   "PRESET_QUALITY or PRESET_REFERENCE",
                                   preset));
  }
}

cellular::Execution executionOn(int backend) {
  return {.backend = backendOf(backend), .parallel_for = runOnOpenCVThreads};
}

}  // namespace cv::cellmat
