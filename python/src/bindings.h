#pragma once

#include "borrowed.h"
#include "cellular/named_options.h"

namespace cellmat {

void bind_estimators(py::module_& module);
void bind_stack_filters(py::module_& module);
void bind_tensors(py::module_& module);

/// It logs to the logger "cellmat".
cellular::Execution execution_of(const cellular::NamedOptions& options);

/// A class of the core, with what all of them have.
template <class Core>
py::class_<Core> bind_core(py::module_& module, const char* name) {
  return py::class_<Core>(module, name).def("backend", [](const Core& core) {
    return name_of(core.backend());
  });
}

}  // namespace cellmat
