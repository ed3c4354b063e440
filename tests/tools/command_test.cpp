// Runs the cellmat command as a user would, in a folder of generated images.
#include <gmock/gmock.h>
#include <sys/wait.h>

#include <fstream>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <set>
#include <sstream>

#include "support/scratch_folder.h"

namespace cellular::testing {
namespace {

using ::testing::ContainsRegex, ::testing::HasSubstr, ::testing::MatchesRegex;

cv::Mat random_image(int type, int seed) {
  cv::Mat image(96, 120, type);
  cv::RNG(seed).fill(image, cv::RNG::UNIFORM, 0, CV_MAT_DEPTH(type) == CV_8U ? 256 : 65536);
  return image;
}

cv::Mat scene(int seed) {
  cv::Mat image;
  cv::GaussianBlur(random_image(CV_8UC1, seed), image, {}, 1.2);
  cv::normalize(image, image, 10, 245, cv::NORM_MINMAX);
  return image;
}

cv::Mat with_impulses(const cv::Mat& clean, int seed) {
  cv::Mat noisy = clean.clone();
  random_image(CV_8UC1, 100 + seed).copyTo(noisy, random_image(CV_8UC1, 2000 + 7 * seed) < 26);
  return noisy;
}

cv::Mat median_of(const cv::Mat& image, int side) {
  cv::Mat median;
  cv::medianBlur(image, median, side);
  return median;
}

class Command : public ::testing::Test {
 protected:
  struct Outcome {
    int status;
    std::string out;
    std::string err;
  };

  Command() {
    for (const char* name : {"clean", "noisy", "empty"})
      std::filesystem::create_directory(folder_ / name);
    for (const int seed : {1, 2}) {
      put(cv::format("clean/%d.png", seed), scene(seed));
      put(cv::format("noisy/%d.png", seed), with_impulses(scene(seed), seed));
    }
    put_text("clean/notes.txt", "not an image");
  }

  void put(const std::string& name, const cv::Mat& image) { cv::imwrite(folder_ / name, image); }
  cv::Mat image(const std::string& name) {
    return cv::imread(folder_ / name, cv::IMREAD_UNCHANGED);
  }
  void put_text(const std::string& name, const std::string& text) {
    std::ofstream(folder_ / name) << text;
  }
  std::string text(const std::string& name) {
    std::ostringstream all;
    all << std::ifstream(folder_ / name).rdbuf();
    return all.str();
  }

  Outcome run(const std::string& arguments) {
    const std::string line = "cd '" + folder_.path() +
                             "' && CUDA_VISIBLE_DEVICES= '" CELLMAT_COMMAND "' " + arguments +
                             " >out 2>err";
    const int status = std::system(line.c_str());
    return {WEXITSTATUS(status), text("out"), text("err")};
  }

  std::string succeed(const std::string& arguments) {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, 0) << arguments << '\n' << outcome.err;
    return outcome.out;
  }

  std::string trained(const std::string& arguments) {
    succeed("train " + arguments + " -o f.stackfilter");
    return text("f.stackfilter");
  }

  void expect_failure(const std::string& arguments, const std::string& cause) {
    const Outcome outcome = run(arguments);
    EXPECT_THAT(outcome.status, ::testing::AnyOf(1, 2)) << arguments;
    EXPECT_THAT(outcome.err, MatchesRegex("cellmat: [^\n]*\n")) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(cause)) << arguments;
    EXPECT_EQ(outcome.out, "") << arguments;
  }

  ScratchFolder folder_;
};

TEST_F(Command, TrainsAFilterThatBeatsTheMediansOnAnotherImage) {
  const Outcome outcome = run("train --noise impulse:0.1 clean/1.png -o my.stackfilter");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("solving"));
  EXPECT_THAT(outcome.out,
              ContainsRegex("held-out.*noisy.*median3x3.*median5x5.*trained +[0-9.]+ +[0-9.]+ dB"));
  succeed("denoise --filter my.stackfilter noisy/2.png -o result.png");
  for (const int side : {3, 5}) {
    EXPECT_GT(cv::PSNR(image("result.png"), scene(2)),
              cv::PSNR(median_of(image("noisy/2.png"), side), scene(2)));
  }
}

TEST_F(Command, TakesAFolderAsItsImages) {
  EXPECT_EQ(trained("--pair clean noisy"),
            trained("--pair clean/1.png noisy/1.png --pair clean/2.png noisy/2.png --threads 1"));
  EXPECT_EQ(trained("--noise gaussian:9 clean"),
            trained("--noise gaussian:9 clean/1.png clean/2.png"));
}

TEST_F(Command, EveryTrainingOptionChangesTheOutput) {
  const std::vector<std::string> variants{
      "",          "--loss mae",      "--gate none",
      "--gate 70", "--symmetry none", "--stages 2",
      "--seed 5",  "--window 3x3",    "--noise salt-pepper:0.3"};
  std::set<std::string> outputs;
  for (const std::string& variant : variants) {
    const std::string window = variant.starts_with("--window") ? "" : "--window diamond13 ";
    trained(window + variant + " --noise impulse:0.2 clean/1.png");
    succeed("denoise --filter f.stackfilter noisy/2.png -o result.png");
    EXPECT_TRUE(outputs.insert(text("result.png")).second) << variant;
  }
}

