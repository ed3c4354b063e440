// Runs the cellmat command as a user would, in a folder of generated images.
#pragma once

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <sstream>

#include "support/folders.h"
#include "support/scratch_folder.h"

namespace cellular::testing {

using Json = nlohmann::json;

inline cv::Mat random_image(int type, int seed) {
  cv::Mat image(96, 120, type);
  cv::RNG(seed).fill(image, cv::RNG::UNIFORM, 0, CV_MAT_DEPTH(type) == CV_8U ? 256 : 65536);
  return image;
}

inline cv::Mat scene(int seed) {
  cv::Mat image;
  cv::GaussianBlur(random_image(CV_8UC1, seed), image, {}, 1.2);
  cv::normalize(image, image, 10, 245, cv::NORM_MINMAX);
  return image;
}

inline cv::Mat with_impulses(const cv::Mat& clean, int seed) {
  cv::Mat noisy = clean.clone();
  random_image(CV_8UC1, 100 + seed).copyTo(noisy, random_image(CV_8UC1, 2000 + 7 * seed) < 26);
  return noisy;
}

inline cv::Mat median_of(const cv::Mat& image, int side) {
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

  /// `cellmat` is on its path.
  Outcome shell(const std::string& script) {
    const std::string line = "cd '" + folder_.path() +
                             "' && export CUDA_VISIBLE_DEVICES= "
                             "PATH='" +
                             in_build("tools") + "':\"$PATH\" && {\n" + script + "\n} >out 2>err";
    const int status = std::system(line.c_str());
    return {WEXITSTATUS(status), text("out"), text("err")};
  }

  Outcome run(const std::string& arguments) { return shell("cellmat " + arguments); }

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
    EXPECT_THAT(outcome.err, ::testing::MatchesRegex("cellmat: [^\n]*\n")) << arguments;
    EXPECT_THAT(outcome.err, ::testing::HasSubstr(cause)) << arguments;
    EXPECT_EQ(outcome.out, "") << arguments;
  }

  ScratchFolder folder_;
};

}  // namespace cellular::testing
