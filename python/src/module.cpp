// cellmat._core: the core on buffers and tensors. It does not depend on any version of NumPy.
#include <unistd.h>

#include <chrono>
#include <csignal>

#include "bindings.h"
#include "cellular/error.h"

namespace cellmat {
namespace {

using cellular::Capability, cellular::NamedOptions, cellular::OptionInfo;

// A message may quote a path, which need not be UTF-8.
void raise(PyObject* type, const std::exception& error) {
  const auto message = py::reinterpret_steal<py::object>(PyUnicode_DecodeFSDefault(error.what()));
  if (message) PyErr_SetObject(type, message.ptr());
}

// The module `_signal`. Its functions are in C, so calling them runs no pending handler.
py::handle signals;

// Takes a pending Ctrl-C, if it would raise KeyboardInterrupt. A handler of the program's own may
// want the result, or use the object, so it waits for the call to end.
bool is_interrupted() {
  using Clock = std::chrono::steady_clock;
  // Each look may have to wait for the GIL.
  constexpr std::chrono::milliseconds kBetweenLooks{200};
  thread_local Clock::time_point next_look;
  const Clock::time_point now = Clock::now();
  if (now < next_look) return false;
  next_look = now + kBetweenLooks;
  if (gettid() != getpid()) return false;
  const py::gil_scoped_acquire held;
  return signals.attr("getsignal")(SIGINT).is(signals.attr("default_int_handler")) &&
         PyOS_InterruptOccurred() != 0;
}

void bind_errors(py::module_& module) {
  py::register_local_exception<cellular::BackendError>(module, "BackendError", PyExc_RuntimeError)
      .doc() = "The backend that was asked for is not available, or has failed.";
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const cellular::InvalidArgument& error) {
      raise(PyExc_ValueError, error);
    } catch (const cellular::FileError& error) {
      raise(PyExc_OSError, error);
    } catch (const cellular::Stopped&) {
      PyErr_SetNone(PyExc_KeyboardInterrupt);
    }
  });
}

void bind_options(py::module_& module) {
  py::enum_<Capability>(module, "Capability")
      .value("stereo", Capability::stereo)
      .value("flow", Capability::flow)
      .value("superpixels", Capability::superpixels)
      .value("denoising", Capability::denoising)
      .value("training", Capability::training)
      .value("mesh", Capability::mesh)
      .value("tour", Capability::tour)
      .value("interpolation", Capability::interpolation)
      .value("denoiser", Capability::denoiser);
  py::class_<OptionInfo>(module, "OptionInfo")
      .def_readonly("name", &OptionInfo::name)
      .def_readonly("help", &OptionInfo::help)
      .def_readonly("choices", &OptionInfo::choices)
      .def_readonly("default", &OptionInfo::default_value)
      .def_readonly("least", &OptionInfo::least)
      .def_readonly("most", &OptionInfo::most)
      .def_readonly("is_expert", &OptionInfo::is_expert)
      .def_readonly("is_effort", &OptionInfo::is_effort)
      .def_readonly("condition", &OptionInfo::condition);
  py::class_<NamedOptions>(module, "Options")
      .def(py::init<Capability>())
      .def("describe",
           [](const NamedOptions& options) {
             py::dict all;
             for (const OptionInfo& info : options.list()) all[py::str(info.name)] = info;
             return all;
           })
      .def("get", &NamedOptions::get)
      .def("applies", &NamedOptions::applies, py::arg("name"),
           py::arg("has_density_map") = py::none())
      .def("stored", &NamedOptions::stored)
      .def("require_effective", &NamedOptions::require_effective)
      .def("require_effective_in_call", &NamedOptions::require_effective_in_call)
      .def(
          "changed",
          [](NamedOptions copy, const NamedOptions::Changes& changes, bool are_stored) {
            unlocked([&] { are_stored ? copy.restore(changes) : copy.set(changes); });
            return copy;
          },
          py::arg("changes"), py::arg("are_stored") = false);
}

}  // namespace

cellular::Execution execution_of(const NamedOptions& options) {
  cellular::Execution execution = options.values().execution;
  execution.log = [](cellular::LogLevel level, const std::string& message) {
    const py::gil_scoped_acquire lock;
    const py::object logger = py::module_::import("logging").attr("getLogger")("cellmat");
    logger.attr(level == cellular::LogLevel::warning ? "warning" : "info")(message);
  };
  execution.should_stop = is_interrupted;
  execution.cuda_stream_of_call = [device = execution.cuda_device] {
    return Borrowed::stream_of_call(device);
  };
  return execution;
}

}  // namespace cellmat

PYBIND11_MODULE(_core, module) {
  module.attr("version") = CELLMAT_VERSION;
  cellmat::signals = pybind11::module_::import("_signal").release();
  cellmat::bind_errors(module);
  cellmat::bind_options(module);
  cellmat::bind_estimators(module);
  cellmat::bind_stack_filters(module);
  cellmat::bind_tensors(module);
}
