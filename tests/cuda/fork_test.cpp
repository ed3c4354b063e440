// A child that calls the simulated CUDA at all is aborted.
#include <sys/wait.h>
#include <unistd.h>

#include "cellular/flow.h"
#include "cellular/mesh.h"
#include "cellular/stack_training.h"
#include "cellular/stereo.h"
#include "cellular/superpixels.h"
#include "cellular/tour.h"
#include "cuda/simulated_test.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

using ::testing::HasSubstr;

constexpr Size kSize{20, 12};

class ForkedChild : public OnSimulatedGpu {
 protected:
  template <class F>
  static void in_a_child(const F& f) {
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      EXPECT_NO_THROW(f());
      std::fflush(nullptr);
      _exit(HasFailure() ? 1 : 0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }

  /// `use` gives what a new object on the CPU does, in the child and still in the parent.
  template <class Object, class Settings, class Use>
  static void expect_to_go_on(const Settings& settings, const Use& use) {
    Object on_cpu(settings, {.backend = Backend::cpu});
    const auto expected = use(on_cpu);
    std::optional<Object> object(std::in_place, settings, Execution{.backend = Backend::cuda});
    use(*object);
    in_a_child([&] { object.reset(); });
    in_a_child([&] {
      EXPECT_EQ(object->backend(), Backend::cpu);
      EXPECT_TRUE(use(*object) == expected);
    });
    EXPECT_EQ(object->backend(), Backend::cuda);
    EXPECT_TRUE(use(*object) == expected);
  }

  const MovingScene scene_ = moving_scene(kSize, {-1, 0}, {-3, 0});
  const Pixels<uint8_t> grain_ = noise<uint8_t>(kSize, 1, 1);
};

TEST_F(ForkedChild, GoesOnWithEveryKindOfObjectOnTheCpu) {
  expect_to_go_on<StereoMatcher>(StereoOptions{.num_disparities = 8}, [&](StereoMatcher& matcher) {
    Pixels<float> result(kSize.width, kSize.height, 1);
    matcher.compute(scene_.first.image(), scene_.second.image(), {.disparity = result.view()});
    return result.values;
  });
  expect_to_go_on<FlowEstimator>(FlowOptions{}, [&](FlowEstimator& estimator) {
    Pixels<uint8_t> result(kSize.width, kSize.height, 3);
    estimator.compute(scene_.first.image(), scene_.second.image(),
                      {.picture = {PixelFormat::rgb, result.view()}});
    return result.values;
  });
  expect_to_go_on<SuperpixelSegmenter>(SuperpixelOptions{.num_superpixels = 5},
                                       [&](SuperpixelSegmenter& segmenter) {
                                         segmenter.compute(scene_.first.image(), {});
                                         return segmenter.adjacency();
                                       });
  expect_to_go_on<StackDenoiser>(StackFilter::built_in("median3x3"), [&](StackDenoiser& denoiser) {
    Pixels<uint8_t> result(kSize.width, kSize.height, 1);
    denoiser.apply(grain_.view(), result.view());
    return result.values;
  });
  expect_to_go_on<MeshBuilder>(MeshOptions{.effort = MeshEffort::of(Preset::fast)},
                               [&](MeshBuilder& builder) {
                                 Pixels<float> map(kSize.width, kSize.height, 1);
                                 map.values.assign(grain_.values.begin(), grain_.values.end());
                                 return builder.build(map.view()).cost;
                               });
  expect_to_go_on<TourSolver>(
      TourOptions{.effort = TourEffort::of(Preset::fast)}, [](TourSolver& solver) {
        return solver.solve(std::vector<City>{{0, 0}, {5, 4}, {1, 3}, {4, 0}, {2, 9}});
      });
}

TEST_F(ForkedChild, HasNoLastFrameAndNoLastResult) {
  FlowEstimator estimator({}, {.backend = Backend::cuda});
  SuperpixelSegmenter segmenter({.num_superpixels = 5}, {.backend = Backend::cuda});
  estimator.next(grain_.image(), {});
  segmenter.compute(grain_.image(), {});
  in_a_child([&] {
    EXPECT_FALSE(estimator.next(grain_.image(), {}));
    EXPECT_TRUE(estimator.next(grain_.image(), {}));
    EXPECT_THAT([&] { segmenter.adjacency(); }, fails_with("compute superpixels first"));
  });
}

TEST_F(ForkedChild, TrainsOnThePairsThatItsParentAdded) {
  StackTrainer trainer(StackWindow::named("3x1"), {.gate = StackGate{}},
                       {.backend = Backend::cuda});
  trainer.add(noise<uint8_t>(kSize, 1, 2).view(), grain_.view());
  const std::string expected = trainer.train().bytes();
  in_a_child([&] { EXPECT_TRUE(trainer.train().bytes() == expected); });

  Rig rig(gpu());
  trainer.add(rig.input(grain_), rig.input(grain_));
  in_a_child([&] {
    EXPECT_THAT([&] { trainer.train(); }, fails_with<BackendError>("parent process's GPU"));
  });
}

TEST_F(ForkedChild, MakesNewObjectsOnTheCpuAndSaysWhy) {
  ASSERT_EQ(why_no_cuda(), "");
  in_a_child([] {
    std::string said;
    const auto log = [&](LogLevel /*level*/, const std::string& message) { said = message; };
    EXPECT_EQ(StereoMatcher({}, {.log = log}).backend(), Backend::cpu);
    EXPECT_THAT(said, HasSubstr("forked"));
    EXPECT_THAT(gpu, fails_with<BackendError>("forked"));
    EXPECT_TRUE(cuda_devices().empty());
  });
}

}  // namespace
}  // namespace cellular::testing
