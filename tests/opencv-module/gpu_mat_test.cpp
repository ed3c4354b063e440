// Arrays on the simulated GPU.
#include <cuda_runtime_api.h>

#include <opencv2/core/cuda.hpp>

#include "simulated/gpu.h"
#include "subject.h"

namespace cv::cellmat {
namespace {

using cellular::testing::simulated_gpu;
using fixtures::raises;
using fixtures::same;

// With padded rows. Both copies are queued on `stream`.
cuda::GpuMat uploaded(const Mat& mat, cudaStream_t stream = nullptr) {
  const size_t rowBytes = mat.cols * mat.elemSize();
  const size_t pitch = rowBytes + 3 * mat.elemSize();
  void* staged = nullptr;
  void* memory = nullptr;
  cudaMalloc(&staged, pitch * mat.rows);
  cudaMalloc(&memory, pitch * mat.rows);
  cudaMemcpy2DAsync(staged, pitch, mat.data, mat.step, rowBytes, mat.rows, cudaMemcpyDefault,
                    stream);
  cudaMemcpy2DAsync(memory, pitch, staged, pitch, rowBytes, mat.rows, cudaMemcpyDefault, stream);
  return {mat.size(), mat.type(), memory, pitch};
}

Mat downloaded(const cuda::GpuMat& device, cudaStream_t stream = nullptr) {
  Mat mat(device.size(), device.type());
  cudaMemcpy2DAsync(mat.data, mat.step, device.data, device.step, mat.step, mat.rows,
                    cudaMemcpyDefault, stream);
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

TEST_P(GpuMats, KeepTheOrderOfTheCallersStreamOnAnyDevice) {
  cudaSetDevice(1);
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  subject_.place(1, stream);
  subject_(first_, second_);
  cuda::GpuMat result = uploaded(Mat::zeros(expected_.size(), expected_.type()), stream);
  const int waits = simulated_gpu().counts.waits;
  subject_.run(uploaded(first_, stream), uploaded(second_, stream), result);
  EXPECT_EQ(simulated_gpu().counts.waits, waits);
  EXPECT_TRUE(same(downloaded(result, stream), expected_));
  cudaStreamDestroy(stream);  // The object may outlive it.
  cudaSetDevice(0);
}

TEST_P(GpuMats, ADeviceThatDoesNotExistIsRefused) {
  subject_.setBackend(BACKEND_CUDA);
  EXPECT_THAT([&] { subject_.place(2, nullptr); }, raises("there is no CUDA device 2"));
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

TEST(GpuMatPairs, TrainTheFilterThatMatsDo) {
  const Mat clean = fixtures::Scene({0, 0}, {0, 0}).first({40, 20, 45, 31});
  const Mat noisy = fixtures::with_impulses(clean);
  const auto denoised = [&](InputArray cleanArray, InputArray noisyArray, int backend) {
    const auto trainer = StackFilterTrainer::create("3x3");
    trainer->setBackend(backend);
    trainer->add(cleanArray, noisyArray);
    Mat result;
    trainer->train()->apply(noisy, result);
    return result;
  };
  EXPECT_TRUE(same(denoised(uploaded(clean), uploaded(noisy), BACKEND_CUDA),
                   denoised(clean, noisy, BACKEND_CPU)));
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
