#include <opencv2/core/utils/logger.hpp>

#include "arrays.hpp"
#include "cellular/disparity.h"
#include "peers.hpp"
#include "with_search.hpp"

namespace cv::cellmat {
namespace {

constexpr const char* kSpeckleWindowSize = "speckle_window_size";
constexpr const char* kSpeckleRange = "speckle_range";
constexpr const char* kSpeckleUnit = "speckle_unit";

int notNegative(const char* name, int value) {
  if (value < 0) CV_Error_(Error::StsBadArg, ("%s is %d; it must be 0 or more", name, value));
  return value;
}

class StereoDLSImpl final : public WithSearch<AsSGBM, cellular::StereoMatcher> {
 public:
  /// `speckleUnit` is what speckleRange counts, in sixteenths of a pixel.
  explicit StereoDLSImpl(int speckleUnit = DISP_SCALE)
      : WithSearch(cellular::Capability::stereo, "cellmat_StereoDLS"), speckleUnit_(speckleUnit) {}

  void compute(InputArray left, InputArray right, OutputArray disparity) override {
    computeWithMask(left, right, disparity, noArray());
  }

  void computeWithMask(InputArray left, InputArray right, OutputArray disparity,
                       OutputArray mask) override {
    match(left, right, {.disparity = disparity, .mask = mask});
  }

  void computeDepth(InputArray left, InputArray right, OutputArray depth, int type) override {
    if (type != CV_32F && type != CV_16U)
      CV_Error_(Error::StsBadArg, ("type is %d; it must be CV_32F or CV_16U", type));
    match(left, right, {.depth = depth, .depthType = type});
  }

  void computeWithConfidence(InputArray left, InputArray right, OutputArray disparity,
                             OutputArray confidence) override {
    match(left, right, {.disparity = disparity, .confidence = confidence});
  }

  void computeAll(InputArray left, InputArray right, OutputArray disparity, OutputArray confidence,
                  OutputArray depth, OutputArray rectified) override {
    if (calibration()) {
      return match(left, right,
                   {.disparity = disparity,
                    .confidence = confidence,
                    .depth = depth,
                    .rectified = rectified});
    }
    computeWithConfidence(left, right, disparity, confidence);
    depth.release();
    rectified.release();
  }

  void getReprojection(Size size, OutputArray Q) const override {
    if (!calibration()) CV_Error(Error::StsBadArg, "Q needs a calibration");
    const auto [focal, baseline, cx, cy, offset] =
        guarded([&] { return calibration()->geometry(size.width, size.height); });
    Mat(Matx44d(1, 0, 0, -*cx, 0, 1, 0, -*cy, 0, 0, 0, focal, 0, 0, 1 / baseline,
                offset / baseline))
        .copyTo(Q);
  }

  Vec3d getDrift() const override {
    const auto [offset, roll, zoom] = report().drift;
    return {offset, roll, zoom};
  }
  double getConsistentShare() const override { return report().consistent_share; }
  int getFault() const override { return static_cast<int>(report().fault); }
  String getWarning() const override { return report().warning; }
  Vec2d getLevels() const override { return vecOf(report().levels); }

  Ptr<StereoDLS> createRightMatcher() const override {
    if (calibration())
      CV_Error(Error::StsBadArg, "a matcher with a calibration has no right matcher");
    const auto matcher = makePtr<StereoDLSImpl>();
    matcher->settings_ = settings_;
    matcher->speckles_ = speckles_;
    const int highest = settings_.values().stereo.max_disparity();
    matcher->setNumDisparities(highest + 1 - getMinDisparity());
    matcher->setMinDisparity(-highest);
    return matcher;
  }

  CELLMAT_OPTION(int, MinDisparity, "min_disparity")
  CELLMAT_OPTION(int, Disp12MaxDiff, "cross_check_tolerance")
  CELLMAT_OPTION(bool, FillOcclusions, "fill_occlusions")
  CELLMAT_OPTION(float, MinConfidence, "min_confidence")
  CELLMAT_OPTION(String, Calibration, "calibration")
  CELLMAT_OPTION(float, MaxDepth, "max_depth")
  CELLMAT_OPTION(float, DepthUnit, "depth_unit")
  CELLMAT_OPTION(bool, CorrectDrift, "correct_drift")
  CELLMAT_OPTION(bool, Votes, "votes")
  CELLMAT_OPTION(int, Medians, "medians")
  CELLMAT_OPTION(int, Smoothings, "smoothings")
  CELLMAT_OPTION(int, DataCost, "data_cost")
  CELLMAT_OPTION(int, Prior, "prior")
  CELLMAT_OPTION(int, PriorWeight, "prior_weight")
  CELLMAT_OPTION(int, PriorCap, "prior_cap")

