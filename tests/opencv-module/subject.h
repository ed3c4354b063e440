// The four classes that turn images into a result, behind one interface.
#pragma once

#include <opencv2/cellmat.hpp>

#include "fixtures.h"

namespace cv::cellmat {

// One object. Those that take a single image ignore the second.
struct Subject {
  std::function<void(InputArray, InputArray, InputOutputArray)> run;
  std::function<void(int)> setBackend;
  std::function<int()> getBackend;
  std::function<void(int device, void* stream)> place;

  template <class Object, class Run>
  Subject(const Ptr<Object>& object, Run call)
      : run([=](InputArray a, InputArray b, InputOutputArray out) { call(*object, a, b, out); }),
        setBackend([=](int backend) { object->setBackend(backend); }),
        getBackend([=] { return object->getBackend(); }),
        place([=](int device, void* stream) {
          object->setCudaDeviceId(device);
          object->setCudaStream(stream);
        }) {}

  Mat operator()(InputArray first, InputArray second) const {
    Mat result;
    run(first, second, result);
    return result;
  }
};

inline Subject make(const std::string& name) {
  if (name == "StereoDLS") {
    return {StereoDLS::create(0, 16),
            [](auto& o, auto& a, auto& b, auto& c) { o.compute(a, b, c); }};
  }
  if (name == "OpticalFlowDLS") {
    return {OpticalFlowDLS::create(), [](auto& o, auto& a, auto& b, auto& c) { o.calc(a, b, c); }};
  }
  if (name == "SuperpixelSPASM") {
    return {SuperpixelSPASM::create(50), [](auto& o, auto& a, auto&, auto& c) { o.compute(a, c); }};
  }
  return {StackFilter::create(), [](auto& o, auto& a, auto&, auto& c) { o.apply(a, c); }};
}

inline auto everyClass() {
  return testing::Values("StereoDLS", "OpticalFlowDLS", "SuperpixelSPASM", "StackFilter");
}

}  // namespace cv::cellmat
