#include "cellular/stack_training.h"
#include "stack/binary_file.h"

namespace cellular {

std::string_view name_of(StackLoss loss) {
  switch (loss) {
    case StackLoss::mae: return "mae";
    case StackLoss::mse: return "mse";
  }
  reject("loss is ", static_cast<int>(loss), "; it must be mae or mse");
}

std::string_view name_of(StackSymmetry symmetry) {
  switch (symmetry) {
    case StackSymmetry::automatic: return "auto";
    case StackSymmetry::none: return "none";
    case StackSymmetry::geometric: return "geometric";
    case StackSymmetry::full: return "full";
  }
  reject("symmetry is ", static_cast<int>(symmetry), "; it must be auto, none, geometric or full");
}

std::string_view name_of(StackSolver solver) {
  switch (solver) {
    case StackSolver::exact: return "exact";
    case StackSolver::iterative: return "iterative";
  }
  reject("solver is ", static_cast<int>(solver), "; it must be exact or iterative");
}

void validate(const StackTrainingOptions& options) {
  name_of(options.loss);
  name_of(options.symmetry);
  name_of(options.solver);
  if (options.gate) validate(*options.gate);
  require_range("stages", options.stages, 1, kMaxStackStages);
  if (options.after) {
    if (options.after->is_automatic()) {
      reject("after is auto, which has no stages to add to; name a filter, such as impulse");
    }
    require_range("the number of stages in all", options.after->stages() + options.stages, 1,
                  kMaxStackStages);
  }
  require_range("tolerance", options.tolerance, 0, 1);
  require_range("iterations", options.iterations, 0, kMaxStackIterations);
  require_record_fits("the notes", options.notes, kMaxRecordBytes / 2);
}

}  // namespace cellular
