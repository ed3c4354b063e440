#include "cellular/flow.h"

#include "engine.hpp"
#include "result.hpp"
#include "views.hpp"

namespace cv::cellmat {
namespace {

using Options = cellular::FlowOptions;

Mat initialFlowOf(InputArray flow) {
  if (!flow.empty() && (flow.type() != CV_32FC2 || flow.dims() > 2)) {
    CV_Error_(Error::StsUnsupportedFormat,
              ("flow is %s in %d dimensions; an initial flow must be CV_32FC2 in 2, or empty",
               typeToString(flow.type()).c_str(), flow.dims()));
  }
  return flow.getMat();
}

class OpticalFlowDLSImpl final
    : public WithPresets<OpticalFlowDLS, cellular::FlowEstimator, Options> {
 public:
  void calc(InputArray I0, InputArray I1, InputOutputArray flow) override {
    calcWithMask(I0, I1, flow, noArray());
  }

  void calcWithMask(InputArray I0, InputArray I1, InputOutputArray flow,
                    OutputArray mask) override {
    const Input firstMat(I0);
    const Input secondMat(I1);
    const cellular::Image first = imageOf("I0", firstMat);
    const cellular::Image second = imageOf("I1", secondMat);
    const Mat initial = useInitialFlow_ ? initialFlowOf(flow) : Mat();
    const Result vectors("flow", flow, firstMat.size(), CV_32FC2);
    const Result consistent("mask", mask, firstMat.size(), CV_8UC1);
    guarded([&] {
      engine_.core()->compute(first, second,
                              {.flow = viewOf<cellular::FlowVector>(vectors.mat()),
                               .consistent = viewOf<uint8_t>(consistent.mat())},
                              viewOf<const cellular::FlowVector>(initial));
    });
    vectors.deliver();
    consistent.deliver();
  }

  void collectGarbage() override { engine_.freeMemory(); }

  void setUseInitialFlow(bool value) override { useInitialFlow_ = value; }
  bool getUseInitialFlow() const override { return useInitialFlow_; }

  void setTemporal(bool value) override { engine_.set(&Options::temporal, value); }
  bool getTemporal() const override { return engine_.options().temporal; }
  void clear() override {
    if (auto* const core = engine_.existingCore()) core->reset();
  }

  void setSeed(int value) override { engine_.set(&Options::seed, static_cast<uint32_t>(value)); }
  int getSeed() const override { return static_cast<int>(engine_.options().seed); }

 private:
  bool useInitialFlow_ = false;
};

}  // namespace

Ptr<OpticalFlowDLS> OpticalFlowDLS::create(int preset) {
  const auto estimator = makePtr<OpticalFlowDLSImpl>();
  estimator->setPreset(preset);
  return estimator;
}

}  // namespace cv::cellmat