TEST_F(Command, InspectShowsHowAFilterWasMade) {
  put("colour.png", random_image(CV_8UC4, 1));
  trained("--noise impulse:0.1 colour.png --window diamond13 --gate 12.5 --loss mae --seed 3");
  const std::string shown = succeed("inspect f.stackfilter");
  for (const char* line : {"window: diamond13\n  . . x . .\n", "gate: 12.5", "loss: mae\n",
                           "pixels: 34560\n", "noise: impulse:0.1\n", "seed: 3\n"}) {
    EXPECT_THAT(shown, HasSubstr(line));
  }
  EXPECT_THAT(succeed("inspect salt-pepper"), HasSubstr("gate: extremes"));
  EXPECT_THAT(succeed("--version"), MatchesRegex("cellmat [0-9.]+\n"));
}

TEST_F(Command, MediansEqualOpenCvsAndAlphaIsKept) {
  for (const int type : {CV_8UC1, CV_8UC3, CV_16UC1, CV_16UC4}) {
    const int side = CV_MAT_CN(type) == 1 ? 5 : 3;
    const cv::Mat input = random_image(type, 1);
    put("a.png", input);
    succeed(cv::format("denoise a.png -o a.png --filter median%dx%d --backend cpu", side, side));
    cv::Mat expected = median_of(input, side);
    if (input.channels() == 4) cv::mixChannels(input, expected, {3, 3});
    EXPECT_EQ(cv::norm(image("a.png"), expected), 0) << cv::typeToString(type);
  }
}

TEST_F(Command, DepthTellsTheGateWhereWhiteIs) {
  cv::Mat deep(9, 9, CV_16UC1, 500);
  deep.at<uint16_t>(4, 4) = 1023;
  put("deep.png", deep);
  succeed("denoise --filter salt-pepper --depth 10 deep.png -o result.png");
  EXPECT_EQ(image("result.png").at<uint16_t>(4, 4), 500);
  expect_failure("denoise --depth 9 deep.png -o result.png", "value 1023, but --depth is 9");
}

TEST_F(Command, FailsInOneLineAndLeavesTheOutputAsItWas) {
  put("small.png", cv::Mat::zeros(3, 4, CV_8UC1));
  put("deep.png", random_image(CV_16UC1, 1));
  put("float.tiff", cv::Mat::zeros(3, 4, CV_32FC1));
  put_text("cut.png", text("clean/1.png").substr(0, 200));
  put_text("nothing.png", "");
  put_text("cut.stackfilter", trained("--pair clean noisy").substr(0, 50));
  put("noisy/3.png", scene(3));
  put_text("old.png", "old");
  const auto entries = folder_.entries();

  const std::string train = "train -o old.png ";
  const std::string noisy_train = train + "--noise impulse:0.1 ";
  const std::string denoise = "denoise -o old.png ";
  for (const auto& [arguments, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "subcommand"},
           {"trian", "trian"},
           {train, "--pair"},
           {train + "clean", "--noise"},
           {train + "--noise impulse:3 clean", "impulse noise is 3"},
           {train + "--pair clean/1.png small.png", "'small.png': the noisy image is 4x3"},
           {train + "--pair clean/1.png deep.png", "differ in their depth"},
           {train + "--pair clean noisy", "'noisy/3.png' has no namesake"},
           {noisy_train + "empty", "no images"},
           {noisy_train + "clean deep.png", "'deep.png'"},
           {noisy_train + "clean --window 7x7", "window is '7x7'"},
           {noisy_train + "clean --loss l1", "--loss"},
           {noisy_train + "clean --gate wide", "gate is 'wide'"},
           {noisy_train + "clean --stages 0", "stages is 0"},
           {"train --noise impulse:0.1 clean -o absent/f", "'absent/f'"},
           {denoise + "absent.png", "'absent.png': No such file"},
           {denoise + "cut.png", "'cut.png'"},
           {denoise + "nothing.png", "'nothing.png'"},
           {denoise + "float.tiff", "8 or 16 bits"},
           {denoise + "small.png --filter cut.stackfilter", "'cut.stackfilter' is a damaged"},
           {denoise + "small.png --filter absent.stackfilter", "No such file"},
           {denoise + "small.png --filter meddian", "median3x3"},
           {denoise + "small.png --backend cuda", "cuda is not available"},
           {denoise + "small.png --threads -1", "threads is -1"},
           {"denoise deep.png -o deep.jpg", "cannot hold 16 bits"},
           {"denoise small.png -o result.xyz", "no image format"},
           {"inspect small.png", "not a stack filter file"},
       }) {
    expect_failure(arguments, cause);
  }
  EXPECT_EQ(text("old.png"), "old");
  EXPECT_EQ(folder_.entries(), entries);
}

}  // namespace
}  // namespace cellular::testing