  void setNumDisparities(int value) override {
    settings_.set("num_disparities", int64_t{value}, "setNumDisparities");
    hasMatched_ = false;
  }
  // Programs scale their pictures by it.
  int getNumDisparities() const override {
    const int wanted = settings_.values().stereo.num_disparities;
    return wanted == 0 && hasMatched_ ? report().num_disparities : wanted;
  }

  void setBlockSize(int value) override {
    const int side = std::clamp(notNegative("blockSize", value) | 1, cellular::kMinStereoWindow,
                                cellular::kMaxStereoWindow);
    settings_.set("window", int64_t{value == 0 ? cellular::StereoOptions().window : side},
                  "setBlockSize");
  }
  int getBlockSize() const override { return settings_.values().stereo.window; }

  void setSpeckleWindowSize(int value) override {
    speckles_.windowSize = notNegative("speckleWindowSize", value);
  }
  int getSpeckleWindowSize() const override { return speckles_.windowSize; }

  void setSpeckleRange(int value) override { speckles_.range = notNegative("speckleRange", value); }
  int getSpeckleRange() const override { return speckles_.range; }

  void write(FileStorage& storage) const override {
    WithSearch::write(storage);
    storage << kSpeckleWindowSize << speckles_.windowSize << kSpeckleRange << speckles_.range;
    if (speckleUnit_ != DISP_SCALE) storage << kSpeckleUnit << speckleUnit_;
  }

  void read(const FileNode& node) override {
    const Speckles speckles{
        notNegative(kSpeckleWindowSize, readInt(node, kSpeckleWindowSize, speckles_.windowSize)),
        notNegative(kSpeckleRange, readInt(node, kSpeckleRange, speckles_.range))};
    // A file that has a range and no unit was saved by a matcher that counts pixels.
    const bool hasRange = node.isMap() && !node[kSpeckleRange].empty();
    const int unit = readInt(node, kSpeckleUnit, hasRange ? int{DISP_SCALE} : speckleUnit_);
    if (unit != 1 && unit != DISP_SCALE)
      CV_Error_(Error::StsBadArg, ("%s must be 1 or 16", kSpeckleUnit));
    settings_.read(node, {kSpeckleWindowSize, kSpeckleRange, kSpeckleUnit});
    speckleUnit_ = unit;
    speckles_ = speckles;
    hasMatched_ = false;
  }

 private:
  struct Wanted {
    OutputArray disparity = noArray();
    OutputArray mask = noArray();
    OutputArray confidence = noArray();
    OutputArray depth = noArray();
    int depthType = CV_32F;
    OutputArray rectified = noArray();
  };

  void match(InputArray left, InputArray right, const Wanted& wanted) {
    const char* const onGpu = wanted.disparity.isGpuMat()    ? "disparity"
                              : wanted.confidence.isGpuMat() ? "confidence"
                              : wanted.depth.isGpuMat()      ? "depth"
                                                             : nullptr;
    if (speckles_.windowSize > 0 && onGpu != nullptr)
      CV_Error_(Error::StsBadArg, ("%s is a GpuMat, so speckleWindowSize must be 0", onGpu));
    const Input leftView(left);
    const Input rightView(right);
    const cellular::Image leftImage = leftView.image("left");
    const cellular::Image rightImage = rightView.image("right");
    const Size size = leftView.mat().size();
    // Speckles are found in the disparity, even if only the depth is wanted.
    Mat own;
    const bool needsOwn = speckles_.windowSize > 0 && !wanted.disparity.needed();
    Result sixteenths("disparity", needsOwn ? _OutputArray(own) : wanted.disparity, size, CV_16SC1);
    Result consistent("mask", wanted.mask, size, CV_8UC1);
    Result confidence("confidence", wanted.confidence, size, CV_8UC1);
    Result depth("depth", wanted.depth, size, wanted.depthType);
    Result rectified("rectified", wanted.rectified, size, CV_8UC3);
    cellular::StereoOutputs outputs{
        .sixteenths = sixteenths.view<int16_t>(),
        .consistent = consistent.view<uint8_t>(),
        .confidence = confidence.view<uint8_t>(),
        .rectified = {cellular::PixelFormat::bgr, rectified.view<uint8_t>()}};
    if (wanted.depthType == CV_32F) outputs.depth = depth.view<float>();
    if (wanted.depthType == CV_16U) outputs.encoded_depth = depth.view<uint16_t>();
    guarded([&] {
      engine_.core(settings_.values().stereo, settings_)->compute(leftImage, rightImage, outputs);
    });
    if (speckles_.windowSize > 0) removeSpeckles(sixteenths.mat(), confidence.mat(), depth.mat());
    for (Result* result : {&sixteenths, &consistent, &confidence, &depth, &rectified})
      result->deliver();
    hasMatched_ = true;
    // Work on the caller's stream is not waited for.
    if (settings_.stream == nullptr || onGpu == nullptr) warnOfNewFault();
  }

