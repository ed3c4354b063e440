#include <cmath>

#include "cellular/stack_training.h"
#include "stack/filter_file.h"
#include "stack/stage_runner.h"
#include "stack/training/choice.h"
#include "stack/training/closure.h"
#include "stack/training/host_view.h"

namespace cellular {
namespace {

using Values = std::vector<uint16_t>;

constexpr Folds kTestFolds{0b0000'1000};
// So many squared 16-bit errors still fit a gain.
constexpr int64_t kMaxTrainingPixels = INT32_MAX;

template <class T>
Values channel_of(Plane<const T> plane, int channel, int channels) {
  Values values;
  values.reserve(static_cast<size_t>(plane.width) * plane.height);
  for (int y = 0; y < plane.height; ++y) {
    for (int x = 0; x < plane.width; ++x) values.push_back(plane.row(y)[x * channels + channel]);
  }
  return values;
}

int64_t count_pixels(const Lesson& lesson) {
  int64_t pixels = 0;
  for (const Example& example : lesson.examples) {
    for (int y = 0; y < example.height; ++y) pixels += lesson.folds.contain(y) ? example.width : 0;
  }
  return pixels;
}

// Makes a stage's output the lesson's noisy images. `outputs` holds them.
void pass_through(HostExecutor& executor, const StackStage& stage, Lesson& lesson,
                  std::vector<Values>& outputs) {
  StageRunner runner(executor, stage);
  outputs.resize(lesson.examples.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    Example& e = lesson.examples[i];
    Values output(static_cast<size_t>(e.width) * e.height);
    runner.run<uint16_t>({e.noisy, e.width, e.height, e.width},
                         {output.data(), e.width, e.height, e.width}, lesson.range);
    outputs[i] = std::move(output);
    e.noisy = outputs[i].data();
  }
}

DenoisingScore score(HostExecutor& executor, const std::vector<StackStage>& stages, Lesson lesson) {
  std::vector<Values> outputs;
  for (const StackStage& stage : stages) pass_through(executor, stage, lesson, outputs);
  double absolute = 0;
  double squared = 0;
  for (const Example& e : lesson.examples) {
    for (ptrdiff_t y = 0; y < e.height; ++y) {
      if (!lesson.folds.contain(y)) continue;
      for (ptrdiff_t i = y * e.width; i < (y + 1) * e.width; ++i) {
        const double error = e.noisy[i] - e.clean[i];
        absolute += std::abs(error);
        squared += error * error;
      }
    }
  }
  const auto pixels = static_cast<double>(count_pixels(lesson));
  return {absolute / pixels / lesson.range.level(),
          20 * std::log10(lesson.range.highest) - 10 * std::log10(squared / pixels)};
}

}  // namespace

struct StackTrainer::State {
  struct Pair {
    Size size;
    Values clean;
    Values noisy;
  };

  State(StackWindow samples, const Execution& execution)
      : window(std::move(samples)), executor(execution) {}

  template <class T>
  void add(View<const T> clean_view, View<const T> noisy_view, const SampleFormat& format) {
    const SampleRange new_range = SampleRange::of(format, 8 * sizeof(T));
    const Plane<const T> clean = host_plane("the clean image", clean_view, format.channels);
    const Plane<const T> noisy = host_plane("the noisy image", noisy_view, format.channels);
    const Size size{clean.width, clean.height};
    require_same_size("the noisy image", {noisy.width, noisy.height}, "the clean image", size);
    if (!pairs.empty() && new_range != range) {
      reject("this pair's values run from ", new_range.black, " to ", new_range.white,
             " but the first pair's from ", range.black, " to ", range.white,
             "; all pairs must have one depth and range");
    }

    std::vector<Pair> added;
    for (int c = 0; c < format.channels; ++c) {
      if ((format.filtered >> c & 1) == 0) continue;
      added.push_back(
          {size, channel_of(clean, c, format.channels), channel_of(noisy, c, format.channels)});
    }
    const int64_t total = pixels + std::ssize(added) * size.width * size.height;
    require_range("the number of training pixels", total, 0, kMaxTrainingPixels);
    std::move(added.begin(), added.end(), std::back_inserter(pairs));
    pixels = total;
    range = new_range;
  }

