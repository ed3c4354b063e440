// How time and memory answer to a second thread, and to the size of the input, up to the largest
// that users bring.
#include <iostream>
#include <thread>

#include "cellular/denoiser.h"
#include "cellular/mesh.h"
#include "cellular/tour.h"
#include "scenes.h"

namespace benchmark {
namespace {

// So 1080p stands for about 10,000 cities.
constexpr int kPixelsForACity = 200;

// What each work takes its input from.
struct Inputs {
  Inputs(cv::Size size, const Settings& settings)
      : stereo(StereoScene::of_size(size, settings)),
        flow({stereo.left, stereo.right}, {}),
        noisy(with_noise(flow.gray[0], "impulse:0.1", 1)),
        cities(size.area() / kPixelsForACity) {
    cv::RNG random;
    for (cellular::City& city : cities) city = {random.uniform(0.0, 1.0), random.uniform(0.0, 1.0)};
  }

  StereoScene stereo;
  FlowScene flow;
  cv::Mat1b noisy;
  std::vector<cellular::City> cities;
};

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
  // The slower presets would take very long at the largest size.
  for (const Preset preset :
       settings.are_presets_chosen ? settings.presets : std::vector{Preset::fast}) {
    const auto add = [&](const char* work, const Call& call) {
      works.emplace_back(std::string(work).append(", ").append(name_of(preset)), call);
    };
    add("Superpixels", [&in, where, preset] {
      segmenting("", in.stereo.left, {.effort = cellular::SuperpixelEffort::of(preset)}, where)
          .run();
    });
    add("Stereo", [&in, where, preset] {
      matching("", in.stereo,
               {.num_disparities = in.stereo.range, .effort = cellular::StereoEffort::of(preset)},
               where)
          .run();
    });
    add("Flow", [&in, where, preset] {
      following("", in.flow, cellular::FlowEffort::of(preset), where).run();
    });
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

// A call takes two frames, so that the second has a past.
Method cleaning(const std::string& name, const FlowScene& scene, Preset preset,
                const cellular::Execution& where) {
  std::array noisy{scene.gray[0].clone(), scene.gray[1].clone()};
  for (int i = 0; i < 2; ++i)
    add_noise(cellular::NoiseModel::named("gaussian:10"), i, viewOf<uint8_t>(noisy.at(i)));
  const auto denoiser = std::make_shared<cellular::Denoiser>(
      cellular::DenoiserOptions{.effort = cellular::DenoiserEffort::of(preset)}, where);
  return {name + ", 2 frames", [=, result = noisy[0].clone()] {
            for (const cv::Mat& frame : noisy) {
              denoiser->next(cv::cellmat::imageOf("noisy", frame),
                             cellular::FrameBuffer::of(cv::cellmat::imageOf("result", result)));
            }
            return result;
          }};
}

// `make` gives a contender on a 1080p input.
Table::Row on_two_threads(const std::function<Method(const cellular::Execution&)>& make,
                          const Settings& settings) {
  const auto on = [&](int threads) {
    return make({.backend = cellular::Backend::cpu, .threads = threads});
  };
  // Scratch only grows, so what is held after a call is the peak.
  const Method one = on(1);
  const double before = bytes_in_use();
  one.run();
  const double bytes = bytes_in_use() - before;
  // Two objects share nothing, so they show what the machine can give.
  const Method side_by_side{"", [one, another = on(1)] {
                              const std::jthread other(another.run);
                              return one.run();
                            }};
  const std::vector<Lap> laps = race({one, on(2), side_by_side}, settings);
  const double alone = laps[0].milliseconds;
  return {one.name, fixed(alone, 1), fixed(alone / laps[1].milliseconds),
          fixed(2 * alone / laps[2].milliseconds), fixed(bytes / kFullHd.area(), 1)};
}

}  // namespace

void run_threads(const Settings& settings) {
  if (settings.cpu_time) throw std::runtime_error("two threads cannot take --cpu-time");
  const StereoScene pair = StereoScene::of_size(kFullHd, settings);
  const FlowScene tile = FlowScene::read(entries_of(settings.data / "flow", "sintel").front());
  const FlowScene frames({tiled(tile.color[0], kFullHd), tiled(tile.color[1], kFullHd)}, {});
  const cv::Mat image =
      tiled(read_image(entries_of(settings.data / "superpixels").front() / "image.jpg"), kFullHd);

  Table table("Threads and memory, 1920x1080",
              {"Work", "Time, ms", "Speed on two threads", "Of two objects", "Bytes a pixel"});
  for (const Preset preset : settings.presets) {
    const std::string name(name_of(preset));
    const auto add = [&](const auto& make) { table.add(on_two_threads(make, settings)); };
    add([&](const cellular::Execution& where) {
      return matching("Stereo, " + name, pair, {.effort = cellular::StereoEffort::of(preset)},
                      where);
    });
    add([&](const cellular::Execution& where) {
      return following("Flow, " + name, frames, cellular::FlowEffort::of(preset), where);
    });
    add([&](const cellular::Execution& where) {
      return segmenting("Superpixels, " + name, image,
                        {.effort = cellular::SuperpixelEffort::of(preset)}, where);
    });
    if (preset == Preset::reference) continue;
    add([&](const cellular::Execution& where) {
      return cleaning("Denoiser on grey video, " + name, frames, preset, where);
    });
  }
  std::cout << table;
}

void run_growth(const Settings& settings) {
  Table::Row headings{"Work"};
  std::vector<Table::Row> rows;
  for (const double megapixels : settings.megapixels) {
    const double unit = std::sqrt(megapixels * 1e6 / (16 * 9));
    const cv::Size size(cvRound(16 * unit), cvRound(9 * unit));
    headings.insert(headings.end(), {cv::format("%dx%d: ns", size.width, size.height), "Bytes"});
    const Inputs inputs(size, settings);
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
