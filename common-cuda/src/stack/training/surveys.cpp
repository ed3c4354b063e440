#include "stack/training/surveys.h"

#include "stack/training/choice.h"

namespace cellular {
namespace {

// No choice rests on the held-out rows, so the scores on them are fair.
constexpr Folds kHeldOut{0b0000'1000};
constexpr Folds kLearning{0b1111'0111};
constexpr Folds kValidation{0b0010'0010};
constexpr Folds kFitting{0b1101'0101};

// The only filter on a window of one pixel changes nothing.
Errors held_out_errors(const Lesson& lesson, Progress& progress) {
  const auto error = [&](StackLoss loss) {
    return observe(lesson, {StackWindow::named("1x1"), {}, loss, kHeldOut}, progress).base_error;
  };
  return {error(StackLoss::mae), error(StackLoss::mse)};
}

}  // namespace

void observe_for_choice(const Lesson& lesson, const StackWindow& window, StackLoss loss,
                        GateTallies& tallies, Progress& progress) {
  for (const auto& [part, folds] :
       {std::pair{GateTallies::fitting, kFitting}, {GateTallies::validation, kValidation}}) {
    const Survey survey{trial_window(window), tallies.gate, loss, folds, Extent::sample};
    tallies.of[part].add(observe(lesson, survey, progress));
  }
}

void observe_for_solving(const Lesson& lesson, const StackWindow& window, StackLoss loss,
                         GateTallies& tallies, Progress& progress) {
  const auto add = [&](GateTallies::Part part, StackLoss its_loss, Folds folds,
                       Extent extent = Extent::inside) {
    tallies.of[part].add(
        observe(lesson, {window, tallies.gate, its_loss, folds, extent}, progress));
  };
  add(GateTallies::learning, loss, kLearning);
  add(GateTallies::edges, loss, Folds{}, Extent::edges);
  add(GateTallies::held_out_mae, StackLoss::mae, kHeldOut);
  add(GateTallies::held_out_mse, StackLoss::mse, kHeldOut);
}

Rivals observe_rivals(const Lesson& lesson, Progress& progress) {
  const auto errors_of = [&](const char* name) {
    const StackFilter median = StackFilter::built_in(name);
    const Footage output = lesson.noisy.filtered(median.definition().stages[0], lesson.range);
    return held_out_errors({lesson.executor, lesson.clean, output, lesson.range}, progress);
  };
  return {lesson.pixels(kHeldOut),
          {held_out_errors(lesson, progress), errors_of("median3x3"), errors_of("median5x5")}};
}

}  // namespace cellular
