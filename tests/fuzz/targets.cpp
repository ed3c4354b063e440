#include "fuzz/targets.h"

#include <sys/mman.h>
#include <unistd.h>

#include <numeric>
#include <stdexcept>

#include "cellular/error.h"
#include "cellular/named_options.h"
#include "files/calibration_files.h"
#include "files/flow_files.h"
#include "files/tour_files.h"
#include "stack/sealing.h"

namespace cellular::testing {
namespace {

// Larger ones are parsed, but would make too few runs if they were used as well.
constexpr size_t kMostSamplesToUse = 13;
constexpr size_t kMostCitiesToUse = 100;

Execution one_thread() { return {.backend = Backend::cpu, .threads = 1}; }

void promise(bool is_kept, const char* what) {
  if (!is_kept) throw std::logic_error(what);
}

// A fuzzer would never guess a checksum.
std::string sealed(std::string_view bytes) {
  constexpr size_t kEnvelopeBytes = 20;
  return bytes.size() < kEnvelopeBytes ? std::string(bytes) : resealed(std::string(bytes));
}

void filter_file(std::string_view bytes) {
  const StackFilter filter = StackFilter::from_bytes(sealed(bytes), "f");
  for (int stage = 0; stage < filter.stages(); ++stage) {
    if (filter.window(stage).samples.size() > kMostSamplesToUse) return;
  }
  const std::string saved = filter.bytes();
  promise(StackFilter::from_bytes(saved, "f").bytes() == saved, "a saved filter has changed");
  std::vector<uint8_t> flat(15, 77);
  const View<uint8_t> view{flat.data(), 5, 3, 5};
  StackDenoiser(filter, one_thread()).apply(view, view);
  promise(flat == std::vector<uint8_t>(15, 77), "a filter has changed a flat image");
}

// The path lasts until the next call.
std::string as_file(const std::string& contents) {
  static const int file = memfd_create("input", MFD_CLOEXEC);
  promise(ftruncate(file, 0) == 0 &&
              pwrite(file, contents.data(), contents.size(), 0) == std::ssize(contents),
          "the input cannot be stored");
  return "/proc/self/fd/" + std::to_string(file);
}

void observation_file(std::string_view bytes) {
  const auto observations = StackObservations::load(as_file(sealed(bytes)));
  if (observations.window().samples.size() > kMostSamplesToUse) return;
  const bool iterates = bytes.size() % 2 == 0;
  StackTrainer trainer(observations.window(),
                       {.loss = observations.loss(),
                        .solver = iterates ? StackSolver::iterative : StackSolver::exact,
                        .iterations = iterates ? 2 : 0,
                        .after = observations.after()},
                       one_thread());
  trainer.add(observations);
  promise(!trainer.add(observations), "a shard has counted twice");
  trainer.evaluate();
  trainer.train();
}

// An instance, and after a tilde a tour of it.
void cities(std::string_view text) {
  const size_t tilde = text.find('~');
  const cellmat::Instance instance = cellmat::parse_instance("f", text.substr(0, tilde));
  if (tilde != std::string_view::npos) {
    const std::vector<int> given = cellmat::parse_tour("f", text.substr(tilde + 1), instance);
    tour_length(instance.cities, given, instance.metric);
  }
  if (instance.cities.size() > kMostCitiesToUse) return;
  TourOptions options;
  options.metric = instance.metric;
  options.effort = {1, {1, 0.2F, 2, 1, 1}, {1, 1, 1, 1, 0}, 4, 1};
  const std::vector<int> order = TourSolver(options, one_thread()).solve(instance.cities);
  try {
    promise(cellmat::parse_tour("f", encode_tour(instance, order), instance) == order,
            "a saved tour has changed");
  } catch (const Error& error) {
    throw std::logic_error(error.what());
  }
}

void window_mask(std::string_view text) {
  const StackWindow window =
      text.starts_with('=') ? StackWindow::named(text.substr(1)) : StackWindow::drawn(text);
  try {
    promise(StackWindow::drawn(drawing_of(window)) == window, "a drawn window has changed");
    promise(StackWindow::named(spelling_of(window)) == window, "a spelt window has changed");
  } catch (const Error& error) {
    throw std::logic_error(error.what());
  }
}

// A letter says which of the small languages the rest is in.
void setting(std::string_view text) {
  const std::string rest(text.substr(std::min<size_t>(text.size(), 1)));
  if (text.starts_with('n')) {
    std::vector<uint8_t> pixels(4, 77);
    add_noise(NoiseModel::named(rest), 1, View<uint8_t>{pixels.data(), 2, 2, 2});
  } else if (text.starts_with('g')) {
    const std::string name = name_of(StackGate::named(rest));
    promise(name_of(StackGate::named(name)) == name, "a named gate has changed");
  } else if (text.starts_with('m')) {
    Move::named(rest);
  } else {
    NamedOptions(Capability::stereo).set({{"operators", rest}});
  }
}

void flo_file(std::string_view bytes) {
  promise(cellmat::encode_flo(cellmat::parse_flo("f.flo", bytes)) == bytes,
          "saved flow has changed");
}

// A rig file, or another program's calibration.
void calibration(std::string_view text) {
  const StereoRig rig = cellmat::read_calibration({as_file(std::string(text))}, {}).rig;
  promise(StereoRig::from_json(rig.json(), rig.path) == rig, "a saved rig has changed");
  std::vector<uint8_t> flat(48, 77);
  const Image frame = Image::packed(PixelFormat::gray8, flat.data(), 8, 6, 8);
  StereoMatcher({.calibration = rig}, one_thread()).compute(frame, frame, {});
}

template <void (*Use)(std::string_view)>
bool accepts(std::string_view bytes) try {
  Use(bytes);
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace

const std::map<std::string, FuzzTarget>& fuzz_targets() {
  static const std::map<std::string, FuzzTarget> all{
      {"calibration", accepts<calibration>},
      {"cities", accepts<cities>},
      {"filter-file", accepts<filter_file>},
      {"flo-file", accepts<flo_file>},
      {"observation-file", accepts<observation_file>},
      {"setting", accepts<setting>},
      {"window-mask", accepts<window_mask>}};
  return all;
}

}  // namespace cellular::testing
