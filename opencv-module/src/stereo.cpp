#include "arrays.hpp"
#include "with_search.hpp"

namespace cv::cellmat {
namespace {

constexpr const char* kSpeckleWindowSize = "speckle_window_size";
constexpr const char* kSpeckleRange = "speckle_range";

int notNegative(const char* name, int value) {
  if (value < 0) CV_Error_(Error::StsBadArg, ("%s is %d; it must be 0 or more", name, value));
  return value;
}

class StereoDLSImpl final : public WithSearch<StereoDLS, cellular::StereoMatcher> {
 public:
  StereoDLSImpl() : WithSearch(cellular::Capability::stereo, "cellmat_StereoDLS") {}

  void compute(InputArray left, InputArray right, OutputArray disparity) override {
    computeWithMask(left, right, disparity, noArray());
  }

  void computeWithMask(InputArray left, InputArray right, OutputArray disparity,
                       OutputArray mask) override {
    if (speckles_.windowSize > 0 && disparity.isGpuMat()) {
      CV_Error(Error::StsBadArg, "disparity is a GpuMat, so speckleWindowSize must be 0");
    }
    const Input leftView(left);
    const Input rightView(right);
    const cellular::Image leftImage = leftView.image("left");
    const cellular::Image rightImage = rightView.image("right");
    Result sixteenths("disparity", disparity, leftView.mat().size(), CV_16SC1);
    Result consistent("mask", mask, leftView.mat().size(), CV_8UC1);
    guarded([&] {
      engine_.core(settings_.values().stereo, settings_)
          ->compute(
              leftImage, rightImage,
              {.sixteenths = sixteenths.view<int16_t>(), .consistent = consistent.view<uint8_t>()});
    });
    if (speckles_.windowSize > 0 && disparity.needed()) removeSpeckles(sixteenths.mat());
    sixteenths.deliver();
    consistent.deliver();
  }

  Ptr<StereoDLS> createRightMatcher() const override {
    const auto matcher = makePtr<StereoDLSImpl>();
    matcher->settings_ = settings_;
    matcher->speckles_ = speckles_;
    matcher->setMinDisparity(-settings_.values().stereo.max_disparity());
    return matcher;
  }

  CELLMAT_OPTION(int, MinDisparity, "min_disparity")
  CELLMAT_OPTION(int, NumDisparities, "num_disparities")
  CELLMAT_OPTION(int, BlockSize, "window")
  CELLMAT_OPTION(int, Disp12MaxDiff, "cross_check_tolerance")
  CELLMAT_OPTION(bool, FillOcclusions, "fill_occlusions")
  CELLMAT_OPTION(bool, Votes, "votes")
  CELLMAT_OPTION(int, Medians, "medians")
  CELLMAT_OPTION(int, Smoothings, "smoothings")
  CELLMAT_OPTION(int, DataCost, "data_cost")
  CELLMAT_OPTION(int, Prior, "prior")
  CELLMAT_OPTION(int, PriorWeight, "prior_weight")
  CELLMAT_OPTION(int, PriorCap, "prior_cap")

  void setSpeckleWindowSize(int value) override {
    speckles_.windowSize = notNegative("speckleWindowSize", value);
  }
  int getSpeckleWindowSize() const override { return speckles_.windowSize; }

  void setSpeckleRange(int value) override { speckles_.range = notNegative("speckleRange", value); }
  int getSpeckleRange() const override { return speckles_.range; }

  void write(FileStorage& storage) const override {
    WithSearch::write(storage);
    storage << kSpeckleWindowSize << speckles_.windowSize << kSpeckleRange << speckles_.range;
  }

  void read(const FileNode& node) override {
    const Speckles speckles{
        notNegative(kSpeckleWindowSize, readInt(node, kSpeckleWindowSize, speckles_.windowSize)),
        notNegative(kSpeckleRange, readInt(node, kSpeckleRange, speckles_.range))};
    settings_.read(node, {kSpeckleWindowSize, kSpeckleRange});
    speckles_ = speckles;
  }

 private:
  void removeSpeckles(const Mat& sixteenths) {
    const int invalid = (getMinDisparity() - 1) * DISP_SCALE;
    // No step is larger than the range, and so the product cannot overflow.
    const int largestStep = std::min(speckles_.range, getNumDisparities()) * DISP_SCALE;
    filterSpeckles(sixteenths, invalid, speckles_.windowSize, largestStep, speckleScratch_);
  }

  struct Speckles {
    int windowSize;
    int range;
  };
  Speckles speckles_{};
  Mat speckleScratch_;
};

}  // namespace

Ptr<StereoDLS> StereoDLS::create(int minDisparity, int numDisparities, int preset) {
  const auto matcher = makePtr<StereoDLSImpl>();
  matcher->setNumDisparities(numDisparities);
  matcher->setMinDisparity(minDisparity);
  matcher->setPreset(preset);
  return matcher;
}

}  // namespace cv::cellmat
