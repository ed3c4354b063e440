#include <deque>
#include <functional>

#include "cellular/stack_filter.h"
#include "runtime/fork.h"
#include "runtime/staging.h"
#include "runtime/trial.h"
#include "stack/frame_stream.h"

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
    for (int i = 0; i < kMaxStackStreams; ++i)
      streams.emplace_back(executor, stages, filter.latency());
    executor.finish();
  }

  StackFilter filter;
  std::deque<StageRunner> stages;
  std::deque<FrameStream> streams;
};

}  // namespace

struct [[gnu::visibility("hidden")]] StackDenoiser::State {
  State(const StackFilter& filter, Execution where)
      : execution(std::move(where)), prepared(std::make_unique<Prepared>(*executor, filter)) {}

  template <class T>
  void apply(View<const T> input_view, View<T> output_view, const SampleFormat& format) {
    const ChannelLayout layout({input_view.width, input_view.height}, sizeof(T), format);
    Staging::Call call = staging.begin();
    const Plane<const T> input = layout.stage_input(staging, input_view);
    const Plane<T> output = layout.stage_output(staging, output_view);
    workspace.rewind();

    // One channel needs no copy on either side, unless a stage would overwrite what it reads.
    const bool writes_output = layout.count() == 1 && layout.is_filtered(0);
    const bool reads_input =
        writes_output && (prepared->stages.size() > 1 || !overlap<T>(input, output));
    ChannelPlanes<T> copies{};
    if (!reads_input) {
      for (int c = 0; c < layout.count(); ++c) copies[c] = layout.make_plane<T>(workspace, c);
      layout.split(*executor, input, copies);
    }

    ChannelPlanes<const T> results{};
    Plane<T> spare;
    for (int c = 0; c < layout.count(); ++c) {
      results[c] = reads_input ? input : copies[c];
      if (!layout.is_filtered(c)) continue;
      for (StageRunner& stage : prepared->stages) {
        if (writes_output && &stage == &prepared->stages.back()) spare = output;
        if (spare.width != results[c].width) spare = layout.make_plane<T>(workspace, c);
        stage.run(Frames<T>(results[c]), spare, layout.range(c));
        results[c] = spare;
        std::swap(spare, copies[c]);
      }
    }
    if (!writes_output) layout.merge(*executor, results, output);
    call.finish();
  }

  FrameStream& stream_at(int index) const {
    require_range("stream", index, 0, kMaxStackStreams - 1);
    return prepared->streams[index];
  }

  template <class T>
  bool push(View<const T> input_view, View<T> output_view, const SampleFormat& format, int index) {
    FrameStream& stream = stream_at(index);
    if (!prepared->filter.is_temporal()) {
      apply(input_view, output_view, format);
      return true;
    }
    const ChannelLayout layout({input_view.width, input_view.height}, sizeof(T), format);
    Staging::Call call = staging.begin();
    const Plane<const T> input = layout.stage_input(staging, input_view);
    const bool is_due = stream.waiting() == prepared->filter.latency();
    const Plane<T> output = is_due ? layout.stage_output(staging, output_view) : Plane<T>{};
    stream.push(input, layout);
    try {
      if (is_due) stream.pop(output);
    } catch (...) {
      stream.reset();  // It holds one frame too many, and would never be due again.
      throw;
    }
    call.finish();
    return is_due;
  }

  template <class T>
  bool drain(View<T> output_view, int index) {
    FrameStream& stream = stream_at(index);
    const bool is_owed = stream.waiting() > 0;
    if (is_owed) {
      Staging::Call call = staging.begin();
      const Plane<T> output = stream.layout().stage_output(staging, output_view);
      stream.end();
      stream.pop(output);
      call.finish();
    }
    if (stream.waiting() == 0) stream.reset();
    return is_owed;
  }

  Execution execution;
  std::shared_ptr<Executor> executor = make_executor(execution, kDenoisingTrial);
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
  State& state = outlive_fork(state_, filter);
  state.prepared = std::make_unique<Prepared>(*state.executor, filter);
}

Backend StackDenoiser::backend() const { return backend_of(*state_->executor); }

void StackDenoiser::apply(View<const uint8_t> input, View<uint8_t> output,
                          const SampleFormat& format) {
  outlive_fork(state_, filter()).apply(input, output, format);
}

void StackDenoiser::apply(View<const uint16_t> input, View<uint16_t> output,
                          const SampleFormat& format) {
  outlive_fork(state_, filter()).apply(input, output, format);
}

bool StackDenoiser::push(View<const uint8_t> input, View<uint8_t> output,
                         const SampleFormat& format, int stream) {
  return outlive_fork(state_, filter()).push(input, output, format, stream);
}

bool StackDenoiser::push(View<const uint16_t> input, View<uint16_t> output,
                         const SampleFormat& format, int stream) {
  return outlive_fork(state_, filter()).push(input, output, format, stream);
}

bool StackDenoiser::drain(View<uint8_t> output, int stream) {
  return outlive_fork(state_, filter()).drain(output, stream);
}
bool StackDenoiser::drain(View<uint16_t> output, int stream) {
  return outlive_fork(state_, filter()).drain(output, stream);
}

void StackDenoiser::reset() {
  for (FrameStream& stream : state_->prepared->streams) stream.reset();
}

}  // namespace cellular
