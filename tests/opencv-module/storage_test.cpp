// Algorithm::save and Algorithm::load. settings_test.cpp takes each setting through a file.
#include <opencv2/cellmat.hpp>

#include "fixtures.h"

namespace cv::cellmat {
namespace {

using fixtures::raises;
using fixtures::same;

class Storage : public testing::TestWithParam<std::string> {
 protected:
  template <class Class>
  Ptr<Class> reloaded(const Ptr<Class>& object) const {
    const String path = folder_ / ("settings." + GetParam());
    object->save(path);
    return Algorithm::load<Class>(path);
  }

  const fixtures::Folder folder_;
};

INSTANTIATE_TEST_SUITE_P(, Storage, testing::Values("yml", "xml", "json"),
                         [](const auto& test) { return test.param; });

TEST_P(Storage, KeepsTheSettingsOfStereoFlowAndSuperpixels) {
  const auto matcher = StereoDLS::create(-4, 33, PRESET_REFERENCE);
  matcher->setSpeckleRange(3);
  matcher->setBackend(BACKEND_CPU);
  const auto stereo = reloaded(matcher);
  EXPECT_EQ(stereo->getMinDisparity(), -4);
  EXPECT_EQ(stereo->getPreset(), PRESET_REFERENCE);
  EXPECT_EQ(stereo->getOperators(), matcher->getOperators());
  EXPECT_EQ(stereo->getSpeckleRange(), 3);
  EXPECT_EQ(stereo->getBackend(), BACKEND_CPU);
  stereo->setPreset(PRESET_FAST);
  EXPECT_EQ(stereo->getModel(), StereoDLS::MODEL_ROBUST);

  const auto estimator = OpticalFlowDLS::create();
  estimator->setUseInitialFlow(true);
  EXPECT_TRUE(reloaded(estimator)->getUseInitialFlow());

  const auto segmenter = SuperpixelSPASM::create(77);
  segmenter->setCompactness(0.1F);
  EXPECT_EQ(reloaded(segmenter)->getCompactness(), 0.1F);
}

TEST_P(Storage, KeepsAFilterAndATrainer) {
  const Mat clean = fixtures::texture({64, 48});
  const Mat noisy = fixtures::with_impulses(clean);
  const auto trainer = StackFilterTrainer::create("x../.X./...|.../.x./..x");
  trainer->setGate("7");
  trainer->setNotes("\"a\" <note>\nand \"another\"");
  trainer->setAfter(StackFilter::create("median3x3"));
  const auto copy = reloaded(trainer);
  EXPECT_EQ(copy->getWindow(), trainer->getWindow());
  EXPECT_EQ(copy->getGate(), "7");
  EXPECT_EQ(copy->getNotes(), trainer->getNotes());
  EXPECT_TRUE(copy->getAfter());

  const auto plain = StackFilterTrainer::create("diamond13");
  EXPECT_FALSE(reloaded(plain)->getAfter());
  plain->add(clean, noisy);
  const Ptr<StackFilter> filter = plain->train();
  std::array<Mat, 2> results;
  filter->apply(noisy, results[0]);
  reloaded(filter)->apply(noisy, results[1]);
  EXPECT_TRUE(same(results[0], results[1]));
}

void read(Algorithm& object, const String& yaml) {
  object.read(FileStorage("%YAML:1.0\n" + yaml, FileStorage::READ | FileStorage::MEMORY).root());
}

TEST(Reading, TakesAFewSettingsThatWereWrittenByHand) {
  const auto segmenter = SuperpixelSPASM::create(77);
  read(*segmenter, "sweeps: 9\npreset: quality\ncompactness: 2\ntopology: 0\ntemporal: true\n");
  EXPECT_TRUE(segmenter->getTemporal());
  EXPECT_EQ(segmenter->getNumSuperpixels(), 77);
  EXPECT_EQ(segmenter->getSweeps(), 9);
  EXPECT_EQ(segmenter->getPreset(), PRESET_QUALITY);
  EXPECT_EQ(segmenter->getCompactness(), 2);
  EXPECT_EQ(segmenter->getTopology(), SuperpixelSPASM::TOPOLOGY_QUAD);

  const auto trainer = StackFilterTrainer::create();
  trainer->setAfter(StackFilter::create());
  read(*trainer, "notes: brief\n");
  EXPECT_EQ(trainer->getNotes(), "brief");
  EXPECT_TRUE(trainer->getAfter());
  read(*trainer, "after: none\n");
  EXPECT_FALSE(trainer->getAfter());
}

TEST(Reading, StoredSettingsThatHaveNoEffectAreNotRefusedAndChangeNothing) {
  const Mat image = fixtures::texture({24, 16});
  const auto labels = [&](const String& yaml, const Mat& density) {
    const auto segmenter = SuperpixelSPASM::create(6);
    read(*segmenter, "preset: fast\n" + yaml);
    Mat found;
    segmenter->compute(image, found, density);
    return found;
  };
  EXPECT_TRUE(same(labels("seed: 5\nonline_last_rate: 0.5\n", {}), labels("", {})));
  EXPECT_TRUE(same(labels("adaptivity: 1.0\n", image), labels("", image)));

  const auto matcher = StereoDLS::create(0, 4);
  read(*matcher, "preset: reference\nmodel: robust\nrounds: 1\n");
  Mat disparity;
  matcher->compute(image, image, disparity);
  EXPECT_EQ(matcher->getModel(), StereoDLS::MODEL_PUBLISHED);
}

TEST(Reading, ABadFileRaisesAndChangesNothing) {
  const auto matcher = StereoDLS::create();
  const String good = "medians: 0\nspeckle_range: 5\n";
  EXPECT_THAT([&] { read(*matcher, good + "window: 4\n"); }, raises("window is 4"));
  EXPECT_THAT([&] { read(*matcher, good + "window: [5]\n"); }, raises("window must be one"));
  EXPECT_THAT([&] { read(*matcher, good + "windw: 5\n"); }, raises("no option 'windw'"));
  EXPECT_THAT([&] { read(*matcher, good + "speckle_window_size: x\n"); },
              raises("speckle_window_size"));
  EXPECT_THAT([&] { read(*matcher, good + "name: \"StereoMatcher.SGBM\"\n"); },
              raises("the settings are of StereoMatcher.SGBM"));
  EXPECT_THAT([&] { matcher->read({}); }, raises("holds no settings"));
  EXPECT_EQ(matcher->getMedians(), StereoDLS::create()->getMedians());
  EXPECT_EQ(matcher->getSpeckleRange(), 0);

  EXPECT_THAT([] { read(*StackFilter::create(), "filter: impulse\n"); }, raises("'filter'"));
  const auto trainer = StackFilterTrainer::create();
  trainer->add(Mat1b(9, 9, 1), Mat1b(9, 9, 2));
  EXPECT_THAT([&] { read(*trainer, "window: \"5x5\"\n"); }, raises("pairs were added for 3x3"));
}

}  // namespace
}  // namespace cv::cellmat
