// cellmat._core: the core on plain buffers. It does not depend on any version of NumPy.
#include "bindings.h"
#include "cellular/error.h"

namespace cellmat {
namespace {

using cellular::Capability, cellular::NamedOptions;

// A message may quote a path, which need not be UTF-8.
void raise(PyObject* type, const std::exception& error) {
  const auto message = py::reinterpret_steal<py::object>(PyUnicode_DecodeFSDefault(error.what()));
  if (message) PyErr_SetObject(type, message.ptr());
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
    }
  });
}

void bind_options(py::module_& module) {
  py::enum_<Capability>(module, "Capability")
      .value("stereo", Capability::stereo)
      .value("flow", Capability::flow)
      .value("superpixels", Capability::superpixels)
      .value("denoising", Capability::denoising)
      .value("training", Capability::training);
  py::class_<NamedOptions>(module, "Options")
      .def(py::init<Capability>())
      .def("describe",
           [](const NamedOptions& options) {
             py::dict all;
             for (const auto& [name, help, choices] : options.list()) {
               all[py::str(name)] = py::make_tuple(help, choices);
             }
             return all;
           })
      .def("get", &NamedOptions::get)
      .def("stored", &NamedOptions::stored)
      .def("changed", [](NamedOptions copy, const NamedOptions::Changes& changes) {
        unlocked([&] { copy.set(changes); });
        return copy;
      });
}

}  // namespace

cellular::Execution execution_of(const NamedOptions& options) {
  cellular::Execution execution = options.values().execution;
  execution.log = [](cellular::LogLevel level, const std::string& message) {
    const py::gil_scoped_acquire lock;
    const py::object logger = py::module_::import("logging").attr("getLogger")("cellmat");
    logger.attr(level == cellular::LogLevel::warning ? "warning" : "info")(message);
  };
  return execution;
}

}  // namespace cellmat

PYBIND11_MODULE(_core, module) {
  module.attr("version") = CELLMAT_VERSION;
  cellmat::bind_errors(module);
  cellmat::bind_options(module);
  cellmat::bind_estimators(module);
  cellmat::bind_stack_filters(module);
}
