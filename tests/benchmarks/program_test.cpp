// The whole program, on a generated data folder.
#include <opencv2/imgcodecs.hpp>
#include <opencv2/video/tracking.hpp>

#include "opencv-module/fixtures.h"

namespace {

using fixtures::Folder;
using fixtures::Scene;
using testing::ContainsRegex;
using testing::HasSubstr;

Folder::Outcome benchmark(const Folder& data, const std::string& arguments) {
  return data.run("'" BENCHMARK_PROGRAM "' . " + arguments + " --repeats 1 --preset fast");
}

TEST(Benchmark, ScoresStereoBesideSgbm) {
  const Folder data;
  const Scene scene({-5, 0}, {-5, 0});
  cv::imwrite(data / "stereo/plane/left.png", scene.first);
  cv::imwrite(data / "stereo/plane/right.png", scene.second);
  cv::imwrite(data / "stereo/plane/disp.png", cv::Mat1w(scene.disparity() * 256));
  const auto [status, output] = benchmark(data, "stereo --per-scene --simd plain");
  EXPECT_EQ(status, 0);
  EXPECT_THAT(output, ContainsRegex(R"(plane +\| +SGBM \| +[0-4]\.)"));
  EXPECT_THAT(output, ContainsRegex(R"(Middlebury \| cellmat fast \| +[0-4]\.)"));
}

TEST(Benchmark, ScoresObstaclesAndTheConfidence) {
  const Folder data;
  const cv::Mat wall = fixtures::texture({520, 130});
  cv::imwrite(data / "stereo/kitti_wall/left.png", wall.colRange(0, 500));
  cv::imwrite(data / "stereo/kitti_wall/right.png", wall.colRange(5, 505));
  cv::imwrite(data / "stereo/kitti_wall/disp.png", cv::Mat1w(130, 500, 5 * 256));
  cv::imwrite(data / "denoise/kodak/bark.png", ~wall);
  const auto [status, output] = benchmark(data, "stereo-obstacles stereo-confidence");
  EXPECT_EQ(status, 0);
  EXPECT_THAT(output, ContainsRegex(R"(Posts, 10 +\| cellmat fast \| +([89][0-9]|100) )"));
  EXPECT_THAT(output, ContainsRegex(R"(KITTI +\| cellmat fast \| +0\.00 )"));
}

class StereoBenchmark : public testing::Test {
 protected:
  StereoBenchmark() {
    const Scene scene({-3, 0}, {-6, 0});
    const cv::Rect part(40, 30, 36, 24);
    for (const std::string name : {"tsukuba", "venus", "teddy", "cones", "kitti_a"}) {
      cv::imwrite(data_ / ("stereo/" + name + "/left.png"), scene.first(part));
      cv::imwrite(data_ / ("stereo/" + name + "/right.png"), scene.second(part));
      cv::imwrite(data_ / ("stereo/" + name + "/disp.png"),
                  cv::Mat1w(scene.disparity()(part) * 256));
    }
    for (const std::string frame : {"0.png", "1.png", "2.png"}) {
      cv::imwrite(data_ / ("video/kitti_stereo/left/" + frame), scene.first);
      cv::imwrite(data_ / ("video/kitti_stereo/right/" + frame), scene.second);
    }
  }

