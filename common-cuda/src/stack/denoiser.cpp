#include <deque>
#include <functional>

#include "cellular/stack_filter.h"
#include "runtime/staging.h"
#include "stack/stage_runner.h"

namespace cellular {
namespace {

template <class T>
bool overlap(Plane<const T> a, Plane<const T> b) {
  const auto starts_before_end = [](Plane<const T> first, Plane<const T> second) {
    return std::less<>()(first.data, second.row(second.height - 1) + second.width);
  };
  return starts_before_end(a, b) && starts_before_end(b, a);
}

/// A filter, made ready for an executor.
struct Prepared {
  Prepared(Executor& executor, const StackFilter& source) : filter(source) {
    for (const StackStage& stage : filter.definition().stages) stages.emplace_back(executor, stage);
    executor.finish();
  }

  StackFilter filter;
  std::deque<StageRunner> stages;
};

}  // namespace

struct StackDenoiser::State {
  State(const StackFilter& filter, const Execution& execution)
      : executor(make_executor(execution)),
        prepared(std::make_unique<Prepared>(*executor, filter)) {}

  template <class T>
  void apply(View<const T> input_view, View<T> output_view, const SampleFormat& format) {
    const SampleRange range = SampleRange::of(format, 8 * sizeof(T));
    const int channels = format.channels;
    staging.begin();
    const Plane<const T> input = staging.input("input", input_view, channels);
    if (!output_view) reject("output has no data");
    const Plane<T> output =
        staging.output("output", output_view, {input.width, input.height}, channels);
    const Grid grid{input.width, input.height};
    workspace.rewind();

    // One channel needs no copy on either side, unless a stage would overwrite what it reads.
    const bool writes_output = channels == 1 && (format.filtered & 1) != 0;
    const bool reads_input =
        writes_output && (prepared->stages.size() > 1 || !overlap<T>(input, output));
    Array<Plane<T>, kMaxStackChannels> copies{};
    if (!reads_input) {
      for (int c = 0; c < channels; ++c) copies[c] = workspace.plane<T>(grid.width, grid.height);
      executor->launch(SplitChannels<T>{input, copies, channels}, grid);
    }

    Array<Plane<const T>, kMaxStackChannels> results{};
    Plane<T> spare;
    for (int c = 0; c < channels; ++c) {
      results[c] = reads_input ? input : copies[c];
      if ((format.filtered >> c & 1) == 0) continue;
      for (StageRunner& stage : prepared->stages) {
        if (writes_output && &stage == &prepared->stages.back()) spare = output;
        if (!spare) spare = workspace.plane<T>(grid.width, grid.height);
        stage.run(results[c], spare, range);
        results[c] = spare;
        std::swap(spare, copies[c]);
      }
    }
    if (!writes_output) executor->launch(MergeChannels<T>{results, output, channels}, grid);
    staging.finish();
  }

  std::shared_ptr<Executor> executor;
  Workspace workspace{*executor};
  Staging staging{*executor};
  std::unique_ptr<Prepared> prepared;
};

StackDenoiser::StackDenoiser(const StackFilter& filter, const Execution& execution)
    : state_(std::make_unique<State>(filter, execution)) {}
StackDenoiser::StackDenoiser(StackDenoiser&& other) noexcept = default;
StackDenoiser& StackDenoiser::operator=(StackDenoiser&& other) noexcept = default;
StackDenoiser::~StackDenoiser() = default;

const StackFilter& StackDenoiser::filter() const { return state_->prepared->filter; }

void StackDenoiser::set_filter(const StackFilter& filter) {
  if (&filter.definition() == &state_->prepared->filter.definition()) return;
  state_->prepared = std::make_unique<Prepared>(*state_->executor, filter);
}

Backend StackDenoiser::backend() const { return state_->executor->backend(); }

void StackDenoiser::apply(View<const uint8_t> input, View<uint8_t> output,
                          const SampleFormat& format) {
  state_->apply(input, output, format);
}

void StackDenoiser::apply(View<const uint16_t> input, View<uint16_t> output,
                          const SampleFormat& format) {
  state_->apply(input, output, format);
}

}  // namespace cellular