  const std::optional<cellular::StereoRig>& calibration() const {
    return settings_.values().stereo.calibration;
  }

  const cellular::StereoReport& report() const {
    return *guarded([&] { return &lastCore().report(); });
  }

  void warnOfNewFault() {
    const cellular::StereoReport& now = report();
    if (now.fault == cellular::StereoFault::none ||
        std::exchange(lastWarnedOf_, now.fault) == now.fault)
      return;
    CV_LOG_WARNING(nullptr, "cellmat: " << now.warning)
  }

  void removeSpeckles(const Mat& sixteenths, Mat confidence, Mat depth) const {
    const int invalid = (getMinDisparity() - 1) * DISP_SCALE;
    // No step is larger than the range, and so the product cannot overflow.
    const int largestStep =
        std::min(speckles_.range, cellular::kMaxDisparities * DISP_SCALE / speckleUnit_) *
        speckleUnit_;
    cellular::remove_speckles(viewOf<int16_t>(sixteenths), invalid, speckles_.windowSize,
                              largestStep);
    if (!confidence.empty()) confidence.setTo(0, sixteenths == invalid);
    if (!depth.empty()) depth.setTo(depth.type() == CV_32F ? NAN : 0, sixteenths == invalid);
  }

  struct Speckles {
    int windowSize;
    int range;
  };
  Speckles speckles_{};
  int speckleUnit_;
  bool hasMatched_ = false;
  cellular::StereoFault lastWarnedOf_{};
};

#define CELLMAT_FORWARD(Name)                                       \
  void set##Name(int value) override { matcher_.set##Name(value); } \
  int get##Name() const override { return matcher_.get##Name(); }

// A class can be only one of StereoSGBM and StereoBM.
class StereoDLSAsBM final : public AsBM {
 public:
  explicit StereoDLSAsBM(int preset) { matcher_.setPreset(preset); }

  void compute(InputArray left, InputArray right, OutputArray disparity) override {
    if (!disparity.fixedType() || disparity.type() != CV_32F)
      return matcher_.compute(left, right, disparity);
    // StereoBM gives pixels to an output that must be floats.
    Mat sixteenths;
    matcher_.compute(left, right, sixteenths);
    sixteenths.convertTo(disparity, CV_32F, 1.0 / static_cast<int>(DISP_SCALE));
  }

  CELLMAT_FORWARD(MinDisparity)
  CELLMAT_FORWARD(NumDisparities)
  CELLMAT_FORWARD(BlockSize)
  CELLMAT_FORWARD(SpeckleWindowSize)
  CELLMAT_FORWARD(SpeckleRange)
  CELLMAT_FORWARD(Disp12MaxDiff)

  void clear() override { matcher_.clear(); }
  String getDefaultName() const override { return matcher_.getDefaultName(); }
  void write(FileStorage& storage) const override { matcher_.write(storage); }
  void read(const FileNode& node) override { matcher_.read(node); }

 private:
  StereoDLSImpl matcher_{1};
};

}  // namespace

Ptr<StereoDLS> StereoDLS::create(int minDisparity, int numDisparities, int blockSize, int P1,
                                 int P2, int disp12MaxDiff, int preFilterCap, int uniquenessRatio,
                                 int speckleWindowSize, int speckleRange, int mode, int preset) {
  const Ptr<StereoDLS> matcher = create(minDisparity, numDisparities, PRESET_BALANCED);
  matcher->setPreset(preset);
  matcher->setBlockSize(blockSize);
  matcher->setP1(P1);
  matcher->setP2(P2);
  matcher->setDisp12MaxDiff(disp12MaxDiff);
  matcher->setPreFilterCap(preFilterCap);
  matcher->setUniquenessRatio(uniquenessRatio);
  matcher->setSpeckleWindowSize(speckleWindowSize);
  matcher->setSpeckleRange(speckleRange);
  matcher->setMode(mode);
  return matcher;
}

Ptr<StereoDLS> StereoDLS::create(int minDisparity, int numDisparities, Preset preset) {
  const auto matcher = makePtr<StereoDLSImpl>();
  matcher->setNumDisparities(numDisparities);
  matcher->setMinDisparity(minDisparity);
  matcher->setPreset(preset);
  return matcher;
}

Ptr<StereoBM> StereoDLS::createBM(int numDisparities, int blockSize, int preset) {
  const auto matcher = makePtr<StereoDLSAsBM>(preset);
  matcher->setNumDisparities(numDisparities);
  matcher->setBlockSize(blockSize);
  return matcher;
}

}  // namespace cv::cellmat
