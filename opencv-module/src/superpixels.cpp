#include "cellular/superpixels.h"

#include <optional>

#include "engine.hpp"
#include "result.hpp"
#include "views.hpp"

namespace cv::cellmat {
namespace {

using Options = cellular::SuperpixelOptions;
using Segmenter = cellular::SuperpixelSegmenter;

// Empty for no map, or for one that is a picture.
Mat asFloats(const Mat& density) {
  if (density.empty() || density.depth() == CV_8U || density.depth() == CV_16U) return {};
  requirePlane("density", density);
  if (density.channels() != 1) {
    CV_Error_(Error::StsUnsupportedFormat,
              ("density is %s; with that depth it must have one channel",
               typeToString(density.type()).c_str()));
  }
  return Mat1f(density);
}

// A vector of points or of Vec takes each row as one element.
void deliverRows(const Mat& rows, OutputArray output) {
  if (!output.needed()) return;
  const bool takesRows = output.fixedType() && output.channels() == rows.cols;
  (takesRows ? rows.reshape(rows.cols) : rows).copyTo(output);
}

class SuperpixelSPASMImpl final : public WithPresets<SuperpixelSPASM, Segmenter, Options> {
 public:
  void compute(InputArray image, OutputArray labels, InputArray density) override {
    const Input imageMat(image);
    const Input densityMat(density);
    const cellular::Image input = imageOf("image", imageMat);
    const Mat floats = asFloats(densityMat);
    std::optional<cellular::Image> map;
    if (!densityMat.empty() && floats.empty()) map = imageOf("density", densityMat);
    const Result result("labels", labels, imageMat.size(), CV_32SC1);
    const cellular::SuperpixelOutputs outputs{.labels = viewOf<int32_t>(result.mat())};
    const int count = guarded([&] {
      return floats.empty() ? engine_.core()->compute(input, outputs, map ? &*map : nullptr)
                            : engine_.core()->compute(input, outputs, viewOf<float>(floats));
    });
    last_ = {engine_.core(), imageMat.size(), count};
    result.deliver();
  }

  int getNumberOfSuperpixels() const override { return last_.count; }

  void getLabelContourMask(OutputArray mask, bool thickLine) const override {
    Segmenter& segmenter = lastSegmenter();
    const Result result("mask", mask, last_.size, CV_8UC1);
    guarded([&] { segmenter.contour_mask(viewOf<uint8_t>(result.mat()), thickLine); });
    result.deliver();
  }

  void getStats(InputArray image, OutputArray centers, OutputArray colors,
                OutputArray areas) const override {
    Segmenter& segmenter = lastSegmenter();
    const Input imageMat(image);
    const cellular::Image input = imageOf("image", imageMat);
    Mat1f places(0, 2);
    Mat1f means(0, 3);
    Mat1i sizes(0, 1);
    for (const auto& [x, y, area, rgb] : guarded([&] { return segmenter.superpixels(input); })) {
      places.push_back(Mat1f({1, 2}, {x, y}));
      means.push_back(Mat1f({1, 3}, {rgb[2], rgb[1], rgb[0]}));
      sizes.push_back(area);
    }
    deliverRows(places, centers);
    deliverRows(means, colors);
    deliverRows(sizes, areas);
  }

  void getAdjacency(OutputArray pairs) const override {
    Segmenter& segmenter = lastSegmenter();
    std::vector<cellular::Adjacency> all = guarded([&] { return segmenter.adjacency(); });
    deliverRows(Mat(static_cast<int>(all.size()), 2, CV_32S, all.data()), pairs);
  }

  void setTemporal(bool value) override { engine_.set(&Options::temporal, value); }
  bool getTemporal() const override { return engine_.options().temporal; }
  void clear() override {
    if (auto* const core = engine_.existingCore()) core->reset();
  }

  void setTopology(int value) override {
    static_assert(static_cast<int>(cellular::Topology::rhombus) == TOPOLOGY_RHOMBUS &&
                  static_cast<int>(cellular::Topology::hexagonal) == TOPOLOGY_HEXAGONAL);
    cellular::MatrixOptions matrix = engine_.options().matrix;
    matrix.topology = static_cast<cellular::Topology>(value);
    engine_.set(&Options::matrix, matrix);
  }
  int getTopology() const override { return static_cast<int>(engine_.options().matrix.topology); }

  void setNumSuperpixels(int value) override { engine_.set(&Options::num_superpixels, value); }
  int getNumSuperpixels() const override { return engine_.options().num_superpixels; }

  void setCompactness(float value) override { engine_.set(&Options::compactness, value); }
  float getCompactness() const override { return engine_.options().compactness; }

  void setAdaptivity(float value) override { engine_.set(&Options::adaptivity, value); }
  float getAdaptivity() const override { return engine_.options().adaptivity; }

  void setSeed(int value) override { engine_.set(&Options::seed, static_cast<uint32_t>(value)); }
  int getSeed() const override { return static_cast<int>(engine_.options().seed); }

 private:
  Segmenter& lastSegmenter() const {
    if (!last_.segmenter) CV_Error(Error::StsError, "there are no labels yet; call compute first");
    return *last_.segmenter;
  }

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
