#include "commands/material.h"

#include <algorithm>
#include <iostream>
#include <numeric>

#include "cellular/error.h"
#include "commands/samples.h"
#include "files/footage.h"
#include "report/messages.h"

namespace cellmat {
namespace {

using cellular::InvalidArgument;

// A window across frames learns from runs of this many. At a run's ends it sees repeated frames.
constexpr size_t kRunFrames = 16;

// FNV-1a. Noise is seeded by what an image shows, and not by its name or its place in a list.
uint64_t mixed(uint64_t hash, uint64_t value) { return (hash ^ value) * 0x100000001B3; }
uint64_t hash_of(const cv::Mat& image) {
  return std::accumulate(image.datastart, image.dataend, uint64_t{0xCBF29CE484222325}, mixed);
}

Footage open_material(const std::string& name) {
  Footage footage(name);
  footage.keeps_sizes = true;
  return footage;
}

Frame next_of(Footage& footage) {
  std::optional<Frame> frame = footage.next();
  if (!frame) throw cellular::FileError("'" + footage.name() + "' has changed while it was read");
  return std::move(*frame);
}

size_t paired(const Footage& clean, Footage& noisy) {
  if (clean.kind() == Footage::Kind::folder && noisy.kind() == Footage::Kind::folder)
    noisy.follow(clean);
  return noisy.pair_with(clean);
}

// Calls f(whether it follows the last) at each frame of a long video's evenly spread runs, or at
// all. f reads that frame of each input.
template <class F>
void for_frames(const std::vector<Footage*>& inputs, size_t all, size_t most, bool in_runs,
                const F& f) {
  const auto video = std::ranges::find(inputs, Footage::Kind::video, &Footage::kind);
  const bool takes_all = video == inputs.end() || most == 0 || all <= most;
  const size_t taken = takes_all ? all : most;
  const size_t runs = takes_all ? 1 : std::max<size_t>(taken / (in_runs ? kRunFrames : 1), 1);
  if (!takes_all) {
    std::cerr << "taking " << taken << " of the " << all << " frames of '"
              << printable((*video)->name()) << "'; --frames sets how many\n";
  }
  for (size_t run = 0, place = 0; run < runs; ++run) {
    // The frames that are passed over are shared out around the runs.
    const size_t skipped = (all - taken) * (2 * run + 1) / (2 * runs);
    const size_t first = taken * run / runs;
    for (; place < skipped + first; ++place) std::ranges::for_each(inputs, &Footage::skip);
    for (size_t i = first; i < taken * (run + 1) / runs; ++i, ++place) f(in_runs && i > first);
  }
  // The end of a video tells whether it was whole.
  for (Footage* input : inputs) {
    while (input->skip()) continue;
  }
}

class Feeder {
 public:
  Feeder(cellular::StackTrainer& trainer, const Material& material)
      : trainer_(trainer), material_(material) {
    const auto& after = trainer.options().after;
    is_temporal_ = reach_of(trainer.window()).frame > 0 || (after && after->is_temporal());
  }

  void add_pair(const std::string& clean_name, const std::string& noisy_name) {
    Footage clean = open_material(clean_name);
    Footage noisy = open_material(noisy_name);
    for_frames({&clean, &noisy}, paired(clean, noisy), material_.frames, is_temporal_,
               [&](bool follows) {
                 Frame target = next_of(clean);
                 Frame input = next_of(noisy);
                 if (!is_temporal_) make_plain(target.pixels, input.pixels);
                 if (target.pixels.type() != input.pixels.type()) {
                   throw InvalidArgument("'" + target.path + "' and '" + input.path +
                                         "' differ in their depth or their number of channels");
                 }
                 format_for(target, material_.format);  // Throws beyond --depth.
                 add(target.pixels, input.pixels, format_for(input, material_.format), follows,
                     input.path);
               });
  }

