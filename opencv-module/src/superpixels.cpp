#include "cellular/superpixels.h"

#include <optional>

#include "engine.hpp"
#include "result.hpp"
#include "views.hpp"

namespace cv::cellmat {
namespace {

using Options = cellular::SuperpixelOptions;
using Segmenter = cellular::SuperpixelSegmenter;

class SuperpixelSPASMImpl final : public WithPresets<SuperpixelSPASM, Segmenter, Options> {
 public:
  void compute(InputArray image, OutputArray labels, InputArray density) override {
    const Input imageMat(image);
    const Input densityMat(density);
    const cellular::Image input = imageOf("image", imageMat);
    std::optional<cellular::Image> map;
    if (!densityMat.empty()) map = imageOf("density", densityMat);
    const Result result("labels", labels, imageMat.size(), CV_32SC1);
    const int count = guarded([&] {
      return engine_.core()->compute(input, {.labels = viewOf<int32_t>(result.mat())},
                                     map ? &*map : nullptr);
    });
    last_ = {engine_.core(), imageMat.size(), count};
    result.deliver();
  }

  int getNumberOfSuperpixels() const override { return last_.count; }

  void getLabelContourMask(OutputArray mask, bool thickLine) const override {
    if (!last_.segmenter) CV_Error(Error::StsError, "there are no labels yet; call compute first");
    const Result result("mask", mask, last_.size, CV_8UC1);
    guarded([&] { last_.segmenter->contour_mask(viewOf<uint8_t>(result.mat()), thickLine); });
    result.deliver();
  }

  void setNumSuperpixels(int value) override { engine_.set(&Options::num_superpixels, value); }
  int getNumSuperpixels() const override { return engine_.options().num_superpixels; }

  void setCompactness(float value) override { engine_.set(&Options::compactness, value); }
  float getCompactness() const override { return engine_.options().compactness; }

  void setAdaptivity(float value) override { engine_.set(&Options::adaptivity, value); }
  float getAdaptivity() const override { return engine_.options().adaptivity; }

  void setSeed(int value) override { engine_.set(&Options::seed, static_cast<uint32_t>(value)); }
  int getSeed() const override { return static_cast<int>(engine_.options().seed); }

 private:
  // The segmenter holds the labels, so it is kept here to outlive a change of backend.
  struct LastResult {
    std::shared_ptr<Segmenter> segmenter;
    Size size;
    int count = 0;
  };
  LastResult last_;
};

}  // namespace

Ptr<SuperpixelSPASM> SuperpixelSPASM::create(int numSuperpixels, int preset) {
  const auto segmenter = makePtr<SuperpixelSPASMImpl>();
  segmenter->setNumSuperpixels(numSuperpixels);
  segmenter->setPreset(preset);
  return segmenter;
}

}  // namespace cv::cellmat
