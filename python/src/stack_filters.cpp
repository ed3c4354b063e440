// Stack filters, their application and their training.
#include "bindings.h"

namespace cellmat {
namespace {

using cellular::NamedOptions, cellular::SampleFormat;
using cellular::StackDenoiser, cellular::StackFilter, cellular::StackTrainer;

// Calls work(first, second, format) with the GIL released, on views of one type.
template <bool WritesSecond, class Work>
auto with_samples(const NamedOptions& named, const Array& first, const Array& second,
                  const Work& work) {
  Borrowed arrays;
  const auto bytes = arrays.view<const uint8_t>(first);
  SampleFormat format = named.values().samples;
  format.channels = arrays.channels();
  const auto run = [&]<class T>(const T* data) {
    const cellular::View<const T> input{data, bytes.width, bytes.height, bytes.pitch, bytes.memory};
    const auto other = arrays.view<std::conditional_t<WritesSecond, T, const T>>(second);
    return arrays.lend_to([&] { return work(input, other, format); });
  };
  switch (arrays.sample_bytes()) {
    case sizeof(float): return run(reinterpret_cast<const float*>(bytes.data));
    case sizeof(uint16_t): return run(reinterpret_cast<const uint16_t*>(bytes.data));
    default: return run(bytes.data);
  }
}

// Text from a file need not be UTF-8.
py::list record_of(const StackFilter& filter) {
  py::list record;
  for (const auto& [key, value] : filter.record()) {
    record.append(py::make_tuple(py::bytes(key), py::bytes(value)));
  }
  return record;
}

void bind_filter(py::module_& module) {
  using Unlocked = py::call_guard<py::gil_scoped_release>;
  py::class_<StackFilter>(module, "Filter")
      .def_static("built_in", StackFilter::built_in, Unlocked())
      .def_static("load", StackFilter::load, Unlocked())
      .def_static("from_bytes", StackFilter::from_bytes, Unlocked())
      .def("save", &StackFilter::save, Unlocked())
      .def("to_bytes",
           [](const StackFilter& filter) {
             return py::bytes(unlocked([&] { return filter.bytes(); }));
           })
      .def("windows",
           [](const StackFilter& filter) {
             py::list windows;
             for (int i = 0; i < filter.stages(); ++i)
               windows.append(spelling_of(filter.window(i)));
             return windows;
           })
      .def("record", record_of);
  module.attr("default_filter") = cellular::kDefaultStackFilter;
}

void bind_denoiser(py::module_& module) {
  bind_core<StackDenoiser>(module, "StackDenoiser")
      .def(py::init([](const StackFilter& filter, const NamedOptions& named) {
        return unlocked([&] { return StackDenoiser(filter, execution_of(named)); });
      }))
      .def("findings",
           [](const StackDenoiser& denoiser) {
             const cellular::StackFindings& found = denoiser.findings();
             return py::make_tuple(found.levels.black, found.levels.white, name_of(found.impulses),
                                   found.share, found.is_mosaic, found.choice);
           })
      .def("apply",
           [](StackDenoiser& denoiser, const NamedOptions& named, const Array& image,
              const Array& out) {
             with_samples<true>(named, image, out,
                                [&](auto... views) { denoiser.apply(views...); });
           })
      .def("push",
           [](StackDenoiser& denoiser, const NamedOptions& named, const Array& image,
              const Array& out) {
             return with_samples<true>(named, image, out,
                                       [&](auto... views) { return denoiser.push(views...); });
           })
      .def("drain", [](StackDenoiser& denoiser, const NamedOptions& named, const Array& out) {
        return with_samples<true>(named, out, out,
                                  [&](auto, auto view, auto) { return denoiser.drain(view); });
      });
}

// Runs `work` on a trainer that reports to `progress`, and that Ctrl-C stops.
template <auto Work>
auto supervised(StackTrainer& trainer, const NamedOptions& named,
                const std::optional<StackFilter>& after, const StackFilter::Record& notes,
                const py::handle& progress) {
  cellular::StackTrainingOptions options = named.values().training;
  options.after = after;
  options.notes = notes;
  options.progress = [progress](const std::string& line) {
    const py::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    if (!progress.is_none()) progress(line);
  };
  trainer.set_options(options);
  return unlocked([&] { return (trainer.*Work)(); });
}

void bind_trainer(py::module_& module) {
  using cellular::DenoisingScore, cellular::HeldOutScores, cellular::StackWindow;
  py::class_<DenoisingScore>(module, "Score")
      .def_readonly("mae", &DenoisingScore::mae)
      .def_readonly("psnr", &DenoisingScore::psnr);
  py::class_<HeldOutScores>(module, "Scores")
      .def_readonly("pixels", &HeldOutScores::pixels)
      .def_readonly("noisy", &HeldOutScores::noisy)
      .def_readonly("median3x3", &HeldOutScores::median3x3)
      .def_readonly("median5x5", &HeldOutScores::median5x5)
      .def_readonly("trained", &HeldOutScores::trained);
  bind_core<StackTrainer>(module, "Trainer")
      .def(py::init([](const std::string& window, const NamedOptions& named) {
        return unlocked(
            [&] { return StackTrainer(StackWindow::named(window), {}, execution_of(named)); });
      }))
      .def("add",
           [](StackTrainer& trainer, const NamedOptions& named, const Array& clean,
              const Array& noisy, bool follows) {
             with_samples<false>(named, clean, noisy, [&](auto... views) {
               follows ? trainer.add_next(views...) : trainer.add(views...);
             });
           })
      .def("train", supervised<&StackTrainer::train>)
      .def("evaluate", supervised<&StackTrainer::evaluate>);
  module.attr("default_window") = cellular::kDefaultStackWindow;
  module.def("spell_window",
             [](const std::string& window) { return spelling_of(StackWindow::named(window)); });
  module.def("add_noise", [](const NamedOptions& named, const Array& image,
                             const std::string& noise, uint64_t seed) {
    with_samples<true>(named, image, image, [&](auto, auto view, const SampleFormat& format) {
      add_noise(cellular::NoiseModel::named(noise), seed, view, format);
    });
  });
}

}  // namespace

void bind_stack_filters(py::module_& module) {
  bind_filter(module);
  bind_denoiser(module);
  bind_trainer(module);
}

}  // namespace cellmat
