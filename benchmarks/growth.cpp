// Whether time and memory stay in proportion to the input, up to the largest that users bring.
#include <iostream>
#include <opencv2/imgproc.hpp>

#include "cellular/mesh.h"
#include "cellular/tour.h"
#include "flow_scenes.h"
#include "noisy_images.h"
#include "scaling.h"
#include "stereo_scenes.h"
#include "superpixel_scenes.h"
#include "table.h"

namespace benchmark {
namespace {

using cellular::Preset;
using cv::cellmat::viewOf;

// So 1080p stands for about 10,000 cities.
constexpr int kPixelsForACity = 200;

// What each work takes its input from.
struct Inputs {
  Inputs(const StereoScene& tile, cv::Size size)
      : stereo{false, tiled(tile.left, size), tiled(tile.right, size), tiled(tile.truth, size),
               tile.range},
        flow({stereo.left, stereo.right}, {}),
        noisy(spoiled(flow.gray[0], "impulse:0.1", 1)),
        cities(size.area() / kPixelsForACity) {
    cv::RNG random;
    for (cellular::City& city : cities) city = {random.uniform(0.0, 1.0), random.uniform(0.0, 1.0)};
  }

  StereoScene stereo;
  FlowScene flow;
  cv::Mat1b noisy;
  std::vector<cellular::City> cities;
};

using Call = std::function<void()>;

// Each makes its object and its output, and calls once.
std::vector<std::pair<std::string, Call>> works_on(const Inputs& in, const Settings& settings) {
  const cellular::Execution where = settings.execution();
  std::vector<std::pair<std::string, Call>> works;
  works.emplace_back("Stack filter, impulse", [&in, where] {
    cellular::StackDenoiser(cellular::StackFilter::built_in("impulse"), where)
        .apply(viewOf<const uint8_t>(in.noisy), viewOf<uint8_t>(cv::Mat1b(in.noisy.size())));
  });
  works.emplace_back("Training, 3x3", [&in, where] {
    cellular::StackTrainer trainer(cellular::StackWindow::named("3x3"), {}, where);
    trainer.add(viewOf<const uint8_t>(in.flow.gray[0]), viewOf<const uint8_t>(in.noisy));
    trainer.train();
  });
  for (const Preset preset : settings.presets) {
    const auto add = [&](const char* work, const Call& call) {
      works.emplace_back(std::string(work).append(", ").append(name_of(preset)), call);
    };
    add("Superpixels", [&in, where, preset] {
      spasm("", in.stereo.left, {.effort = cellular::SuperpixelEffort::of(preset)}, where).run();
    });
    add("Stereo", [&in, where, preset] {
      matching("", in.stereo, options_for(in.stereo, preset), where).run();
    });
    add("Flow",
        [&in, where, preset] { dls("", in.flow, cellular::FlowEffort::of(preset), where).run(); });
    add("Mesh", [&in, where, preset] {
      cellular::MeshBuilder({.effort = cellular::MeshEffort::of(preset)}, where)
          .build(viewOf<float>(in.stereo.truth));
    });
    add("Tour", [&in, where, preset] {
      cellular::TourSolver({.effort = cellular::TourEffort::of(preset)}, where).solve(in.cities);
    });
  }
  return works;
}

}  // namespace

void run_growth(const Settings& settings) {
  const StereoScene tile = StereoScene::read(entries_of(settings.data / "stereo").front());
  Table::Row headings{"Work"};
  std::vector<Table::Row> rows;
  for (const double megapixels : settings.megapixels) {
    const double unit = std::sqrt(megapixels * 1e6 / (16 * 9));
    const cv::Size size(cvRound(16 * unit), cvRound(9 * unit));
    headings.insert(headings.end(), {cv::format("%dx%d: ns", size.width, size.height), "Bytes"});
    const Inputs inputs(tile, size);
    const auto works = works_on(inputs, settings);
    rows.resize(works.size());
    for (size_t i = 0; i < works.size(); ++i) {
      reset_peak_bytes();
      const double before = peak_bytes();
      const double milliseconds = time_once(works[i].second, settings);
      if (rows[i].empty()) rows[i].push_back(works[i].first);
      rows[i].push_back(fixed(milliseconds * 1e6 / size.area(), 1));
      rows[i].push_back(fixed((peak_bytes() - before) / size.area(), 1));
    }
  }
  Table table("Growth, for each pixel", headings);
  for (const Table::Row& row : rows) table.add(row);
  std::cout << table;
}

}  // namespace benchmark