  Lesson lesson_on(Folds folds) const {
    if (pairs.empty()) reject("there is nothing to train on; add a pair of images first");
    Lesson lesson{{}, range, options.loss, folds};
    for (const Pair& pair : pairs) {
      lesson.examples.push_back(
          {pair.size.width, pair.size.height, pair.clean.data(), pair.noisy.data()});
    }
    return lesson;
  }

  StackStage train_stage(const Lesson& lesson, int number, StackFilter::Record& record) {
    const auto report = [&](const auto&... parts) {
      if (options.progress) options.progress(text("stage ", number, ": ", parts...));
    };
    if (!options.gate || options.symmetry == StackSymmetry::automatic) report("choosing settings");
    const auto [gate, symmetry] = choose_settings(executor, lesson, window, options);
    report("observing ", count_pixels(lesson), " pixels, with gate ", name_of(gate));
    Gains gains = observe(executor, lesson, window, gate).gains;
    report("solving for ", gains.size(), " patterns, with symmetry ", name_of(symmetry));
    Optimum optimum = best_table(std::move(gains), window, symmetry);

    record.emplace_back(text("stage", number, ".symmetry"), name_of(symmetry));
    record.emplace_back(text("stage", number, ".gain"), text(optimum.gain));
    record.emplace_back(text("stage", number, ".bound"), text(optimum.bound));
    return {window, gate, std::move(optimum.table)};
  }

  StackFilter train(Folds folds) {
    Lesson lesson = lesson_on(folds);
    StackDefinition definition;
    definition.record = {{"solver", "exact"},
                         {"loss", text(name_of(options.loss))},
                         {"pixels", text(count_pixels(lesson))},
                         {"range", text(range.black, ' ', range.white)}};
    std::vector<Values> outputs;
    for (int number = 1; number <= options.stages; ++number) {
      if (number > 1) pass_through(executor, definition.stages.back(), lesson, outputs);
      definition.stages.push_back(train_stage(lesson, number, definition.record));
    }
    definition.record.insert(definition.record.end(), options.notes.begin(), options.notes.end());
    return StackFilter(std::move(definition));
  }

  StackWindow window;
  StackTrainingOptions options;
  HostExecutor executor;
  std::vector<Pair> pairs;
  int64_t pixels = 0;
  SampleRange range{};
};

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

void validate(const StackTrainingOptions& options) {
  name_of(options.loss);
  name_of(options.symmetry);
  if (options.gate) validate(*options.gate);
  require_range("stages", options.stages, 1, kMaxStackStages);
  require_record_fits("the notes", options.notes, kMaxRecordBytes / 2);
}

StackTrainer::StackTrainer(const StackWindow& window, const StackTrainingOptions& options,
                           const Execution& execution) {
  validate(window);
  require_range("threads", execution.threads, 0, kMaxThreads);
  state_ = std::make_unique<State>(window, execution);
  set_options(options);
}
StackTrainer::StackTrainer(StackTrainer&& other) noexcept = default;
StackTrainer& StackTrainer::operator=(StackTrainer&& other) noexcept = default;
StackTrainer::~StackTrainer() = default;

const StackWindow& StackTrainer::window() const { return state_->window; }
const StackTrainingOptions& StackTrainer::options() const { return state_->options; }

void StackTrainer::set_options(const StackTrainingOptions& options) {
  validate(options);
  state_->options = options;
}

void StackTrainer::add(View<const uint8_t> clean, View<const uint8_t> noisy,
                       const SampleFormat& format) {
  state_->add(clean, noisy, format);
}

void StackTrainer::add(View<const uint16_t> clean, View<const uint16_t> noisy,
                       const SampleFormat& format) {
  state_->add(clean, noisy, format);
}

StackFilter StackTrainer::train() { return state_->train(Folds{}); }

HeldOutScores StackTrainer::evaluate() {
  const Lesson test = state_->lesson_on(kTestFolds);
  const int64_t pixels = count_pixels(test);
  if (pixels == 0) return {};
  const auto score_of = [&](const StackFilter& filter) {
    return score(state_->executor, filter.definition().stages, test);
  };
  return {.pixels = pixels,
          .noisy = score(state_->executor, {}, test),
          .median3x3 = score_of(StackFilter::built_in("median3x3")),
          .median5x5 = score_of(StackFilter::built_in("median5x5")),
          .trained = score_of(state_->train(Folds{}.without(kTestFolds)))};
}

}  // namespace cellular
