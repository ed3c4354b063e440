#include <deque>
#include <functional>
#include <map>

#include "runtime/capability.h"
#include "stack/frame_stream.h"
#include "stack/measuring/levels.h"
#include "stack/measuring/repertoire.h"

namespace cellular {
namespace {

template <class T>
bool overlap(Plane<const T> a, Plane<const T> b) {
  const auto starts_before_end = [](Plane<const T> first, Plane<const T> second) {
    return std::less<>()(first.data, second.row(second.height - 1) + second.width);
  };
  return starts_before_end(a, b) && starts_before_end(b, a);
}

using Runners = std::deque<StageRunner>;

Runners runners_for(Executor& executor, const StackFilter& filter) {
  Runners runners;
  for (const StackStage& stage : StackDefinition::of(filter).stages)
    runners.emplace_back(executor, stage);
  return runners;
}

/// What a video's frames so far have settled. A still image starts with none.
struct StreamState {
  ChannelLayout layout;
  std::optional<Levels> levels{};
  std::array<SteadyChoice, kMaxStackChannels> choices{};
};

/// A filter, made ready for an executor.
struct Prepared {
  Prepared(Executor& executor, const StackFilter& source)
      : filter(source), stages(runners_for(executor, filter)) {
    for (int i = 0; i < kMaxStackStreams; ++i)
      streams.emplace_back(executor, stages, filter.latency());
    executor.finish();
  }

  bool needs_levels() const {
    const auto has_gate = [](const StackStage& stage) { return stage.gate != StackGate(); };
    return filter.is_automatic() ||
           std::ranges::any_of(StackDefinition::of(filter).stages, has_gate);
  }

  StackFilter filter;
  Runners stages;
  std::map<const BankFilter*, Runners> chosen;  ///< Those that "auto" has needed so far.
  std::deque<FrameStream> streams;
  std::array<StreamState, kMaxStackStreams> histories;
};

}  // namespace

struct [[gnu::visibility("hidden")]] StackDenoiser::State : Resources {
  State(const StackFilter& filter, const Execution& where)
      : Resources(where, kDenoisingTrial),
        prepared(std::make_unique<Prepared>(*executor, filter)) {}

  const StackFilter& settings() const { return prepared->filter; }

  // Starts the findings on an image.
  template <class T>
  void find_levels(const ChannelPlanes<const T>& filtered, StreamState& history) {
    if constexpr (sizeof(T) > 1) {
      if (history.layout.leaves_levels_open() && prepared->needs_levels())
        history.levels = level_finder.find(filtered, history.levels);
    }
    const SampleRange range = history.layout.range(0, history.levels);
    findings = {.levels = {range.black, range.white}};
  }

  // Null if the channel is best left alone.
  Runners* stages_chosen_by(const SteadyChoice& choice) {
    const ImpulseEstimate& estimate = choice.estimate();
    const BankFilter* const bank_filter = choice.bank_filter();
    findings.is_mosaic = estimate.is_mosaic;
    if (bank_filter == nullptr) return nullptr;
    if (estimate.share > findings.share) {
      findings = {findings.levels, estimate.kind, estimate.share, estimate.is_mosaic,
                  bank_filter->name.c_str()};
    }
    Runners& runners = prepared->chosen[bank_filter];
    if (runners.empty()) runners = runners_for(*executor, bank_filter->filter);
    return &runners;
  }

  // Returns the result, which is in `output` if that is given and a copy can be saved. `reusable`
  // is `from` if that may be overwritten, and else null. `spare` is any plane that may be, or null.
  template <class T>
  Plane<T> filter_plane(Runners & stages, const SampleRange& range, Plane<const T> from,
                        Plane<T> reusable, Plane<T>& spare, Plane<T> output = {}) {
    for (StageRunner& stage : stages) {
      if (output && &stage == &stages.back() && !overlap<T>(from, output)) spare = output;
      if (spare.width != from.width || spare.height != from.height)
        spare = workspace.plane<T>(from.width, from.height);
      stage.run(Frames<T>(from), spare, range);
      from = spare;
      std::swap(spare, reusable);
    }
    return reusable;
  }

  template <class T>
  Plane<T> filter_mosaic(Runners & stages, const SampleRange& range, Plane<const T> image) {
    Mosaic<T> mosaic(workspace, image);
    Plane<T> spare;
    for (Plane<T>& colour : mosaic.colours)
      colour = filter_plane<T>(stages, range, colour, colour, spare);
    return mosaic.joined();
  }

