#include "cellular/stack_training.h"
#include "runtime/descriptor.h"
#include "stack/binary_file.h"

namespace cellular {

std::string_view name_of(StackLoss loss) { return name_among({"mae", "mse"}, "loss", loss); }

std::string_view name_of(StackSymmetry symmetry) {
  return name_among({"auto", "none", "geometric", "full"}, "symmetry", symmetry);
}

std::string_view name_of(StackSolver solver) {
  return name_among({"exact", "iterative"}, "solver", solver);
}

const Descriptors<StackTrainingOptions>& training_descriptors() {
  using Options = StackTrainingOptions;
  using Option = Descriptor<Options>;
  static const Condition<Options> iterative{
      "solver is iterative", [](auto& o) { return o.solver == StackSolver::iterative; }};
  static const Descriptors<Options> all{
      Option::choice("loss", AT(o.loss), "The error to minimise; mse maximises PSNR.",
                     StackLoss::mse),
      {{"gate", "Which pixels to leave alone: auto, none, extremes or a number of levels."},
       [](const Options& o) { return o.gate ? name_of(*o.gate) : "auto"; },
       [](Options& o, const OptionValue& value) {
         const auto& name = std::get<std::string>(value);
         o.gate = name == "auto" ? std::nullopt : std::optional(StackGate::named(name));
       }},
      Option::choice("symmetry", AT(o.symmetry),
                     "The flips, turns and negatives that the noise is indifferent to.",
                     StackSymmetry::full)
          .expert(),
      Option::of("stages", AT(o.stages), "How many filters to chain.", 1, kMaxStackStages),
      Option::choice("solver", AT(o.solver),
                     "Max-flow, which proves its result optimal, or the published iteration.",
                     StackSolver::iterative)
          .expert(),
      Option::of("tolerance", AT(o.tolerance),
                 "The iteration stops once its error is within this share of the least.", 0, 1)
          .expert()
          .only_if(iterative),
      Option::of("iterations", AT(o.iterations),
                 "The most iterations; 0 is 65536 for up to 21 samples, and else 512.", 0,
                 kMaxStackIterations)
          .expert()
          .only_if(iterative)};
  return all;
}

void validate(const StackTrainingOptions& options) {
  training_descriptors().check(options);
  if (options.gate) validate(*options.gate);
  if (options.after) {
    if (options.after->is_automatic()) {
      reject("after is auto, which has no stages to add to; name a filter, such as impulse");
    }
    require_range("the number of stages in all", options.after->stages() + options.stages, 1,
                  kMaxStackStages);
  }
  require_record_fits("the notes", options.notes, kMaxRecordBytes / 2);
}

}  // namespace cellular
