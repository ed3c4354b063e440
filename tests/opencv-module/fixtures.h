// Generated inputs and checks for the tests of programs and classes that use OpenCV.
#pragma once

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>
#include <string>
#include <utility>

namespace fixtures {

/// BGR with detail at several scales, and neither black nor white.
inline cv::Mat texture(cv::Size size, uint64_t seed = 1) {
  cv::RNG random(seed);
  cv::Mat sum = cv::Mat::zeros(size, CV_8UC3);
  for (const int scale : {2, 6, 18}) {
    cv::Mat layer(size / scale + cv::Size(2, 2), CV_8UC3);
    random.fill(layer, cv::RNG::UNIFORM, 5, 80);
    cv::resize(layer, layer, size, 0, 0, cv::INTER_LINEAR);
    sum += layer;
  }
  return sum;
}

/// A background and a box in front of it, each of which moves between two images.
struct Scene {
  static constexpr int kWidth = 160;
  static constexpr int kHeight = 96;

  cv::Mat first;
  cv::Mat second;
  cv::Mat2f motion;  ///< Of each pixel of `first`.
  cv::Rect box{60, 28, 50, 40};

  Scene(cv::Point background_motion, cv::Point box_motion) {
    const cv::Rect frame(kWidth, kHeight, kWidth, kHeight);
    const cv::Mat world = texture(frame.size() * 3);
    const cv::Mat front = texture(box.size(), 2) * 0.6 + cv::Scalar(0, 40, 100);
    first = world(frame).clone();
    second = world(frame - background_motion).clone();
    front.copyTo(first(box));
    front.copyTo(second(box + box_motion));
    motion = cv::Mat2f(frame.size(), cv::Point2f(background_motion));
    motion(box) = cv::Vec2f(cv::Point2f(box_motion));
  }

  /// As a stereo pair.
  cv::Mat1f disparity() const {
    cv::Mat across;
    cv::extractChannel(motion, across, 0);
    return -across;
  }
};

/// With a tenth of the values replaced by random ones.
inline cv::Mat with_impulses(const cv::Mat& clean, uint64_t seed = 1) {
  cv::RNG random(seed);
  cv::Mat dice(clean.size(), CV_8UC(clean.channels()));
  cv::Mat impulses(clean.size(), clean.type());
  random.fill(dice.reshape(1), cv::RNG::UNIFORM, 0, 10);
  random.fill(impulses.reshape(1), cv::RNG::UNIFORM, 0, clean.depth() == CV_8U ? 256 : 65536);
  cv::Mat noisy = clean.clone();
  impulses.reshape(1).copyTo(noisy.reshape(1), dice.reshape(1) == 0);
  return noisy;
}

/// A folder that is removed with all that it holds.
class Folder {
 public:
  Folder() { std::filesystem::create_directory(path_); }
  Folder(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  /// The path of `name`, whose own folders are made.
  std::string operator/(const std::string& name) const {
    std::filesystem::create_directories((path_ / name).parent_path());
    return path_ / name;
  }

  struct Outcome {
    int status;          ///< Above 128 if a signal ended the command.
    std::string output;  ///< Standard output and standard error.
  };

  /// Runs a shell command in the folder.
  Outcome run(const std::string& command) const {
    const std::string line = "cd '" + path_.string() + "' && { " + command + "; } >.output 2>&1";
    const int status = std::system(line.c_str());
    std::ostringstream output;
    output << std::ifstream(path_ / ".output").rdbuf();
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), output.str()};
  }

 private:
  std::filesystem::path path_ = cv::tempfile();
};

inline bool same(cv::InputArray a, cv::InputArray b) {
  return !a.empty() && a.size() == b.size() && a.type() == b.type() &&
         cv::norm(a, b, cv::NORM_INF) == 0;
}

/// Says, each time that it is called, whether a result has changed since the last time.
class Changes {
 public:
  explicit Changes(std::function<cv::Mat()> result)
      : result_(std::move(result)), last_(result_()) {}

  bool operator()() {
    const cv::Mat before = std::exchange(last_, result_());
    return !same(before, last_);
  }

 private:
  std::function<cv::Mat()> result_;
  cv::Mat last_;
};

/// The share of `mask` that is set.
inline double share(const cv::Mat& mask) {
  return static_cast<double>(cv::countNonZero(mask)) / mask.total();
}

/// Matches a function that throws cv::Exception with `part` in its message.
inline auto raises(const std::string& part) {
  return testing::ThrowsMessage<cv::Exception>(testing::HasSubstr(part));
}

}  // namespace fixtures