  void add_with_noise(const std::string& path, size_t noise_index) {
    const std::vector<std::string>& names = material_.noises;
    const std::string& name = names[noise_index];
    const auto noise = cellular::NoiseModel::named(name);
    // A model that is named again gives other noise.
    const auto repeats = std::count(names.data(), &name, name);
    const uint64_t model_seed =
        std::accumulate(name.begin(), name.end(), mixed(mixed(1, material_.seed), repeats), mixed);
    Footage footage = open_material(path);
    for_frames({&footage}, footage.count_frames(), material_.frames, is_temporal_,
               [&](bool follows) {
                 Frame frame = next_of(footage);
                 cv::Mat& clean = frame.pixels;
                 if (!is_temporal_) make_plain(clean, clean);
                 const cv::Mat noisy = clean.clone();
                 const cellular::SampleFormat format = format_for(frame, material_.format);
                 // The frames of a still scene must not get the same noise.
                 const size_t time =
                     footage.kind() == Footage::Kind::video || is_temporal_ ? frame.number : 0;
                 const uint64_t seed = mixed(mixed(hash_of(clean), model_seed), time);
                 with_views([&](auto view) { add_noise(noise, seed, view, format); }, noisy);
                 add(clean, noisy, format, follows, frame.path);
               });
  }

  double values = 0;
  double noisy_values = 0;

 private:
  void add(const cv::Mat& clean, const cv::Mat& noisy, const cellular::SampleFormat& format,
           bool follows, const std::string& path) try {
    if (clean.size() == noisy.size()) {
      values += static_cast<double>(clean.total()) * clean.channels();
      noisy_values += cv::countNonZero(clean.reshape(1) != noisy.reshape(1));
    }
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

double add_material(cellular::StackTrainer& trainer, const Material& material) {
  for (const std::string& noise : material.noises) cellular::NoiseModel::named(noise);
  Feeder feeder(trainer, material);
  for (const std::string& path : material.clean) {
    for (size_t noise = 0; noise < material.noises.size(); ++noise)
      feeder.add_with_noise(path, noise);
  }
  for (const auto& [clean, noisy] : material.pairs) feeder.add_pair(clean, noisy);
  return feeder.noisy_values / std::max(feeder.values, 1.);
}

void add_material(cellular::CameraTrainer& trainer, const Material& material) {
  // A video is learnt in its own YUV, as the denoiser will see it.
  const auto add = [&](const std::vector<Footage*>& inputs, size_t all) {
    const bool is_video =
        std::ranges::count(inputs, Footage::Kind::video, &Footage::kind) == std::ssize(inputs);
    for (Footage* input : inputs) input->keeps_yuv = is_video;
    const bool is_sequence =
        inputs.size() == 1 || is_video || inputs[0]->kind() == Footage::Kind::numbered;
    Filters conversion;
    for_frames(inputs, all, material.frames, true, [&](bool follows) {
      std::vector<Frame> frames;
      frames.reserve(inputs.size());
      for (Footage* input : inputs) frames.push_back(next_of(*input));
      const bool keeps_yuv = std::ranges::all_of(frames, is_core_yuv) &&
                             frames[0].coded->format == frames.back().coded->format;
      std::vector<cellular::Image> images;
      images.reserve(frames.size());
      for (Frame& frame : frames) {
        if (frame.pixels.empty() && !keeps_yuv) {
          frame.pixels =
              pixels_of(frame.coded, {frame.coded->width, frame.coded->height}, conversion);
        }
        if (!keeps_yuv) drop_alpha(frame.pixels);
      }
      if (frames[0].pixels.channels() != frames.back().pixels.channels())
        make_plain(frames[0].pixels, frames.back().pixels);
      for (const Frame& frame : frames) images.push_back(image_in(frame));
      trying_to("train on", frames[0].path, [&] {
        trainer.add(images[0], images.size() > 1 ? &images[1] : nullptr, follows && is_sequence);
      });
    });
  };
  for (const std::string& name : material.noisy) {
    Footage noisy = open_material(name);
    add({&noisy}, noisy.count_frames());
  }
  for (const auto& [clean_name, noisy_name] : material.pairs) {
    Footage clean = open_material(clean_name);
    Footage noisy = open_material(noisy_name);
    add({&noisy, &clean}, paired(clean, noisy));
  }
}

}  // namespace cellmat
