// `Backend::automatic` trusts no GPU untried: a driver may be unable to load the kernels, and a
// compiler or a GPU may get them wrong.
#pragma once

#include <string>
#include <string_view>

#include "runtime/executor.h"

namespace cellular {

class TrialRun;

/// A job of one capability. It is small, unless `check_gpu` runs it.
struct Trial {
  std::string_view capability;
  std::string (*result)(TrialRun& run);  ///< As bytes.
};

std::string small_result_of(const Trial& trial, const Execution& execution);

/// As the other `make_executor`, but `automatic` takes a GPU only if `trial` gives the CPU's bytes
/// there. The verdict on a capability and a device lasts for the process, unless the GPU was full.
std::shared_ptr<Executor> make_executor(const Execution& execution, const Trial& trial);

/// For a simulated GPU, which can be exchanged for another.
void forget_trials();

extern const Trial kStereoTrial;
extern const Trial kFlowTrial;
extern const Trial kInterpolationTrial;
extern const Trial kSuperpixelTrial;
extern const Trial kDenoisingTrial;
extern const Trial kDenoiserTrial;
extern const Trial kTrainingTrial;
extern const Trial kMeshTrial;
extern const Trial kTourTrial;

}  // namespace cellular
