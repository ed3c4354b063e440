// What holds for every class that turns images into a result.
#include <unistd.h>

#include <opencv2/core/parallel/parallel_backend.hpp>
#include <thread>

#include "cellular/execution.h"
#include "subject.h"

namespace cv::cellmat {
namespace {

using fixtures::raises;
using fixtures::same;

// The middle of a larger array that is otherwise `fill`.
Mat framed(const Mat& mat, int fill) {
  Mat whole;
  copyMakeBorder(mat, whole, 2, 3, 5, 6, BORDER_CONSTANT, Scalar::all(fill));
  return whole({{5, 2}, mat.size()});
}

Mat wholeOf(Mat region) { return region.adjustROI(2, 3, 5, 6); }

class Contract : public testing::TestWithParam<std::string> {
 protected:
  const fixtures::Scene scene_{{-3, 0}, {-9, 0}};
  const Mat first_ = fixtures::with_impulses(scene_.first);
  const Mat second_ = scene_.second;
  const Subject subject_ = make(GetParam());
  const Mat expected_ = make(GetParam())(first_, second_);
};

INSTANTIATE_TEST_SUITE_P(, Contract, everyClass(), [](const auto& test) { return test.param; });

TEST_P(Contract, RegionsOfInterestAreReadAndWrittenInPlaceAndNoFurther) {
  Mat result = framed(Mat::zeros(expected_.size(), expected_.type()), 77);
  const Mat whole = wholeOf(result);
  subject_.run(framed(first_, 0), framed(second_, 255), result);
  EXPECT_TRUE(same(whole, wholeOf(framed(expected_, 77))));
}

TEST_P(Contract, AnInputMayBeTheOutput) {
  Mat image = first_.clone();
  subject_.run(image, second_, image);
  EXPECT_TRUE(same(image, expected_));
}

TEST_P(Contract, TakesAndGivesUMat) {
  UMat result;
  subject_.run(first_.getUMat(ACCESS_READ), second_.getUMat(ACCESS_READ), result);
  EXPECT_TRUE(same(result, expected_));
}

TEST_P(Contract, AUMatInputMayBeTheOutput) {
  UMat image;
  first_.copyTo(image);
  subject_.run(image, second_, image);
  EXPECT_TRUE(same(image, expected_));
}

TEST_P(Contract, LaterCallsChangeNeitherAnEarlierResultNorTheNext) {
  const Mat earlier = subject_(first_, second_);
  Mat reused = subject_(second_, first_);
  ASSERT_FALSE(same(reused, expected_));
  subject_(first_.rowRange(0, 20), second_.rowRange(0, 20));
  subject_.run(first_, second_, reused);
  EXPECT_TRUE(same(earlier, expected_));
  EXPECT_TRUE(same(reused, expected_));
}

TEST_P(Contract, TakesEveryImageTypeAtTinyAndExtremeSizes) {
  for (const int type : {CV_8UC1, CV_16UC1, CV_8UC3, CV_8UC4}) {
    for (const Size& size : {Size(1, 1), Size(2, 3), Size(33, 17), Size(1, 4000), Size(4000, 1)}) {
      Mat image(size, type);
      randu(image, 0, 256);
      EXPECT_EQ(subject_(image, image).size(), size) << typeToString(type);
    }
  }
}

// Each output starts as different rubbish, so a pixel that is not written shows.
TEST_P(Contract, WritesEveryPixelAtEverySizeUpTo33) {
  for (int height = 1; height <= 33; ++height) {
    for (int width = 1; width <= 33; ++width) {
      const Rect part(40, 20, width, height);
      Mat dark(part.size(), expected_.type(), Scalar::all(-77));
      Mat light(part.size(), expected_.type(), Scalar::all(9999));
      subject_.run(first_(part).clone(), second_(part).clone(), dark);
      subject_.run(first_(part), second_(part), light);
      ASSERT_TRUE(same(dark, light)) << part.size();
    }
  }
}

TEST_P(Contract, WritesIntoARegionOfAUMat) {
  UMat whole;
  wholeOf(framed(Mat::zeros(expected_.size(), expected_.type()), 77)).copyTo(whole);
  UMat region = whole({{5, 2}, expected_.size()});
  subject_.run(first_, second_, region);
  EXPECT_TRUE(same(whole, wholeOf(framed(expected_, 77))));
}

TEST_P(Contract, WorksAgainInAForkedChild) {
  subject_.setBackend(BACKEND_CPU);
  const Mat first = repeat(first_, 3, 3);
  const Mat second = repeat(second_, 3, 3);
  const Mat parents = subject_(first, second);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(same(subject_(first, second), parents) ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST_P(Contract, BadInputRaisesAndLosesNothing) {
  const Mat integers(8, 8, CV_32SC1);
  const Mat cube(std::vector<int>{4, 4, 4}, CV_8UC1);
  Mat result = expected_.clone();
  EXPECT_THAT([&] { subject_.run(Mat(), Mat(), result); }, raises("is empty"));
  EXPECT_THAT([&] { subject_.run(integers, integers, result); }, raises("is CV_32SC1; it must be"));
  EXPECT_THAT([&] { subject_.run(cube, cube, result); }, raises("has 3 dimensions"));
  const Mat tooWide(1, 40000, CV_8UC1);
  EXPECT_THAT([&] { subject_.run(tooWide, tooWide, result); }, raises("40000x1"));
  EXPECT_TRUE(same(result, expected_));
  EXPECT_TRUE(same(subject_(first_, second_), expected_));
}

TEST_P(Contract, RefusesAnOutputThatIsFixedAtAnotherTypeOrSize) {
  Mat1d doubles;
  const Mat small(2, 2, expected_.type());
  EXPECT_THAT([&] { subject_.run(first_, second_, doubles); }, raises("is fixed as CV_64FC1"));
  EXPECT_THAT([&] { subject_.run(first_, second_, small); }, raises("is fixed at 2x2"));
}

TEST_P(Contract, TheCpuBackendGivesTheDefaultsResult) {
  EXPECT_EQ(subject_.getBackend(), BACKEND_AUTO);
  subject_.setBackend(BACKEND_CPU);
  EXPECT_THAT([&] { subject_.setBackend(7); }, raises("backend is 7"));
  EXPECT_EQ(subject_.getBackend(), BACKEND_CPU);
  EXPECT_TRUE(same(subject_(first_, second_), expected_));
}

TEST_P(Contract, CudaWithNoGpuRaisesAndSaysWhy) {
  const std::string reason = cellular::why_no_cuda();
  if (reason.empty()) GTEST_SKIP() << "there is a GPU";
  EXPECT_THAT([&] { subject_.setBackend(BACKEND_CUDA); }, raises(reason));
  EXPECT_EQ(subject_.getBackend(), BACKEND_AUTO);
  EXPECT_TRUE(same(subject_(first_, second_), expected_));
}

TEST_P(Contract, ObjectsOnSeveralThreadsDoNotInterfere) {
  std::array<Mat, 3> results;
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (Mat& result : results) {
    threads.emplace_back([&] { result = make(GetParam())(first_, second_); });
  }
  for (std::thread& thread : threads) thread.join();
  for (const Mat& result : results) EXPECT_TRUE(same(result, expected_));
}

// Stands in for OpenCV's thread pool.
struct CountingPool : parallel::ParallelForAPI {
  int loops = 0;
  int threads = 1;

  void parallel_for(int tasks, FN_parallel_for_body_cb_t body, void* data) override {
    ++loops;
    for (int i = tasks; i-- > 0;) body(i, i + 1, data);
  }
  int getThreadNum() const override { return 0; }
  int getNumThreads() const override { return threads; }
  int setNumThreads(int count) override { return std::exchange(threads, count); }
  const char* getName() const override { return "counting"; }
};

TEST_P(Contract, RunsOnOpenCVsThreadsSoThatSetNumThreadsHolds) {
  if (getNumberOfCPUs() < 2) GTEST_SKIP() << "there is one core";
  const Mat first = repeat(first_, 4, 4);
  const Mat second = repeat(second_, 4, 4);
  subject_.setBackend(BACKEND_CPU);
  const auto pool = std::make_shared<CountingPool>();
  parallel::setParallelForBackend(pool);

  setNumThreads(1);
  const Mat serial = subject_(first, second);
  EXPECT_EQ(pool->loops, 0);
  setNumThreads(2);
  const Mat shared = subject_(first, second);
  EXPECT_GT(pool->loops, 0);
  EXPECT_TRUE(same(shared, serial));

  parallel::setParallelForBackend(std::shared_ptr<parallel::ParallelForAPI>());
  setNumThreads(-1);
}

}  // namespace
}  // namespace cv::cellmat
