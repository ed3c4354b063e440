#include <cmath>

#include "runtime/capability.h"
#include "stack/training/observe.h"
#include "stack/training/solvers.h"

namespace cellular {
namespace {

using Record = StackFilter::Record;

int most_iterations(const StackTrainingOptions& options, const StackWindow& window) {
  if (options.iterations > 0) return options.iterations;
  // An iteration on 25 samples takes a CPU a fifth of a second.
  return window.samples.size() <= 21 ? 65536 : 512;
}

DenoisingScore score_of(Errors errors, int64_t pixels, const SampleRange& range) {
  const auto mean = [&](int64_t sum) {
    return static_cast<double>(sum) / static_cast<double>(pixels);
  };
  return {mean(errors.absolute) / range.level(),
          20 * std::log10(range.highest) - 10 * std::log10(mean(errors.squared))};
}

// Keeps them all if `gate` has no value, or is not among them.
void keep_only(std::vector<GateTallies>& gates, const std::optional<StackGate>& gate) {
  const auto is_other = [&](const GateTallies& each) { return each.gate != rounded(*gate); };
  if (gate && !std::all_of(gates.begin(), gates.end(), is_other)) std::erase_if(gates, is_other);
}

/// All that solving one stage needs.
struct StageTallies {
  GateTallies tallies;
  StackSymmetry symmetry;
};

/// A filter that is being built, and its output on the noisy images.
class PartialFilter {
 public:
  PartialFilter(Executor& executor, const Pairs& pairs, const std::optional<StackFilter>& after)
      : executor_(executor), pairs_(pairs) {
    if (after) stages = StackDefinition::of(*after).stages;
  }

  /// For the next stage.
  TrainingData data() {
    for (; applied_ < stages.size(); ++applied_) {
      output_ = (output_ ? *output_ : pairs_.noisy()).filtered(stages[applied_], pairs_.range());
    }
    return {executor_, pairs_.clean(), output_ ? *output_ : pairs_.noisy(), pairs_.range()};
  }

  std::vector<StackStage> stages;
  Record stage_records;
  Errors held_out_errors;  ///< Of the last stage.

 private:
  Executor& executor_;
  const Pairs& pairs_;
  std::optional<ClipSet> output_;
  size_t applied_ = 0;
};

}  // namespace

struct [[gnu::visibility("hidden")]] StackTrainer::State : Resources {
  State(StackWindow samples, const Execution& where)
      : Resources(where, kTrainingTrial), window(std::move(samples)) {
    if (executor->backend() != Backend::cuda || shared_executor(execution)) return;
    Execution on_cpu = execution;
    on_cpu.backend = Backend::cpu;
    cpu_copy = std::make_unique<State>(window, on_cpu);
  }

  /// `state`, or in a forked child its copy on the CPU.
  static State& of(std::unique_ptr<State> & state) {
    if (!state->is_left_in_parent()) return *state;
    if (!state->cpu_copy)
      throw BackendError("the trainer's images are on the parent process's GPU");
    state->cpu_copy->options = state->options;
    state->cpu_copy->observed = std::move(state->observed);
    state = std::move(state->cpu_copy);
    return *state;
  }

  template <class T>
  void add(View<const T> clean, View<const T> noisy, const SampleFormat& format, bool follows) {
    if (observed) {
      require_same_range("this pair", Pairs::range_for(format, sizeof(T)), observed->range);
    }
    pairs.add(clean, noisy, format, follows);
    first_stage_tallies.reset();
    std::unique_ptr<State> kept = std::move(cpu_copy);
    if (!kept || clean.memory != Memory::host || noisy.memory != Memory::host) return;
    kept->add(clean, noisy, format, follows);
    cpu_copy = std::move(kept);
  }

  void require_training_data() const {
    require_aligned(*executor, pairs, window, options);
    if (observed) return observed->require_fit(window, options);
    if (pairs.empty()) reject("there is nothing to train on; add a pair of images first");
    const auto& clips = pairs.clean().clips();
    const auto is_still = [](const ClipSet::Clip& clip) { return clip.size() == 1; };
    if (reach_of(window).frame > 0 && std::all_of(clips.begin(), clips.end(), is_still)) {
      reject("the window reaches into other frames, so it needs video of two frames or more");
    }
  }

  int64_t pixels() const { return checked_sum(pairs.pixels(), observed ? observed->pixels : 0); }
  SampleRange range() const { return observed ? observed->range : pairs.range(); }

  Record notes() const {
    Record all = observed ? observed->notes : Record();
    add_notes(all, options.notes);
    return all;
  }

  Progress progress_of(const PartialFilter& partial) const {
    return {options.progress, text("stage ", partial.stages.size() + 1, ": "),
            execution.should_stop};
  }

