#include <cmath>

#include "cellular/stack_training.h"
#include "runtime/fork.h"
#include "runtime/trial.h"
#include "stack/training/alignment.h"
#include "stack/training/choice.h"
#include "stack/training/iteration.h"
#include "stack/training/max_flow.h"
#include "stack/training/observation_file.h"
#include "stack/training/pairs.h"
#include "stack/training/surveys.h"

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
struct Evidence {
  GateTallies tallies;
  StackSymmetry symmetry;
};

/// A filter that is being built, and its output on the noisy images.
class Draft {
 public:
  Draft(Executor& executor, const Pairs& pairs, const std::optional<StackFilter>& after)
      : executor_(executor), pairs_(pairs) {
    if (after) stages = after->definition().stages;
  }

  /// For the next stage.
  Lesson lesson() {
    for (; applied_ < stages.size(); ++applied_) {
      output_ = (output_ ? *output_ : pairs_.noisy()).filtered(stages[applied_], pairs_.range());
    }
    return {executor_, pairs_.clean(), output_ ? *output_ : pairs_.noisy(), pairs_.range()};
  }

  std::vector<StackStage> stages;
  Record proofs;
  Errors held_out_errors;  ///< Of the last stage.

 private:
  Executor& executor_;
  const Pairs& pairs_;
  std::optional<Footage> output_;
  size_t applied_ = 0;
};

}  // namespace

struct [[gnu::visibility("hidden")]] StackTrainer::State {
  State(StackWindow samples, const Execution& execution)
      : window(std::move(samples)),
        should_stop(execution.should_stop),
        executor(make_executor(execution, kTrainingTrial)) {
    if (executor->backend() != Backend::cuda || execution.executor) return;
    Execution on_cpu = execution;
    on_cpu.backend = Backend::cpu;
    heir = std::make_unique<State>(window, on_cpu);
  }

  /// `state`, or in a forked child its heir.
  static State& of(std::unique_ptr<State> & state) {
    if (!is_left_in_parent(*state->executor)) return *state;
    if (!state->heir) throw BackendError("the trainer's images are on the parent process's GPU");
    state->heir->options = state->options;
    state->heir->observed = std::move(state->observed);
    state = std::move(state->heir);
    return *state;
  }

  template <class T>
  void add(View<const T> clean, View<const T> noisy, const SampleFormat& format, bool follows) {
    if (observed) {
      require_same_range("this pair", Pairs::range_for(format, sizeof(T)), observed->range);
    }
    pairs.add(clean, noisy, format, follows);
    first_evidence.reset();
    std::unique_ptr<State> kept = std::move(heir);
    if (!kept || clean.memory != Memory::host || noisy.memory != Memory::host) return;
    kept->add(clean, noisy, format, follows);
    heir = std::move(kept);
  }