  template <class T>
  void apply(View<const T> input_view, View<T> output_view, const SampleFormat& format,
             StreamState& history) {
    const ChannelLayout layout({input_view.width, input_view.height}, sizeof(T), format);
    Staging::Call call = staging.begin();
    const Plane<const T> input = layout.stage_input(staging, input_view);
    const Plane<T> output = layout.stage_output(staging, output_view);
    workspace.rewind();
    if (layout != history.layout) history = {layout};

    // One channel needs no copy on either side, unless the views overlap in part.
    const bool is_single = layout.count() == 1;
    const bool is_in_place = input.data == output.data && input.pitch == output.pitch;
    ChannelPlanes<T> copies{};
    ChannelPlanes<const T> planes{input};
    if (!is_single || (!is_in_place && overlap<T>(input, output))) {
      copies = layout.split(workspace, input);
      std::ranges::copy(copies.at, planes.at);
    }
    find_levels<T>(layout.filtered_among(planes), history);

    Plane<T> spare;
    for (int c = 0; c < layout.count(); ++c) {
      if (!layout.is_filtered(c)) continue;
      // Salt in limited-range chroma may have either's white.
      const SampleRange range = prepared->filter.is_automatic() ? layout.luma_range(history.levels)
                                                                : layout.range(c, history.levels);
      SteadyChoice& choice = history.choices[c];
      Runners* stages = &prepared->stages;
      if (prepared->filter.is_automatic()) {
        choice.update(meter.measure(planes[c], range, is_single));
        stages = stages_chosen_by(choice);
      }
      if (stages == nullptr) continue;
      planes[c] = choice.estimate().is_mosaic
                      ? filter_mosaic(*stages, range, planes[c])
                      : filter_plane(*stages, range, planes[c], copies[c], spare,
                                     is_single ? output : Plane<T>());
    }
    if (planes[0].data != output.data) layout.merge(*executor, planes, output);
    call.finish();
  }

  template <class T>
  void apply(View<const T> input, View<T> output, const SampleFormat& format) {
    StreamState none;
    apply(input, output, format, none);
  }

  FrameStream& stream_at(int index) const {
    require_range("stream", index, 0, kMaxStackStreams - 1);
    return prepared->streams[index];
  }

  template <class T>
  bool push(View<const T> input_view, View<T> output_view, const SampleFormat& format, int index) {
    FrameStream& stream = stream_at(index);
    StreamState& history = prepared->histories[index];
    if (!prepared->filter.is_temporal()) {
      apply(input_view, output_view, format, history);
      return true;
    }
    const ChannelLayout layout({input_view.width, input_view.height}, sizeof(T), format);
    Staging::Call call = staging.begin();
    const Plane<const T> input = layout.stage_input(staging, input_view);
    const bool is_due = stream.waiting() == prepared->filter.latency();
    const Plane<T> output = is_due ? layout.stage_output(staging, output_view) : Plane<T>{};
    const ChannelPlanes<T> planes = stream.push(input, layout);
    try {
      if (layout != history.layout) history = {layout};
      find_levels<T>(layout.filtered_among(planes), history);
      if (is_due) stream.pop(output, history.levels);
    } catch (...) {
      restart(index);  // It holds one frame too many, and would never be due again.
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
      stream.pop(output, prepared->histories[index].levels);
      call.finish();
    }
    if (stream.waiting() == 0) restart(index);
    return is_owed;
  }

  void restart(int index) const {
    prepared->streams[index].reset();
    prepared->histories[index] = {};
  }

  LevelFinder level_finder{*executor};
  ImpulseMeter meter{*executor};
  std::unique_ptr<Prepared> prepared;
  StackFindings findings;
};

StackDenoiser::StackDenoiser(const StackFilter& filter, const Execution& execution)
    : state_(std::make_unique<State>(filter, execution)) {}
CELLULAR_CAPABILITY(StackDenoiser);

const StackFilter& StackDenoiser::filter() const { return state_->prepared->filter; }

void StackDenoiser::set_filter(const StackFilter& filter) {
  if (&StackDefinition::of(filter) == &StackDefinition::of(state_->prepared->filter)) return;
  State& state = usable(state_);
  state.prepared = std::make_unique<Prepared>(*state.executor, filter);
}

void StackDenoiser::apply(View<const uint8_t> input, View<uint8_t> output,
                          const SampleFormat& format) {
  usable(state_).apply(input, output, format);
}

void StackDenoiser::apply(View<const uint16_t> input, View<uint16_t> output,
                          const SampleFormat& format) {
  usable(state_).apply(input, output, format);
}

void StackDenoiser::apply(View<const float> input, View<float> output, const SampleFormat& format) {
  usable(state_).apply(input, output, format);
}

bool StackDenoiser::push(View<const uint8_t> input, View<uint8_t> output,
                         const SampleFormat& format, int stream) {
  return usable(state_).push(input, output, format, stream);
}

bool StackDenoiser::push(View<const uint16_t> input, View<uint16_t> output,
                         const SampleFormat& format, int stream) {
  return usable(state_).push(input, output, format, stream);
}

bool StackDenoiser::push(View<const float> input, View<float> output, const SampleFormat& format,
                         int stream) {
  return usable(state_).push(input, output, format, stream);
}

bool StackDenoiser::drain(View<uint8_t> output, int stream) {
  return usable(state_).drain(output, stream);
}
bool StackDenoiser::drain(View<uint16_t> output, int stream) {
  return usable(state_).drain(output, stream);
}
bool StackDenoiser::drain(View<float> output, int stream) {
  return usable(state_).drain(output, stream);
}

const StackFindings& StackDenoiser::findings() const { return state_->findings; }

void StackDenoiser::reset() {
  for (int stream = 0; stream < kMaxStackStreams; ++stream) state_->restart(stream);
}

}  // namespace cellular
