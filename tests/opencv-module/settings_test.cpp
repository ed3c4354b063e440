// Every option of the core has a setter and a getter, changes the result, and survives a file.
#include <opencv2/cellmat.hpp>
#include <regex>
#include <set>

#include "cellular/named_options.h"
#include "fixtures.h"

/// Tries setName(value), whose option in the core is `Name` in lower case unless a third says.
#define TRY(Name, value, ...)                                                  \
  trial.change(                                                                \
      #Name, value, [](auto& object, auto given) { object.set##Name(given); }, \
      [](const auto& object) { return object.get##Name(); }, {__VA_ARGS__})

namespace cv::cellmat {
namespace {

using cellular::Capability;

String written(const Algorithm& object) {
  FileStorage storage(".yml", FileStorage::WRITE | FileStorage::MEMORY);
  object.write(storage);
  return storage.releaseAndGetString();
}

template <class Class>
class Trial {
 public:
  Trial(Capability capability, std::function<Mat(Class&)> result) : result_(std::move(result)) {
    for (const auto& option : cellular::NamedOptions(capability).list()) left_.insert(option.name);
    // These must not change the result, and have tests of their own.
    leaveOut({"backend", "threads", "cuda_device_id"});
  }
  Trial(const Trial&) = delete;
  ~Trial() { EXPECT_THAT(left_, testing::IsEmpty()); }

  void leaveOut(const std::set<String>& names) {
    for (const String& name : names) left_.erase(name);
  }

  /// Makes the object that each change starts from.
  std::function<Ptr<Class>()> start;

  template <class T, class Set, class Get>
  void change(const String& name, T value, Set set, Get get, String option) {
    SCOPED_TRACE(name);
    if (option.empty())
      option = toLowerCase(std::regex_replace(name, std::regex("\\B[A-Z]"), "_$&"));
    left_.erase(option);
    const Ptr<Class> object = start();
    const Mat before = result_(*object);
    set(*object, value);
    EXPECT_EQ(get(*object), value);
    const Mat after = result_(*object);
    EXPECT_FALSE(fixtures::same(after, before));

    const String text = written(*object);
    const Ptr<Class> loaded = Class::create();
    loaded->read(FileStorage(text, FileStorage::READ | FileStorage::MEMORY).root());
    EXPECT_EQ(get(*loaded), value);
    EXPECT_EQ(written(*loaded), text);
    EXPECT_TRUE(fixtures::same(result_(*loaded), after));
  }

 private:
  std::function<Mat(Class&)> result_;
  std::set<String> left_;
};

// Hard enough that no search settles, and small enough for the published models.
const fixtures::Scene kScene({-3, 0}, {-9, 0});
const Mat kFirst = fixtures::with_impulses(kScene.first);
const Mat kSecond = fixtures::with_impulses(kScene.second, 2);

// The second result of a video, with the number of energies in its corner.
template <class Class, class Run>
std::function<Mat(Class&)> onVideo(const Rect& part, Run run) {
  return [=](Class& object) {
    Mat result;
    std::vector<Vec3d> energies;
    object.clear();
    if (object.getTemporal()) run(object, kFirst(part), kSecond(part), result);
    run(object, kFirst(part), kSecond(part), result);
    object.getEnergies(energies);
    result.data[0] ^= static_cast<uchar>(energies.size());
    return result;
  };
}

template <class Class>
void tryTheSearch(Trial<Class>& trial) {
  TRY(Operators,
      String("local-move:radius=2:shape=square:step=1,propagation:radius=1:shape=square:step=1"));
  TRY(Frontiers, FRONTIERS_SYNCHRONIZED);
  TRY(CellSide, 5);
  TRY(Start, START_RANDOM);
  TRY(Rounds, 1);
  TRY(CoarseRounds, 0);
  TRY(Patience, 1);
  TRY(GradientPercent, 10);
  TRY(RecordEnergies, true);
}

TEST(EverySetting, OfStereoDLS) {
  Trial<StereoDLS> trial(Capability::stereo,
                         onVideo<StereoDLS>({0, 0, 160, 96}, [](auto& o, auto a, auto b, Mat& c) {
                           o.compute(a, b, c);
                         }));
  trial.start = [] { return StereoDLS::create(0, 16); };
  TRY(Preset, PRESET_FAST);
  TRY(Model, StereoDLS::MODEL_PUBLISHED);
  TRY(MinDisparity, 4);
  TRY(NumDisparities, 7);
  TRY(BlockSize, 9, "window");
  TRY(Disp12MaxDiff, 3, "cross_check_tolerance");
  TRY(FillOcclusions, false);
  TRY(MinConfidence, 1.F);
  TRY(SpeckleWindowSize, 500);
  TRY(Temporal, true);
  TRY(Votes, false);
  TRY(Medians, 0);
  TRY(Smoothings, 0);
  // These need a rig or rows that have drifted, and stereo_test.cpp has both.
  trial.leaveOut({"calibration", "max_depth", "depth_unit", "correct_drift"});

  trial.start = [] {
    Ptr<StereoDLS> matcher = StereoDLS::create(0, 16);
    matcher->setModel(StereoDLS::MODEL_PUBLISHED);
    matcher->setOperators("local-move");
    matcher->setDataCost(StereoDLS::DATA_COST_GRADIENT);
    return matcher;
  };
  tryTheSearch(trial);
  TRY(DataCost, StereoDLS::DATA_COST_SQUARED);
  TRY(Prior, StereoDLS::PRIOR_CONSTANT);
  TRY(PriorWeight, 3);
  TRY(PriorCap, 6);

  trial.start = [] {
    Ptr<StereoDLS> matcher = StereoDLS::create(0, 16, PRESET_REFERENCE);
    matcher->setRounds(2);
    return matcher;
  };
  TRY(Seed, -3);
}

TEST(EverySetting, OfOpticalFlowDLS) {
  Rect part(0, 0, 160, 96);
  Trial<OpticalFlowDLS> trial(Capability::flow, [&](OpticalFlowDLS& estimator) {
    return onVideo<OpticalFlowDLS>(
        part, [](auto& o, auto a, auto b, Mat& c) { o.calc(a, b, c); })(estimator);
  });
  trial.start = [] { return OpticalFlowDLS::create(); };
  TRY(Preset, PRESET_FAST);
  TRY(Temporal, true);
  TRY(Color, true);
  TRY(Blur, false);
  TRY(FinestLevel, 1);
  TRY(SearchLevel, 0);
  TRY(KeypointLevel, 0);
  TRY(MedianLevel, 0);
  TRY(NodeSpacing, 2);
  TRY(Smoothness, 0);
  TRY(Warps, 5);
  TRY(FinestWarps, 3);
  TRY(RelaxSweeps, 1);

  part = {40, 20, 64, 40};
  trial.start = [] {
    Ptr<OpticalFlowDLS> estimator = OpticalFlowDLS::create();
    estimator->setModel(OpticalFlowDLS::MODEL_PUBLISHED);
    estimator->setOperators("pixels-jump:tries=2");
    estimator->setWindow(3);
    return estimator;
  };
  TRY(Seed, 5);
  trial.start = [randomly = trial.start] {
    Ptr<OpticalFlowDLS> estimator = randomly();
    estimator->setOperators("local-move");
    return estimator;
  };
  tryTheSearch(trial);
  TRY(Model, OpticalFlowDLS::MODEL_ROBUST);
  TRY(Window, 1);
  TRY(PriorWeight, 30.1F);
  TRY(MaxMotion, 1);
}

TEST(EverySetting, OfSuperpixelSPASM) {
  Trial<SuperpixelSPASM> trial(Capability::superpixels, [](SuperpixelSPASM& segmenter) {
    Mat labels;
    segmenter.clear();
    segmenter.compute(kScene.second, labels);
    segmenter.compute(kScene.first, labels);
    return labels;
  });
  trial.start = [] { return SuperpixelSPASM::create(60); };
  TRY(Preset, PRESET_FAST);
  TRY(Model, SuperpixelSPASM::MODEL_PUBLISHED);
  TRY(NumSuperpixels, 40);
  TRY(Compactness, 4.1F);
  TRY(Adaptivity, 1.F);
  TRY(Topology, SuperpixelSPASM::TOPOLOGY_QUAD);
  TRY(Temporal, true);
  TRY(Seed, 3);
  TRY(OnlineFirstRate, 0.9F);
  TRY(OnlineLastRate, 0.9F);
  TRY(OnlineFirstRadius, 3.F);
  TRY(OnlineLastRadius, 3.F);
  TRY(OnlineRounds, 9);
  TRY(BatchRounds, 5);
  TRY(SeedSpacing, 16);
  TRY(Sweeps, 1);
  TRY(CoarseSweeps, 0);

  trial.start = [] {
    Ptr<SuperpixelSPASM> segmenter = SuperpixelSPASM::create(60, PRESET_REFERENCE);
    segmenter->setOnlineRounds(5);
    segmenter->setBatchRounds(2);
    return segmenter;
  };
  TRY(SearchRange, 1);
  TRY(BatchFirstRate, 0.1F);
  TRY(BatchLastRate, 1.F);
  TRY(BatchFirstRadius, 3.F);
  TRY(BatchLastRadius, 3.F);
}

// Ten bits of noise, whose values are at every limit of every format somewhere.
Mat deepNoise() {
  Mat2w image(96, 128);
  RNG(1).fill(image, RNG::UNIFORM, 0, 1024);
  image.rowRange(48, 96) *= 64;
  return image;
}

template <class Class>
void tryTheSamples(Trial<Class>& trial) {
  const auto after = [&](auto prepare) {
    trial.start = [=, earlier = trial.start] {
      Ptr<Class> object = earlier();
      prepare(*object);
      return object;
    };
  };
  TRY(FilteredChannels, 2);
  TRY(Depth, 10);
  after([](Class& object) { object.setDepth(10); });
  TRY(HighBits, true);
  TRY(LimitedRange, true);
  after([](Class& object) { object.setLimitedRange(true); });
  TRY(Chroma, true);
}

TEST(EverySetting, OfStackFilter) {
  Trial<StackFilter> trial(Capability::denoising, [](StackFilter& filter) {
    Mat result;
    filter.apply(deepNoise(), result);
    return result;
  });
  trial.start = [] { return StackFilter::create("salt-pepper"); };
  tryTheSamples(trial);
}

TEST(EverySetting, OfStackFilterTrainer) {
  Trial<StackFilterTrainer> trial(Capability::training, [](StackFilterTrainer& trainer) {
    const Mat clean = kScene.first({0, 0, 48, 32});
    trainer.clear();
    trainer.add(clean, fixtures::with_impulses(clean));
    const Ptr<StackFilter> filter = trainer.train();
    Mat result;
    filter->apply(deepNoise(), result);
    return result;
  });
  trial.start = [] {
    Ptr<StackFilterTrainer> trainer = StackFilterTrainer::create("xxx./xXxx/.xxx");
    trainer->setGate("none");
    trainer->setSymmetry(StackFilterTrainer::SYMMETRY_NONE);
    return trainer;
  };
  TRY(Loss, StackFilterTrainer::LOSS_MAE);
  TRY(Gate, String("12.5"));
  TRY(Symmetry, StackFilterTrainer::SYMMETRY_FULL);
  TRY(Solver, StackFilterTrainer::SOLVER_ITERATIVE);
  trial.start = [exact = trial.start] {
    Ptr<StackFilterTrainer> trainer = exact();
    trainer->setSolver(StackFilterTrainer::SOLVER_ITERATIVE);
    return trainer;
  };
  TRY(Tolerance, 0.9);
  TRY(Iterations, 1);
  trial.start = [] { return StackFilterTrainer::create(".x./xxx/.x."); };
  TRY(Stages, 2);
  trial.start = [] {
    Ptr<StackFilterTrainer> trainer = StackFilterTrainer::create();
    trainer->setGate("extremes");
    return trainer;
  };
  tryTheSamples(trial);
}

}  // namespace
}  // namespace cv::cellmat
