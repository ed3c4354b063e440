// Stack filters against the median, the switching median and the bilateral filter.
#include <algorithm>
#include <iostream>
#include <opencv2/imgproc.hpp>

#include "scenes.h"
#include "scores.h"
#include "switching_median.h"

namespace benchmark {
namespace {

const std::vector<std::string>& noises() {
  static const std::vector<std::string> all{"impulse:0.1",     "impulse:0.2",     "salt-pepper:0.1",
                                            "salt-pepper:0.3", "salt-pepper:0.5", "gaussian:15"};
  return all;
}
constexpr size_t kTimedNoise = 0;
constexpr const char* kTimePeer = "medianBlur 5x5";

// In dB, for each image. One that comes back unchanged would otherwise outweigh the rest.
constexpr double kMostPsnr = 60;

// Far from the seeds of training, so that the two never see the same noise.
constexpr uint64_t kTestSeed = uint64_t{1} << 32;

// The best of a grid search on the Gaussian noise above.
constexpr int kBilateralDiameter = 7;
constexpr double kBilateralSigmaColor = 35;
constexpr double kBilateralSigmaSpace = 1.25;

using Filter = std::function<void(const cv::Mat1b& noisy, cv::Mat1b& result)>;

// A row of the table. A trained method has a filter for each noise, and the others one for all.
struct Denoiser {
  std::string name;
  std::vector<Filter> filters;

