// Arrays on a GPU. The host crashes if it touches the pretended one's memory.
#include <opencv2/core/cuda.hpp>

#include "checked/pretend_gpu.h"
#include "subject.h"

namespace cv::cellmat {
namespace {

using cellular::testing::pretend_gpu;
using fixtures::raises;
using fixtures::same;

// With padded rows.
cuda::GpuMat uploaded(const Mat& mat) {
  const size_t rowBytes = mat.cols * mat.elemSize();
  const auto pitch = static_cast<ptrdiff_t>(rowBytes + 3 * mat.elemSize());
  void* const memory = pretend_gpu().executor->allocate(pitch * mat.rows);
  pretend_gpu().executor->copy(
      {memory, pitch, mat.data, static_cast<ptrdiff_t>(mat.step[0]), rowBytes, mat.rows});
  return {mat.size(), mat.type(), memory, static_cast<size_t>(pitch)};
}

Mat downloaded(const cuda::GpuMat& device) {
  Mat mat(device.size(), device.type());
  pretend_gpu().executor->copy({mat.data, static_cast<ptrdiff_t>(mat.step[0]), device.data,
                                static_cast<ptrdiff_t>(device.step), mat.step[0], mat.rows});
  return mat;
}

class GpuMats : public testing::TestWithParam<std::string> {
 protected:
  Mat onTheCpu() const {
    const Subject other = make(GetParam());
    other.setBackend(BACKEND_CPU);
    return other(first_, second_);
  }

  const fixtures::Scene scene_{{-3, 0}, {-9, 0}};
  const Mat first_ = fixtures::with_impulses(scene_.first)({40, 20, 45, 31});
  const Mat second_ = scene_.second({40, 20, 45, 31});
  const Mat expected_ = onTheCpu();
  const Subject subject_ = make(GetParam());
  cuda::GpuMat result_ = uploaded(Mat::zeros(expected_.size(), expected_.type()));
};

INSTANTIATE_TEST_SUITE_P(, GpuMats, everyClass(), [](const auto& test) { return test.param; });

TEST_P(GpuMats, AreReadAndWrittenWhereTheyAre) {
  const uchar* const memory = result_.data;
  subject_.run(uploaded(first_), uploaded(second_), result_);
  EXPECT_EQ(result_.data, memory);
  EXPECT_TRUE(same(downloaded(result_), expected_));
}

TEST_P(GpuMats, MixWithMats) {
  EXPECT_TRUE(same(subject_(uploaded(first_), second_), expected_));
  subject_.run(first_, uploaded(second_), result_);
  EXPECT_TRUE(same(downloaded(result_), expected_));
}

TEST_P(GpuMats, TheCallersDeviceAndStreamReachTheBackendOnce) {
  int stream = 0;
  subject_(first_, second_);
  pretend_gpu().requests.clear();
  for (int call = 0; call < 2; ++call) {
    subject_.place(1, &stream);
    subject_(first_, second_);
  }
  ASSERT_EQ(pretend_gpu().requests.size(), 1);
  EXPECT_EQ(pretend_gpu().requests[0].cuda_device, 1);
  EXPECT_EQ(pretend_gpu().requests[0].cuda_stream, &stream);

  subject_.setBackend(BACKEND_CUDA);
  EXPECT_THAT([&] { subject_.place(2, nullptr); }, raises("no such device"));
}

TEST_P(GpuMats, AreRefusedByTheCpuBackend) {
  subject_.setBackend(BACKEND_CPU);
  EXPECT_THAT([&] { subject_(uploaded(first_), second_); }, raises("is in device memory"));
}

TEST_P(GpuMats, AnOpenCVWithoutCudaSaysWhatOutputToGive) {
  if (cuda::getCudaEnabledDeviceCount() != 0) GTEST_SKIP() << "this OpenCV has CUDA";
  cuda::GpuMat empty;
  EXPECT_THAT([&] { subject_.run(first_, second_, empty); }, raises("must be a 45x31 GpuMat of"));
}

TEST(GpuMatDisparity, IsRefusedWithTheSpeckleFilter) {
  const Mat1b view(8, 8, 7);
  cuda::GpuMat disparity = uploaded(Mat1s::zeros(8, 8));
  const auto matcher = StereoDLS::create();
  matcher->setSpeckleWindowSize(10);
  EXPECT_THAT([&] { matcher->compute(view, view, disparity); },
              raises("speckleWindowSize must be 0"));
}

}  // namespace
}  // namespace cv::cellmat
