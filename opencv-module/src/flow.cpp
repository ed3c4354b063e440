#include "arrays.hpp"
#include "peers.hpp"
#include "with_search.hpp"

namespace cv::cellmat {
namespace {

constexpr const char* kUseInitialFlow = "use_initial_flow";

Input initialFlowOf(InputArray flow) {
  if (!flow.empty() && (flow.type() != CV_32FC2 || flow.dims() > 2)) {
    CV_Error_(Error::StsUnsupportedFormat,
              ("flow is %s in %d dimensions; an initial flow must be CV_32FC2 in 2, or empty",
               typeToString(flow.type()).c_str(), flow.dims()));
  }
  return Input(flow);
}

class OpticalFlowDLSImpl final : public WithSearch<AsDIS, cellular::FlowEstimator> {
 public:
  OpticalFlowDLSImpl() : WithSearch(cellular::Capability::flow, "cellmat_OpticalFlowDLS") {}

  void calc(InputArray I0, InputArray I1, InputOutputArray flow) override {
    calcWithMask(I0, I1, flow, noArray());
  }

  void calcWithMask(InputArray I0, InputArray I1, InputOutputArray flow,
                    OutputArray mask) override {
    estimate(I0, I1, flow, mask, noArray());
  }

  void calcWithConfidence(InputArray I0, InputArray I1, InputOutputArray flow,
                          OutputArray confidence) override {
    estimate(I0, I1, flow, noArray(), confidence);
  }

  bool isCut() const override {
    return guarded([&] { return lastCore().is_cut(); });
  }

  Vec2d getLevels() const override {
    return vecOf(guarded([&] { return lastCore().levels(); }));
  }

  void collectGarbage() override { engine_.discard(); }

  void setUseInitialFlow(bool value) override { useInitialFlow_ = value; }
  bool getUseInitialFlow() const override { return useInitialFlow_; }

  CELLMAT_OPTION(bool, Color, "color")
  CELLMAT_OPTION(bool, Blur, "blur")
  CELLMAT_OPTION(int, FinestLevel, "finest_level")
  CELLMAT_OPTION(int, SearchLevel, "search_level")
  CELLMAT_OPTION(int, KeypointLevel, "keypoint_level")
  CELLMAT_OPTION(int, MedianLevel, "median_level")
  CELLMAT_OPTION(int, NodeSpacing, "node_spacing")
  CELLMAT_OPTION(int, Smoothness, "smoothness")
  CELLMAT_OPTION(int, Warps, "warps")
  CELLMAT_OPTION(int, FinestWarps, "finest_warps")
  CELLMAT_OPTION(int, RelaxSweeps, "relax_sweeps")
  CELLMAT_OPTION(int, Window, "window")
  CELLMAT_OPTION(float, PriorWeight, "prior_weight")
  CELLMAT_OPTION(int, MaxMotion, "max_motion")

  void write(FileStorage& storage) const override {
    WithSearch::write(storage);
    storage << kUseInitialFlow << useInitialFlow_;
  }

  void read(const FileNode& node) override {
    const bool useInitialFlow = readInt(node, kUseInitialFlow, useInitialFlow_) != 0;
    settings_.read(node, {kUseInitialFlow});
    useInitialFlow_ = useInitialFlow;
  }

 private:
  void estimate(InputArray I0, InputArray I1, InputOutputArray flow, OutputArray mask,
                OutputArray confidence, const char* function = __builtin_FUNCTION()) {
    const Input first(I0);
    const Input second(I1);
    const cellular::Image firstImage = first.image("I0");
    const cellular::Image secondImage = second.image("I1");
    const Input initial = initialFlowOf(useInitialFlow_ ? flow : noArray());
    Result vectors("flow", flow, first.mat().size(), CV_32FC2);
    Result consistent("mask", mask, first.mat().size(), CV_8UC1);
    Result chances("confidence", confidence, first.mat().size(), CV_8UC1);
    guarded(
        [&] {
          engine_.core(settings_.values().flow, settings_)
              ->compute(firstImage, secondImage,
                        {.flow = vectors.view<cellular::FlowVector>(),
                         .consistent = consistent.view<uint8_t>(),
                         .confidence = chances.view<uint8_t>()},
                        initial.view<const cellular::FlowVector>());
        },
        function);
    vectors.deliver();
    consistent.deliver();
    chances.deliver();
  }

  bool useInitialFlow_ = false;
};

class FrameInterpolatorImpl final : public WithSettings<FrameInterpolator> {
 public:
  FrameInterpolatorImpl()
      : WithSettings(cellular::Capability::interpolation, "cellmat_FrameInterpolator") {}

  void compute(InputArray first, InputArray second, double time, OutputArray frame) override {
    const Input earlier(first);
    const Input later(second);
    const std::array images{earlier.image("first"), later.image("second")};
    Result result("frame", frame, earlier.mat().size(), earlier.mat().type());
    guarded([&] {
      const auto& core = engine_.core(settings_.values().interpolation, settings_);
      core->compute(images[0], images[1], time, cellular::FrameBuffer::of(result.image("frame")));
      last_ = {core, earlier.mat().size(), earlier.mat().type()};
    });
    result.deliver();
  }

  void draw(double time, OutputArray frame) override {
    cellular::FrameInterpolator& core = lastCore();
    Result result("frame", frame, last_.size, last_.type);
    guarded([&] { core.draw(time, cellular::FrameBuffer::of(result.image("frame"))); });
    result.deliver();
  }

  bool isCut() const override {
    return guarded([&] { return lastCore().is_cut(); });
  }
  void clear() override { last_ = {}; }

  CELLMAT_OPTION(int, Preset, "preset")

 private:
  cellular::FrameInterpolator& lastCore() const {
    if (!last_.core) CV_Error(Error::StsError, "there are no frames yet; call compute first");
    return *last_.core;
  }

  Engine<cellular::FrameInterpolator> engine_;
  struct {
    std::shared_ptr<cellular::FrameInterpolator> core;
    Size size;
    int type;
  } last_{};
};

}  // namespace

Ptr<OpticalFlowDLS> OpticalFlowDLS::create(int preset) {
  const auto estimator = makePtr<OpticalFlowDLSImpl>();
  estimator->setPreset(preset);
  return estimator;
}

Ptr<OpticalFlowDLS> OpticalFlowDLS::createDIS(int preset) {
  if (preset < PRESET_ULTRAFAST || preset > PRESET_MEDIUM) {
    CV_Error_(Error::StsBadArg, ("preset is %d; it must be one of DISOpticalFlow's", preset));
  }
  return create(preset == PRESET_MEDIUM ? cellmat::PRESET_BALANCED : cellmat::PRESET_FAST);
}

Ptr<FrameInterpolator> FrameInterpolator::create(int preset) {
  const auto interpolator = makePtr<FrameInterpolatorImpl>();
  interpolator->setPreset(preset);
  return interpolator;
}

}  // namespace cv::cellmat
