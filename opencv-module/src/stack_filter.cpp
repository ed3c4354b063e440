#include "stack_filter.hpp"

namespace cv::cellmat {

Input samplesOf(const char* name, InputArray array) {
  Input samples(array);
  const Mat& mat = samples.mat();
  requirePlane(name, mat);
  if ((mat.depth() != CV_8U && mat.depth() != CV_16U && mat.depth() != CV_32F) ||
      mat.channels() > cellular::kMaxStackChannels) {
    CV_Error_(Error::StsUnsupportedFormat,
              ("%s is %s; it must be CV_8U, CV_16U or CV_32F, with 1 to %d channels", name,
               typeToString(mat.type()).c_str(), cellular::kMaxStackChannels));
  }
  return samples;
}

// The bytes of a filter file, which has a version and a checksum of its own.
void writeFilter(FileStorage& storage, const char* key, const cellular::StackFilter& filter) {
  String bytes = guarded([&] { return filter.bytes(); });
  storage << key << Mat(1, static_cast<int>(bytes.size()), CV_8UC1, bytes.data());
}

std::optional<cellular::StackFilter> readFilter(const FileNode& parent, const char* key) {
  if (!parent.isMap() || parent[key].empty()) return {};
  const Mat bytes = parent[key].isMap() ? parent[key].mat() : Mat();
  return guarded([&] {
    return cellular::StackFilter::from_bytes({bytes.ptr<char>(), bytes.total() * bytes.elemSize()},
                                             key);
  });
}

void StackFilterImpl::toFile(const String& path) const {
  guarded([&] { filter_.save(path); });
}

void StackFilterImpl::run(InputArray src, OutputArray dst, bool isVideo) {
  if (isVideo && filter_.latency() > 0) {
    CV_Error(Error::StsBadArg,
             "this filter needs later frames, which applyNext lacks; use the stackfilter element");
  }
  const Input input = samplesOf("src", src);
  Result result("dst", dst, input.mat().size(), input.mat().type());
  withSampleType(input.mat(), [&]<class T>(T /*sample*/) {
    cellular::StackDenoiser& denoiser = *engine_.core(filter_, settings_);
    if (isVideo) {
      denoiser.push(input.view<const T>(), result.view<T>(), formatOf(input.mat()));
    } else {
      denoiser.apply(input.view<const T>(), result.view<T>(), formatOf(input.mat()));
    }
    findings_ = denoiser.findings();
  });
  result.deliver();
}

void StackFilterImpl::write(FileStorage& storage) const {
  WithSamples::write(storage);
  writeFilter(storage, kFilter, filter_);
}

void StackFilterImpl::read(const FileNode& node) {
  const std::optional<cellular::StackFilter> filter = readFilter(node, kFilter);
  settings_.read(node, {kFilter});
  filter_ = filter.value_or(filter_);
  engine_.discard();
}

Ptr<StackFilter> StackFilter::create(const String& builtIn) {
  return guarded(
      [&] { return makePtr<StackFilterImpl>(cellular::StackFilter::built_in(builtIn)); });
}

Ptr<StackFilter> StackFilter::fromFile(const String& path) {
  return guarded([&] { return makePtr<StackFilterImpl>(cellular::StackFilter::load(path)); });
}

}  // namespace cv::cellmat