  // The gates that are still open, with what the observations that were added say of them.
  std::vector<GateTallies> candidates() const {
    std::vector<GateTallies> all;
    if (observed) {
      all = observed->gates;
      keep_only(all, options.gate);
    } else if (options.gate) {
      all.push_back({rounded(*options.gate)});
    } else {
      for (const StackGate& gate : candidate_gates()) all.push_back({gate});
    }
    return all;
  }

  Baselines baselines() {
    Progress progress(options.progress, "");
    Baselines all =
        observe_baselines(PartialFilter(*executor, pairs, std::nullopt).data(), progress);
    if (observed) all.add(observed->baselines);
    return all;
  }

  ObservationSet observe_pairs() {
    Progress quiet(options.progress, "");
    ObservationSet set{
        window,
        options.loss,
        options.after,
        pairs.range(),
        pairs.pixels(),
        observe_baselines(PartialFilter(*executor, pairs, std::nullopt).data(), quiet)};
    PartialFilter partial(*executor, pairs, options.after);
    Progress progress = progress_of(partial);
    for (const GateTallies& candidate : candidates()) {
      GateTallies& tallies = set.gates.emplace_back(GateTallies{candidate.gate});
      progress.step("observing ", pairs.pixels(), " pixels, with gate ", name_of(tallies.gate));
      observe_for_choice(partial.data(), window, set.loss, tallies, progress);
      observe_for_solving(partial.data(), window, set.loss, tallies, progress);
    }
    set.shards = {fingerprint_of(set)};
    return set;
  }

  StageTallies gather(PartialFilter & partial) {
    Progress progress = progress_of(partial);
    const TrainingData data = partial.data();
    std::vector<GateTallies> gates = candidates();
    Choice choice{0, options.symmetry};
    if (gates.size() > 1 || options.symmetry == StackSymmetry::automatic) {
      progress.step("choosing the gate and the symmetry");
      for (GateTallies& each : gates)
        observe_for_choice(data, window, options.loss, each, progress);
      choice = choose(gates, window, options.symmetry, partial.stages);
    }
    GateTallies& chosen = gates[choice.gate];
    if (!pairs.empty()) progress.step("observing ", pairs.pixels(), " pixels");
    observe_for_solving(data, window, options.loss, chosen, progress);
    return {std::move(chosen), choice.symmetry};
  }

  void add_stage(PartialFilter & partial, const StageTallies& observed_stage, bool holds_out) {
    const GateTallies& tallies = observed_stage.tallies;
    Tally tally = tallies.of[GateTallies::learning];
    // A symmetry asks for a filter that suits other images, and edges are unlike the rest: windows
    // repeat samples there, and scans often have a black line, which would teach it to keep pepper.
    if (observed_stage.symmetry == StackSymmetry::none) tally.add(tallies.of[GateTallies::edges]);
    if (!holds_out) tally.add(tallies.held_out(options.loss));
    const Problem problem(tally.gains.unpacked(), tally.base_error, window,
                          observed_stage.symmetry);

    Progress progress = progress_of(partial);
    progress.step("solving for ", problem.gains.size(), " patterns, with gate ",
                  name_of(tallies.gate), " and symmetry ", name_of(observed_stage.symmetry));
    const bool is_exact = options.solver == StackSolver::exact;
    Solution solution = is_exact ? solve_by_max_flow(problem, progress)
                                 : solve_by_iteration(problem, *executor, options.tolerance,
                                                      most_iterations(options, window), progress);

    const auto note = [&](const char* key, const auto& value) {
      partial.stage_records.emplace_back(text("stage", partial.stages.size() + 1, '.', key),
                                         text(value));
    };
    note("symmetry", name_of(observed_stage.symmetry));
    note("error", solution.error);
    note("gain", solution.gain);
    note("bound", solution.bound);
    note("gap", percent(solution.gap()));
    if (!is_exact) note("iterations", solution.iterations);
    partial.held_out_errors = {tallies.held_out(StackLoss::mae).error_of(solution.table),
                               tallies.held_out(StackLoss::mse).error_of(solution.table)};
    partial.stages.push_back({window, tallies.gate, std::move(solution.table)});
  }

  PartialFilter fit(bool holds_out) {
    PartialFilter partial(*executor, pairs, options.after);
    if (!first_stage_tallies) first_stage_tallies = gather(partial);
    add_stage(partial, *first_stage_tallies, holds_out);
    for (int i = 1; i < options.stages; ++i) add_stage(partial, gather(partial), holds_out);
    return partial;
  }

