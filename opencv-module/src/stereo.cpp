#include "cellular/stereo.h"

#include "engine.hpp"
#include "result.hpp"
#include "views.hpp"

namespace cv::cellmat {
namespace {

using Options = cellular::StereoOptions;

static_assert(StereoDLS::MODEL_ROBUST == static_cast<int>(cellular::StereoModel::robust) &&
              StereoDLS::MODEL_PUBLISHED == static_cast<int>(cellular::StereoModel::published));

void requireNotNegative(const char* name, int value) {
  if (value < 0) CV_Error_(Error::StsBadArg, ("%s is %d; it must be 0 or more", name, value));
}

class StereoDLSImpl final : public WithPresets<StereoDLS, cellular::StereoMatcher, Options> {
 public:
  StereoDLSImpl(const Options& options, int preset) {
    guarded([&] { validate(options); });
    engine_ = decltype(engine_)(options);
    setPreset(preset);
  }

  void compute(InputArray left, InputArray right, OutputArray disparity) override {
    computeWithMask(left, right, disparity, noArray());
  }

  void computeWithMask(InputArray left, InputArray right, OutputArray disparity,
                       OutputArray mask) override {
    const Input leftMat(left);
    const Input rightMat(right);
    const cellular::Image leftImage = imageOf("left", leftMat);
    const cellular::Image rightImage = imageOf("right", rightMat);
    const Result sixteenths("disparity", disparity, leftMat.size(), CV_16SC1);
    const Result consistent("mask", mask, leftMat.size(), CV_8UC1);
    guarded([&] {
      engine_.core()->compute(leftImage, rightImage,
                              {.sixteenths = viewOf<int16_t>(sixteenths.mat()),
                               .consistent = viewOf<uint8_t>(consistent.mat())});
    });
    if (speckleWindowSize_ > 0 && disparity.needed()) removeSpeckles(sixteenths.mat());
    sixteenths.deliver();
    consistent.deliver();
  }

  Ptr<StereoDLS> createRightMatcher() const override {
    Options opposite = engine_.options();
    opposite.min_disparity = 1 - (opposite.min_disparity + opposite.num_disparities);
    const auto matcher = makePtr<StereoDLSImpl>(opposite, getPreset());
    matcher->setModel(static_cast<int>(model_));
    matcher->setSpeckleWindowSize(speckleWindowSize_);
    matcher->setSpeckleRange(speckleRange_);
    if (getBackend() != matcher->getBackend()) matcher->setBackend(getBackend());
    return matcher;
  }

  void setMinDisparity(int value) override { engine_.set(&Options::min_disparity, value); }
  int getMinDisparity() const override { return engine_.options().min_disparity; }

  void setNumDisparities(int value) override { engine_.set(&Options::num_disparities, value); }
  int getNumDisparities() const override { return engine_.options().num_disparities; }

  void setBlockSize(int value) override { engine_.set(&Options::window, value); }
  int getBlockSize() const override { return engine_.options().window; }

  void setDisp12MaxDiff(int value) override { engine_.set(&Options::cross_check_tolerance, value); }
  int getDisp12MaxDiff() const override { return engine_.options().cross_check_tolerance; }

  void setFillOcclusions(bool value) override { engine_.set(&Options::fill_occlusions, value); }
  bool getFillOcclusions() const override { return engine_.options().fill_occlusions; }

  void setModel(int model) override {
    const auto value = static_cast<cellular::StereoModel>(model);
    engine_.set(&Options::effort,
                guarded([&] { return Effort::of(presetOf(getPreset()), value); }));
    model_ = value;
  }
  int getModel() const override { return static_cast<int>(engine_.options().effort.model); }

  void setTemporal(bool value) override { engine_.set(&Options::temporal, value); }
  bool getTemporal() const override { return engine_.options().temporal; }

  void clear() override {
    if (engine_.existingCore() != nullptr) engine_.existingCore()->reset();
  }

  void setSpeckleWindowSize(int value) override {
    requireNotNegative("speckleWindowSize", value);
    speckleWindowSize_ = value;
  }
  int getSpeckleWindowSize() const override { return speckleWindowSize_; }

  void setSpeckleRange(int value) override {
    requireNotNegative("speckleRange", value);
    speckleRange_ = value;
  }
  int getSpeckleRange() const override { return speckleRange_; }

 private:
  Effort effortOf(cellular::Preset preset) const override { return Effort::of(preset, model_); }

  void removeSpeckles(const Mat& sixteenths) {
    const int invalid = (getMinDisparity() - 1) * DISP_SCALE;
    // No step is larger than the range, and so the product cannot overflow.
    const int largestStep = std::min(speckleRange_, getNumDisparities()) * DISP_SCALE;
    filterSpeckles(sixteenths, invalid, speckleWindowSize_, largestStep, speckleScratch_);
  }

  cellular::StereoModel model_ = Options().effort.model;  ///< As it was set.
  int speckleWindowSize_ = 0;
  int speckleRange_ = 0;
  Mat speckleScratch_;
};

}  // namespace

Ptr<StereoDLS> StereoDLS::create(int minDisparity, int numDisparities, int preset) {
  return makePtr<StereoDLSImpl>(
      Options{.min_disparity = minDisparity, .num_disparities = numDisparities}, preset);
}

}  // namespace cv::cellmat