  void require_material() const {
    require_aligned(*executor, pairs, window, options);
    if (observed) return observed->require_fit(window, options);
    if (pairs.empty()) reject("there is nothing to train on; add a pair of images first");
    const auto& clips = pairs.clean().clips();
    const auto is_still = [](const Footage::Clip& clip) { return clip.size() == 1; };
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

  Progress progress_of(const Draft& draft) const {
    return {options.progress, text("stage ", draft.stages.size() + 1, ": "), should_stop};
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

  Rivals rivals() {
    Progress progress(options.progress, "");
    Rivals all = observe_rivals(Draft(*executor, pairs, std::nullopt).lesson(), progress);
    if (observed) all.add(observed->rivals);
    return all;
  }

  ObservationSet observe_pairs() {
    Progress quiet(options.progress, "");
    ObservationSet set{
        window,         options.loss,
        options.after,  pairs.range(),
        pairs.pixels(), observe_rivals(Draft(*executor, pairs, std::nullopt).lesson(), quiet)};
    Draft draft(*executor, pairs, options.after);
    Progress progress = progress_of(draft);
    for (const GateTallies& candidate : candidates()) {
      GateTallies& tallies = set.gates.emplace_back(GateTallies{candidate.gate});
      progress.step("observing ", pairs.pixels(), " pixels, with gate ", name_of(tallies.gate));
      observe_for_choice(draft.lesson(), window, set.loss, tallies, progress);
      observe_for_solving(draft.lesson(), window, set.loss, tallies, progress);
    }
    set.shards = {fingerprint_of(set)};
    return set;
  }

  Evidence gather(Draft & draft) {
    Progress progress = progress_of(draft);
    const Lesson lesson = draft.lesson();
    std::vector<GateTallies> gates = candidates();
    Choice choice{0, options.symmetry};
    if (gates.size() > 1 || options.symmetry == StackSymmetry::automatic) {
      progress.step("choosing the gate and the symmetry");
      for (GateTallies& each : gates)
        observe_for_choice(lesson, window, options.loss, each, progress);
      choice = choose(gates, window, options.symmetry, draft.stages);
    }
    GateTallies& chosen = gates[choice.gate];
    if (!pairs.empty()) progress.step("observing ", pairs.pixels(), " pixels");
    observe_for_solving(lesson, window, options.loss, chosen, progress);
    return {std::move(chosen), choice.symmetry};
  }

  void add_stage(Draft & draft, const Evidence& evidence, bool holds_out) {
    const GateTallies& tallies = evidence.tallies;
    Tally tally = tallies.of[GateTallies::learning];
    // A symmetry asks for a filter that suits other images, and edges are unlike the rest: windows
    // repeat samples there, and scans often have a black line, which would teach it to keep pepper.
    if (evidence.symmetry == StackSymmetry::none) tally.add(tallies.of[GateTallies::edges]);
    if (!holds_out) tally.add(tallies.held_out(options.loss));
    const Problem problem(tally.gains.unpacked(), tally.base_error, window, evidence.symmetry);

    Progress progress = progress_of(draft);
    progress.step("solving for ", problem.gains.size(), " patterns, with gate ",
                  name_of(tallies.gate), " and symmetry ", name_of(evidence.symmetry));
    const bool is_exact = options.solver == StackSolver::exact;
    Solution solution = is_exact ? solve_by_max_flow(problem, progress)
                                 : solve_by_iteration(problem, *executor, options.tolerance,
                                                      most_iterations(options, window), progress);

    const auto note = [&](const char* key, const auto& value) {
      draft.proofs.emplace_back(text("stage", draft.stages.size() + 1, '.', key), text(value));
    };
    note("symmetry", name_of(evidence.symmetry));
    note("error", solution.error);
    note("gain", solution.gain);
    note("bound", solution.bound);
    note("gap", percent(solution.gap()));
    if (!is_exact) note("iterations", solution.iterations);
    draft.held_out_errors = {tallies.held_out(StackLoss::mae).error_of(solution.table),
                             tallies.held_out(StackLoss::mse).error_of(solution.table)};
    draft.stages.push_back({window, tallies.gate, std::move(solution.table)});
  }

  Draft fit(bool holds_out) {
    Draft draft(*executor, pairs, options.after);
    if (!first_evidence) first_evidence = gather(draft);
    add_stage(draft, *first_evidence, holds_out);
    for (int i = 1; i < options.stages; ++i) add_stage(draft, gather(draft), holds_out);
    return draft;
  }

  // What `after` says of its stages is kept. So is what it says of its run, where this one differs.
  Record record_of(const Draft& draft) const {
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
    record.insert(record.end(), draft.proofs.begin(), draft.proofs.end());
    return record;
  }

  StackWindow window;
  StackTrainingOptions options;
  std::function<bool()> should_stop;
  std::shared_ptr<Executor> executor;
  Pairs pairs{*executor};
  std::optional<ObservationSet> observed;  ///< The sum of those that were added.
  std::optional<Evidence> first_evidence;  ///< `train` and `evaluate` share it.
  /// On a GPU: the same pairs on the host, for a forked child. Null once it has missed one.
  std::unique_ptr<State> heir;
};

StackTrainer::StackTrainer(const StackWindow& window, const StackTrainingOptions& options,
                           const Execution& execution) {
  validate(window);
  state_ = std::make_unique<State>(window, execution);
  set_options(options);
}
StackTrainer::StackTrainer(StackTrainer&& other) noexcept = default;
StackTrainer& StackTrainer::operator=(StackTrainer&& other) noexcept = default;
StackTrainer::~StackTrainer() = default;

Backend StackTrainer::backend() const { return backend_of(*state_->executor); }
const StackWindow& StackTrainer::window() const { return state_->window; }
const StackTrainingOptions& StackTrainer::options() const { return state_->options; }

void StackTrainer::set_options(const StackTrainingOptions& options) {
  validate(options);
  state_->options = options;
  state_->first_evidence.reset();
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
  ObservationSet set = observations.set();
  set.require_fit(state.window, state.options);
  keep_only(set.gates, state.options.gate);
  if (state.observed) keep_only(state.observed->gates, state.options.gate);
  if (!state.pairs.empty()) require_same_range("the observations", set.range, state.pairs.range());
  state.first_evidence.reset();
  if (state.observed) return state.observed->add(set);
  state.observed = std::move(set);
  return true;
}

StackObservations StackTrainer::observe() {
  State& state = State::of(state_);
  state.require_material();
  std::optional<ObservationSet> sum = state.observed;
  if (sum) keep_only(sum->gates, state.options.gate);
  if (!state.pairs.empty()) {
    ObservationSet shard = state.observe_pairs();
    if (sum) sum->add(shard);
    if (!sum) sum = std::move(shard);
  }
  sum->notes = state.notes();
  return StackObservations(std::move(*sum));
}

StackFilter StackTrainer::train() {
  State::of(state_).require_material();
  Draft draft = state_->fit(false);
  Record record = state_->record_of(draft);
  return StackFilter({std::move(draft.stages), std::move(record)});
}

HeldOutScores StackTrainer::evaluate() {
  State::of(state_).require_material();
  const Rivals rivals = state_->rivals();
  if (rivals.pixels == 0) return {};
  const auto score = [&](Errors errors) {
    return score_of(errors, rivals.pixels, state_->range());
  };
  return {.pixels = rivals.pixels,
          .noisy = score(rivals.errors[0]),
          .median3x3 = score(rivals.errors[1]),
          .median5x5 = score(rivals.errors[2]),
          .trained = score(state_->fit(true).held_out_errors)};
}

}  // namespace cellular
