#include "stack/training/choice.h"

#include <algorithm>
#include <array>
#include <limits>

#include "stack/training/closure.h"

namespace cellular {
namespace {

constexpr Folds kValidationFolds{0b0010'0010};
// The error changes slowly with the gate, so steps of about a third are fine enough.
constexpr std::array<double, 12> kGateLevels{1, 2, 4, 6, 9, 12, 16, 21, 28, 37, 50, 70};
// The candidates are tried with a window of about this many samples, whose training takes no time.
// The best gate and the noise's symmetry hardly depend on the window.
constexpr size_t kTrialSamples = 9;
// More pixels than this would not change the choice.
constexpr int64_t kTrialPixels = 1'000'000;
// Less symmetry has to lower the error by this share to be believed. Symmetry is worth more to a
// large window, and on new images, than the trial shows.
constexpr double kAsymmetryMargin = 0.03;

// The samples nearest to the pixel, with all that are as near, so that no symmetry is lost.
StackWindow trial_window(StackWindow window) {
  if (window.samples.size() <= kTrialSamples) return window;
  const auto distance = [](StackSample s) { return s.dx * s.dx + s.dy * s.dy; };
  std::vector<int> distances(window.samples.size());
  std::transform(window.samples.begin(), window.samples.end(), distances.begin(), distance);
  std::sort(distances.begin(), distances.end());
  std::erase_if(window.samples,
                [&](StackSample s) { return distance(s) > distances[kTrialSamples - 1]; });
  return window;
}

// Of a large lesson, evenly spaced slices that each have all the folds.
Lesson trial_lesson(Lesson lesson) {
  constexpr int kSliceRows = Folds::kCount * Folds::kBandRows;
  int64_t pixels = 0;
  for (const Example& e : lesson.examples) pixels += int64_t{e.width} * e.height;
  if (pixels <= kTrialPixels) return lesson;

  std::vector<Example> slices;
  int64_t credit = pixels;
  for (const Example& e : lesson.examples) {
    for (int top = 0; top < e.height; top += kSliceRows, credit += kTrialPixels) {
      if (credit < pixels) continue;
      credit -= pixels;
      const ptrdiff_t start = ptrdiff_t{top} * e.width;
      slices.push_back(
          {e.width, std::min(kSliceRows, e.height - top), e.clean + start, e.noisy + start});
    }
  }
  lesson.examples = std::move(slices);
  return lesson;
}

std::vector<StackGate> gates_to_try(const StackTrainingOptions& options) {
  if (options.gate) return {*options.gate};
  std::vector<StackGate> gates{{StackGate::Kind::none}, {StackGate::Kind::extremes}};
  for (const double levels : kGateLevels) gates.push_back({StackGate::Kind::levels, levels});
  return gates;
}

std::vector<StackSymmetry> symmetries_to_try(const StackTrainingOptions& options) {
  if (options.symmetry != StackSymmetry::automatic) return {options.symmetry};
  return {StackSymmetry::full, StackSymmetry::geometric, StackSymmetry::none};
}

}  // namespace

StageSettings choose_settings(HostExecutor& executor, const Lesson& lesson,
                              const StackWindow& window, const StackTrainingOptions& options) {
  const std::vector<StackGate> gates = gates_to_try(options);
  const std::vector<StackSymmetry> symmetries = symmetries_to_try(options);
  StageSettings best{gates.front(), symmetries.front()};
  if (gates.size() == 1 && symmetries.size() == 1) return best;

  const StackWindow small = trial_window(window);
  Lesson fitting = trial_lesson(lesson);
  Lesson validation = fitting;
  fitting.folds = lesson.folds.without(kValidationFolds);
  validation.folds = lesson.folds.without(fitting.folds);

  double least_error = std::numeric_limits<double>::infinity();
  for (const StackGate& gate : gates) {
    const Gains gains = observe(executor, fitting, small, gate).gains;
    const Observations held_out = observe(executor, validation, small, gate);
    double handicap = 1;
    for (const StackSymmetry symmetry : symmetries) {
      const double error = held_out.error_of(best_table(gains, small, symmetry).table) * handicap;
      if (error < least_error) {
        least_error = error;
        best = {gate, symmetry};
      }
      handicap += kAsymmetryMargin;
    }
  }
  return best;
}

}  // namespace cellular