  // What `after` says of its stages is kept. So is what it says of its run, where this one differs.
  Record record_of(const PartialFilter& partial) const {
    Record record{{"solver", text(name_of(options.solver))},
                  {"loss", text(name_of(options.loss))},
                  {"pixels", text(pixels())},
                  {"range", text(range().black, ' ', range().white)}};
    const Record own_notes = notes();
    record.insert(record.end(), own_notes.begin(), own_notes.end());
    for (const auto& entry : options.after ? options.after->record() : Record()) {
      if (entry.first.starts_with("stage")) {
        record.push_back(entry);
      } else if (std::find(record.begin(), record.end(), entry) == record.end()) {
        record.emplace_back("earlier." + entry.first, entry.second);
      }
    }
    record.insert(record.end(), partial.stage_records.begin(), partial.stage_records.end());
    return record;
  }

  StackWindow window;
  StackTrainingOptions options;
  Pairs pairs{*executor};
  std::optional<ObservationSet> observed;           ///< The sum of those that were added.
  std::optional<StageTallies> first_stage_tallies;  ///< `train` and `evaluate` share it.
  /// On a GPU: the same pairs on the host, for a forked child. Null once it has missed one.
  std::unique_ptr<State> cpu_copy;
};

StackTrainer::StackTrainer(const StackWindow& window, const StackTrainingOptions& options,
                           const Execution& execution) {
  validate(window);
  state_ = std::make_unique<State>(window, execution);
  set_options(options);
}
CELLULAR_CAPABILITY(StackTrainer);
const StackWindow& StackTrainer::window() const { return state_->window; }
const StackTrainingOptions& StackTrainer::options() const { return state_->options; }

void StackTrainer::set_options(const StackTrainingOptions& options) {
  validate(options);
  state_->options = options;
  state_->first_stage_tallies.reset();
}

void StackTrainer::add(View<const uint8_t> clean, View<const uint8_t> noisy,
                       const SampleFormat& format) {
  State::of(state_).add(clean, noisy, format, false);
}

void StackTrainer::add(View<const uint16_t> clean, View<const uint16_t> noisy,
                       const SampleFormat& format) {
  State::of(state_).add(clean, noisy, format, false);
}

void StackTrainer::add(View<const float> clean, View<const float> noisy,
                       const SampleFormat& format) {
  State::of(state_).add(clean, noisy, format, false);
}

void StackTrainer::add_next(View<const uint8_t> clean, View<const uint8_t> noisy,
                            const SampleFormat& format) {
  State::of(state_).add(clean, noisy, format, true);
}

void StackTrainer::add_next(View<const uint16_t> clean, View<const uint16_t> noisy,
                            const SampleFormat& format) {
  State::of(state_).add(clean, noisy, format, true);
}

void StackTrainer::add_next(View<const float> clean, View<const float> noisy,
                            const SampleFormat& format) {
  State::of(state_).add(clean, noisy, format, true);
}

bool StackTrainer::add(const StackObservations& observations) {
  State& state = State::of(state_);
  ObservationSet set = ObservationSet::of(observations);
  set.require_fit(state.window, state.options);
  keep_only(set.gates, state.options.gate);
  if (state.observed) keep_only(state.observed->gates, state.options.gate);
  if (!state.pairs.empty()) require_same_range("the observations", set.range, state.pairs.range());
  state.first_stage_tallies.reset();
  if (state.observed) return state.observed->add(set);
  state.observed = std::move(set);
  return true;
}

StackObservations StackTrainer::observe() {
  State& state = State::of(state_);
  state.require_training_data();
  std::optional<ObservationSet> sum = state.observed;
  if (sum) keep_only(sum->gates, state.options.gate);
  if (!state.pairs.empty()) {
    ObservationSet shard = state.observe_pairs();
    if (sum) sum->add(shard);
    if (!sum) sum = std::move(shard);
  }
  sum->notes = state.notes();
  return ObservationSet::share(std::move(*sum));
}

StackFilter StackTrainer::train() {
  State::of(state_).require_training_data();
  PartialFilter partial = state_->fit(false);
  Record record = state_->record_of(partial);
  return StackDefinition::make_filter({std::move(partial.stages), std::move(record)});
}

HeldOutScores StackTrainer::evaluate() {
  State::of(state_).require_training_data();
  const Baselines baselines = state_->baselines();
  if (baselines.pixels == 0) return {};
  const auto score = [&](Errors errors) {
    return score_of(errors, baselines.pixels, state_->range());
  };
  return {.pixels = baselines.pixels,
          .noisy = score(baselines.errors[0]),
          .median3x3 = score(baselines.errors[1]),
          .median5x5 = score(baselines.errors[2]),
          .trained = score(state_->fit(true).held_out_errors)};
}

}  // namespace cellular