  const Folder data_;
};

TEST_F(StereoBenchmark, ComparesEnergiesAndOperators) {
  const auto [status, output] = benchmark(data_, "energy operators");
  EXPECT_EQ(status, 0);
  EXPECT_THAT(output, ContainsRegex(R"(cellmat fast +\| +-?[0-4]\.)"));
  EXPECT_THAT(output, HasSubstr("winner-takes-all"));
  EXPECT_THAT(output, ContainsRegex(R"(One operator +\| +pixels-swap \| +[0-9.]+ \| +-?[0-9])"));
}

TEST_F(StereoBenchmark, MeasuresVideo) {
  const auto [status, output] = benchmark(data_, "stereo-video");
  EXPECT_EQ(status, 0);
  EXPECT_THAT(output, ContainsRegex(R"(cellmat fast \| +on \| +[0-9.]+ \| +0\.)"));
}

TEST_F(StereoBenchmark, MeasuresGrowth) {
  const auto [status, output] = benchmark(data_, "growth --megapixels 0.0144,0.0576");
  EXPECT_EQ(status, 0) << output;
  EXPECT_THAT(output,
              ContainsRegex(R"(160x90: ns \| Bytes \| 320x180: ns.*Tour, fast +\| +[0-9])"));
}

TEST_F(StereoBenchmark, MeasuresTheFaces) {
  const auto [status, output] = benchmark(data_, "faces");
  EXPECT_EQ(status, 0) << output;
  EXPECT_THAT(output, ContainsRegex(R"(Flow, fast +\| +[0-9.]+ \| +[0-9.]+ \|)"));
}

#ifdef WITH_GSTREAMER
TEST_F(StereoBenchmark, MeasuresTheElements) {
  const auto [status, output] = benchmark(data_, "elements");
  EXPECT_EQ(status, 0) << output;
  EXPECT_THAT(output, ContainsRegex(R"(dlsflow output=meta +\| +[0-9.]+ \| +[0-9.]+ \|)"));
}
#endif

class FlowBenchmark : public StereoBenchmark {
 protected:
  FlowBenchmark() {
    const Scene scene({3, -2}, {3, -2});
    for (const auto& [name, part] : {std::pair{"sintel_pan", cv::Rect({}, scene.first.size())},
                                     {"small", cv::Rect(0, 0, 48, 40)}}) {
      const std::string folder = "flow/" + std::string(name);
      cv::imwrite(data_ / (folder + "/frame0.png"), scene.first(part));
      cv::imwrite(data_ / (folder + "/frame1.png"), scene.second(part));
      cv::writeOpticalFlow(data_ / (folder + "/flow.flo"), scene.motion(part));
    }
  }
};

TEST_F(FlowBenchmark, ScoresFlowBesideFourPeers) {
  const auto [status, output] = benchmark(data_, "flow flow-parts flow-reference --threads 2");
  EXPECT_EQ(status, 0);
  EXPECT_THAT(output, ContainsRegex(R"(Sintel, KITTI \| cellmat fast \| +DIS fast \| +0\.[0-4])"));
  for (const char* method : {"Farneback", "DeepFlow", "RLOF", "no relaxation", "cellmat reference"})
    EXPECT_THAT(output, HasSubstr(method));
}

TEST_F(FlowBenchmark, TheChangedScenesHaveTheRightTruth) {
  const auto [status, output] = benchmark(data_, "flow-variants");
  EXPECT_EQ(status, 0);
  for (const std::string set :
       {"KITTI mirrored", "KITTI reversed", "Middlebury darker", "Stereo pairs"})
    EXPECT_THAT(output, ContainsRegex(set + R"( +\| cellmat fast \| +DIS fast \| +[01]\.)"));
}

TEST_F(FlowBenchmark, MeasuresThreadsAndMemory) {
  cv::imwrite(data_ / "superpixels/texture/image.jpg", fixtures::texture({64, 64}));
  const auto [status, output] = benchmark(data_, "threads");
  EXPECT_EQ(status, 0) << output;
  for (const std::string work : {"Stereo", "Flow", "Superpixels"})
    EXPECT_THAT(output, ContainsRegex(work + R"(, fast( +\| +[0-9.]+){3} \| +[1-9])"));
}

TEST(Benchmark, ScoresSuperpixelsBesideFourPeers) {
  const Folder data;
  const Scene scene({}, {});
  cv::Mat1w truth(scene.first.size(), 1);
  truth(scene.box) = 2;
  cv::imwrite(data / "superpixels/box/image.jpg", scene.first);
  cv::imwrite(data / "superpixels/box/gt0.png", truth);
  const auto [status, output] = benchmark(data, "superpixels --cpu-time");
  EXPECT_EQ(status, 0);
  for (const std::string method : {"SLIC", "SEEDS", "LSC", "ScanSegment", "cellmat fast"}) {
    if (method == "ScanSegment" && CV_VERSION_MAJOR * 100 + CV_VERSION_MINOR < 406) continue;
    EXPECT_THAT(output, ContainsRegex(method + R"( \| +[0-9]+ \| +(9[0-9]|100)\.)"));
  }

  for (const std::string frame : {"0", "1", "2"}) cv::imwrite(data / (frame + ".png"), scene.first);
  const auto video = benchmark(data, "superpixels-video --video %d.png");
  EXPECT_EQ(video.status, 0);
  EXPECT_THAT(video.output, ContainsRegex(R"(off \| +100\.00)"));
}

TEST_F(StereoBenchmark, ScoresMeshesAndTours) {
  data_.run(R"(mkdir tsp && printf 'name length\nbox 10\n' >tsp/optima.tsv &&
               printf '0 0\n3 3\n0 3\n3 0\n' >tsp/box.tsp)");
  const auto [status, output] = benchmark(data_, "mesh tour");
  EXPECT_EQ(status, 0);
  EXPECT_THAT(output, ContainsRegex(R"(KITTI +\| cellmat fast \| +[0-9.]+ \| +[0-9.]+ \| +0 \|)"));
  EXPECT_THAT(output, ContainsRegex(R"(box +\| +20\.00)"));
}

TEST(Benchmark, TrainsAndScoresADenoiser) {
  const Folder data;
  cv::imwrite(data / "denoise/kodak/train.png", fixtures::texture({128, 128}, 1));
  cv::imwrite(data / "denoise/bsd68/test.png", fixtures::texture({64, 64}, 2));
  const auto [status, output] = benchmark(data, "denoise");
  EXPECT_EQ(status, 0);
  EXPECT_THAT(output, ContainsRegex(R"(cellmat trained 3x3 +\| +3[0-9]\.)"));
}

TEST(Benchmark, ShowsWhatTrainingTakes) {
  const Folder data;
  cv::imwrite(data / "denoise/bsd68/test.png", fixtures::texture({64, 64}));
  const auto [status, output] = benchmark(data, "training --window diamond13");
  EXPECT_EQ(status, 0);
  EXPECT_THAT(output,
              ContainsRegex(R"(diamond13 .* exact \| +\| +0% \| +[0-9.]+ \| +[1-9][0-9]+ \|)"));
}

TEST(Benchmark, NamesWhatIsMissing) {
  const Folder data;
  cv::imwrite(data / "stereo/half/left.png", fixtures::texture({8, 8}));
  EXPECT_THAT(benchmark(data, "flow").output, HasSubstr("./flow is not a folder"));
  const auto [status, output] = benchmark(data, "stereo");
  EXPECT_EQ(status, 1);
  EXPECT_THAT(output, HasSubstr("cannot read ./stereo/half/right.png"));
}

}  // namespace
