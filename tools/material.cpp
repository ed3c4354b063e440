#include "material.h"

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <numeric>

#include "cellular/error.h"
#include "image_files.h"
#include "image_pair.h"
#include "reel.h"
#include "samples.h"
#include "text.h"

namespace cellmat {
namespace {

namespace fs = std::filesystem;
using cellular::InvalidArgument;

// A window across frames learns from runs of this many. At a run's ends it sees repeated frames.
constexpr size_t kRunFrames = 16;

// FNV-1a. Noise is seeded by what an image shows, and not by its name or its place in a list.
uint64_t mixed(uint64_t hash, uint64_t value) { return (hash ^ value) * 0x100000001B3; }
uint64_t hash_of(const cv::Mat& image) {
  return std::accumulate(image.datastart, image.dataend, uint64_t{0xCBF29CE484222325}, mixed);
}

// For each of `paths`, the one of `others` with its name, or else with its name but for the
// extension.
std::vector<std::string> namesakes(const std::vector<std::string>& paths,
                                   const std::vector<std::string>& others) {
  const fs::path folder = fs::path(others[0]).parent_path();
  std::vector<std::string> found;
  for (const fs::path path : paths) {
    const auto has_stem = [&](const fs::path& other) { return other.stem() == path.stem(); };
    if (fs::exists(folder / path.filename())) {
      found.push_back(folder / path.filename());
    } else if (std::count_if(others.begin(), others.end(), has_stem) == 1) {
      found.push_back(*std::find_if(others.begin(), others.end(), has_stem));
    } else {
      throw InvalidArgument(
          cv::format("'%s' has no namesake in '%s'", path.c_str(), folder.c_str()));
    }
  }
  return found;
}

class Feeder {
 public:
  Feeder(cellular::StackTrainer& trainer, const Material& material)
      : trainer_(trainer), material_(material) {
    const auto& after = trainer.options().after;
    is_temporal_ = reach_of(trainer.window()).frame > 0 || (after && after->is_temporal());
  }

  void add_pair(const std::string& clean_path, const std::string& noisy_path) {
    if (fs::is_directory(clean_path) && fs::is_directory(noisy_path)) {
      const std::vector<std::string> clean = list_images(clean_path);
      const std::vector<std::string> noisy = list_images(noisy_path);
      namesakes(noisy, clean);  // Throws for a noisy image that has no clean one.
      return add_reels(Reel(clean), Reel(namesakes(clean, noisy)));
    }
    Reel clean(clean_path);
    Reel noisy(noisy_path);
    if (clean.frames() != noisy.frames()) {
      throw InvalidArgument(cv::format("'%s' has %zu frame(s), but '%s' has %zu",
                                       clean_path.c_str(), clean.frames(), noisy_path.c_str(),
                                       noisy.frames()));
    }
    add_reels(std::move(clean), std::move(noisy));
  }

  void add_with_noise(const std::string& path, size_t noise_index) {
    const std::vector<std::string>& names = material_.noises;
    const std::string& name = names[noise_index];
    const auto noise = cellular::NoiseModel::named(name);
    // A model that is named again gives other noise.
    const auto repeats = std::count(names.data(), &name, name);
    const uint64_t model_seed =
        std::accumulate(name.begin(), name.end(), mixed(mixed(1, material_.seed), repeats), mixed);
    Reel reel(path);
    for_frames(reel, [&](size_t frame, bool follows) {
      cv::Mat clean = reel.read(frame);
      if (!is_temporal_) make_plain(clean, clean);
      const cv::Mat noisy = clean.clone();
      const cellular::SampleFormat format = format_for(clean, reel.path(frame), material_.format);
      // The frames of a still scene must not get the same noise.
      const size_t time = reel.is_video() || is_temporal_ ? frame : 0;
      const uint64_t seed = mixed(mixed(hash_of(clean), model_seed), time);
      with_views([&](auto view) { add_noise(noise, seed, view, format); }, noisy);
      add(clean, noisy, format, follows, reel.path(frame));
    });
  }

 private:
  void add_reels(Reel&& clean, Reel&& noisy) {
    for_frames(clean.is_video() ? clean : noisy, [&](size_t frame, bool follows) {
      cv::Mat clean_image = clean.read(frame);
      cv::Mat noisy_image = noisy.read(frame);
      if (!is_temporal_) make_plain(clean_image, noisy_image);
      if (clean_image.type() != noisy_image.type()) {
        throw InvalidArgument("'" + clean.path(frame) + "' and '" + noisy.path(frame) +
                              "' differ in their depth or their number of channels");
      }
      format_for(clean_image, clean.path(frame), material_.format);  // Throws beyond --depth.
      add(clean_image, noisy_image, format_for(noisy_image, noisy.path(frame), material_.format),
          follows, noisy.path(frame));
    });
  }

  // Calls f(frame, whether it follows the last) on a long video's evenly spread runs, or on all.
  template <class F>
  void for_frames(const Reel& reel, const F& f) const {
    const size_t all = reel.frames();
    const bool takes_all = !reel.is_video() || material_.frames == 0 || all <= material_.frames;
    const size_t taken = takes_all ? all : material_.frames;
    const size_t runs =
        takes_all ? 1 : std::max<size_t>(taken / (is_temporal_ ? kRunFrames : 1), 1);
    if (!takes_all) {
      std::cerr << "taking " << taken << " of the " << all << " frames of '"
                << printable(reel.path(0)) << "'; --frames sets how many\n";
    }
    for (size_t run = 0; run < runs; ++run) {
      // The frames that are passed over are shared out around the runs.
      const size_t skipped = (all - taken) * (2 * run + 1) / (2 * runs);
      const size_t first = taken * run / runs;
      for (size_t i = first; i < taken * (run + 1) / runs; ++i)
        f(skipped + i, is_temporal_ && i > first);
    }
  }

  void add(const cv::Mat& clean, const cv::Mat& noisy, const cellular::SampleFormat& format,
           bool follows, const std::string& path) try {
    with_views(
        [&](auto... views) {
          follows ? trainer_.add_next(views..., format) : trainer_.add(views..., format);
        },
        clean, noisy);
  } catch (const InvalidArgument& error) {
    throw InvalidArgument("cannot train on '" + path + "': " + error.what());
  }

  cellular::StackTrainer& trainer_;
  const Material& material_;
  bool is_temporal_;  // Then a frame with no colour must keep the channels of the others.
};

}  // namespace

void add_material(cellular::StackTrainer& trainer, const Material& material) {
  for (const std::string& noise : material.noises) cellular::NoiseModel::named(noise);
  Feeder feeder(trainer, material);
  for (const std::string& path : material.clean) {
    for (size_t noise = 0; noise < material.noises.size(); ++noise)
      feeder.add_with_noise(path, noise);
  }
  for (const auto& [clean, noisy] : material.pairs) feeder.add_pair(clean, noisy);
}

}  // namespace cellmat