  const Filter& filter_for(size_t noise) const { return filters[filters.size() > 1 ? noise : 0]; }
};

Filter stack_filter(const cellular::StackFilter& filter, const Settings& settings) {
  const auto denoiser = std::make_shared<cellular::StackDenoiser>(filter, settings.execution());
  return [denoiser](const cv::Mat1b& noisy, cv::Mat1b& result) {
    denoiser->apply(viewOf<const uint8_t>(noisy), viewOf<uint8_t>(result));
  };
}

Denoiser trained(const std::string& window, int stages, const Images& images,
                 const Settings& settings) {
  Denoiser denoiser{
      "cellmat trained " + window + (stages > 1 ? cv::format(", %d stages", stages) : ""), {}};
  for (const std::string& noise : noises()) {
    denoiser.filters.push_back(
        stack_filter(trained_on(images, noise, window, {.stages = stages}, settings), settings));
  }
  return denoiser;
}

Filter median(int side) {
  return [side](const cv::Mat1b& noisy, cv::Mat1b& result) { cv::medianBlur(noisy, result, side); };
}

void bilateral(const cv::Mat1b& noisy, cv::Mat1b& result) {
  cv::bilateralFilter(noisy, result, kBilateralDiameter, kBilateralSigmaColor,
                      kBilateralSigmaSpace);
}

std::vector<Denoiser> denoisers(const Images& training, const Settings& settings) {
  std::vector<Denoiser> all{{"medianBlur 3x3", {median(3)}},
                            {kTimePeer, {median(5)}},
                            {"switching median", {switching_median}},
                            {"bilateralFilter", {bilateral}},
                            trained("3x3", 1, training, settings),
                            trained("3x3", 2, training, settings),
                            trained("diamond13", 1, training, settings),
                            trained("round21", 1, training, settings)};
  for (const std::string& name : cellular::StackFilter::built_in_names()) {
    all.push_back(
        {"cellmat " + name, {stack_filter(cellular::StackFilter::built_in(name), settings)}});
  }
  return all;
}

double mean_psnr(const Filter& filter, const std::string& noise, const Images& images) {
  std::vector<double> scores;
  for (size_t i = 0; i < images.size(); ++i) {
    cv::Mat1b result(images[i].size());
    filter(with_noise(images[i], noise, kTestSeed + i), result);
    scores.push_back(std::min(cv::PSNR(images[i], result), kMostPsnr));
  }
  return mean(scores);
}

// The name of a row, then its score on each noise.
Table::Row scored(const Denoiser& denoiser, const Images& images) {
  Table::Row row{denoiser.name};
  for (size_t noise = 0; noise < noises().size(); ++noise) {
    row.push_back(fixed(mean_psnr(denoiser.filter_for(noise), noises()[noise], images)));
  }
  return row;
}

std::vector<Lap> timed(const std::vector<Denoiser>& all, const cv::Mat1b& image,
                       const Settings& settings) {
  cv::Mat1b frame;
  cv::copyMakeBorder(image, frame, 0, kFullHd.height, 0, kFullHd.width, cv::BORDER_REFLECT);
  frame = with_noise(frame({{}, kFullHd}), noises()[kTimedNoise], kTestSeed);
  cv::Mat1b result(frame.size());
  std::vector<Method> methods;
  methods.reserve(all.size());
  for (const Denoiser& denoiser : all) {
    methods.push_back({denoiser.name, [&] {
                         denoiser.filter_for(kTimedNoise)(frame, result);
                         return result;
                       }});
  }
  return race(methods, settings);
}

// Pages of bilevel and antialiased text, thin and bold.
Images pages_of_text() {
  Images pages;
  for (const int line_type : {cv::LINE_8, cv::LINE_AA}) {
    for (const auto& [scale, width] : {std::pair{0.5, 1}, {0.8, 2}}) {
      cv::Mat1b& page = pages.emplace_back(300, 600, 255);
      for (int y = 25; y < page.rows; y += cvRound(35 * scale)) {
        cv::putText(page, "Invoice no. 4,711: jam; six quiet figs (boxed), with 20% off by July",
                    {5 - y % 11, y}, cv::FONT_HERSHEY_SIMPLEX, scale, 0, width, line_type);
      }
    }
  }
  return pages;
}

// The default filter against the medians, from clean input to the densest noise.
Table default_against_medians(const Images& photographs, const Settings& settings) {
  const std::vector<Filter> filters{median(3), median(5), median(7),
                                    stack_filter(cellular::StackFilter::built_in(), settings)};
  Table table("Denoising with no option set, mean PSNR in dB",
              {"Images", "Noise", "medianBlur 3x3", "5x5", "7x7", "cellmat auto"});
  for (const auto& [name, images] : {std::pair{"bsd68", photographs}, {"Text", pages_of_text()}}) {
    for (const std::string noise :
         {"impulse:0", "impulse:0.01", "impulse:0.1", "impulse:0.3", "impulse:0.5",
          "salt-pepper:0.01", "salt-pepper:0.1", "salt-pepper:0.5", "salt-pepper:0.7"}) {
      Table::Row row{name, noise == "impulse:0" ? "None" : noise};
      for (const Filter& filter : filters) row.push_back(fixed(mean_psnr(filter, noise, images)));
      table.add(row);
    }
  }
  return table;
}

Table::Row headings() {
  Table::Row row{"Method"};
  row.insert(row.end(), noises().begin(), noises().end());
  return row;
}

}  // namespace

void run_denoise(const Settings& settings) {
  const std::vector<Path> files = entries_of(settings.data / "denoise" / "bsd68");
  const Images images = read_gray_images(settings.data / "denoise" / "bsd68");
  const std::vector<Denoiser> all =
      denoisers(read_gray_images(settings.data / "denoise" / "kodak"), settings);

  for (size_t i = 0; settings.per_scene && i < files.size(); ++i) {
    Table table("Denoising " + files[i].filename().string() + ", PSNR in dB", headings());
    for (const Denoiser& denoiser : all) table.add(scored(denoiser, {images[i]}));
    std::cout << table;
  }

  Table quality("Denoising, mean PSNR in dB", headings());
  for (const Denoiser& denoiser : all) quality.add(scored(denoiser, images));

  Table speed("Denoising, 1920x1080 grey with " + noises()[kTimedNoise],
              {"Method", "Time, ms", std::string("Time / ") + kTimePeer});
  const std::vector<Lap> laps = timed(all, images.front(), settings);
  const auto peer = std::ranges::find(all, kTimePeer, &Denoiser::name);
  for (size_t i = 0; i < all.size(); ++i) {
    speed.add({all[i].name, fixed(laps[i].milliseconds),
               fixed(laps[i].milliseconds / laps[peer - all.begin()].milliseconds)});
  }
  std::cout << quality << default_against_medians(images, settings) << speed;
}

}  // namespace benchmark
