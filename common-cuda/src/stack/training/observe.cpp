#include "stack/training/observe.h"

#include <numeric>

namespace cellular {
namespace {

using Use = ObserveWindows::Use;

// Up to this many samples each team has a whole table. Larger ones are mostly unobserved, so one
// pass finds the patterns that occur, and a second adds to a shared table of only those.
constexpr int kMaxDenseSamples = 15;
// Enough to fill a GPU, unless their own tables would take more than so many bytes.
constexpr int kDeviceTeams = 1024;
constexpr int kMostTableBytes = 64 << 20;
// A sample takes fewer rows for each time that a frame has this many pixels.
constexpr int64_t kSamplePixels = 300'000;

// The edges are this many pixels deep, along any side of kShortestWithEdges pixels or more.
constexpr int kEdgeDepth = 2;
constexpr int kShortestWithEdges = 64;

Area inside_of(const Plane<const uint16_t>& frame) {
  const auto depth = [](int side) { return side >= kShortestWithEdges ? kEdgeDepth : 0; };
  const int left = depth(frame.width);
  const int top = depth(frame.height);
  return {left, top, frame.width - 2 * left, frame.height - 2 * top};
}

std::vector<Area> areas_of(const Plane<const uint16_t>& frame, Extent extent) {
  const Area in = inside_of(frame);
  if (extent != Extent::edges) return {in};
  return {{0, 0, frame.width, in.top},
          {0, in.top, in.left, in.height},
          {in.left + in.width, in.top, in.left, in.height},
          {0, in.top + in.height, frame.width, in.top}};
}

// Batcher's merge exchange, for any number of keys.
SortingNetwork sorting_network(int count) {
  SortingNetwork network{};
  const auto top = static_cast<int>(std::bit_ceil(static_cast<unsigned>(count)) / 2);
  for (int p = top; p > 0; p /= 2) {
    for (int q = top, r = 0, d = p; d > 0; d = q - p, q /= 2, r = p) {
      for (int i = 0; i + d < count; ++i) {
        if ((i & p) != r) continue;
        network.exchanges[network.count++] = {static_cast<uint8_t>(i), static_cast<uint8_t>(i + d)};
      }
    }
  }
  return network;
}

// No more than the largest frame has tiles.
int device_teams(const ClipSet& clip_set, int samples) {
  int tiles = 1;
  for (const ClipSet::Clip& clip : clip_set.clips()) {
    tiles = max(tiles, ceil_div(clip[0].width, ObserveWindows::kWidth) * clip[0].height);
  }
  const int teams = min(tiles, kDeviceTeams);
  if (samples > kMaxDenseSamples) return teams;
  return min(teams, kMostTableBytes / static_cast<int>(sizeof(int64_t)) >> samples);
}

class Observer {
 public:
  Observer(const TrainingData& data, const ObservationPlan& plan, Progress& progress)
      : data_(data), plan_(plan), progress_(progress), workspace_(data.executor) {
    const auto* const host = dynamic_cast<const HostExecutor*>(&data.executor);
    kernel_.teams = host != nullptr ? host->workers() : device_teams(data.clean, samples_);
    kernel_.folds = plan.folds;
    kernel_.is_squared = plan.loss == StackLoss::mse;
    kernel_.network = sorting_network(samples_);
    kernel_.base_errors = workspace_.filled<int64_t>(kernel_.teams * ObserveWindows::kWidth);
  }

  Tally tally() {
    const Gains gains = samples_ <= kMaxDenseSamples ? dense_gains() : indexed_gains();
    const auto parts =
        data_.executor.download(kernel_.base_errors, kernel_.teams * ObserveWindows::kWidth);
    return {std::accumulate(parts.begin(), parts.end(), int64_t{0}), PackedGains(gains)};
  }

 private:
  Gains dense_gains() {
    const size_t patterns = size_t{1} << samples_;
    kernel_.amounts = workspace_.filled<int64_t>(kernel_.teams * patterns);
    pass(Use::own_table);
    std::vector<int64_t> amounts =
        data_.executor.download(kernel_.amounts, kernel_.teams * patterns);
    for (size_t i = patterns; i < amounts.size(); ++i) amounts[i % patterns] += amounts[i];
    amounts.resize(patterns);
    return sparse_gains(amounts);
  }

  Gains indexed_gains() {
    PatternSet seen(samples_);
    const size_t words = 2 * seen.words().size();
    kernel_.seen = workspace_.filled<uint32_t>(words);
    pass(Use::mark);
    data_.executor.copy(reinterpret_cast<uint32_t*>(seen.words().data()), kernel_.seen, words);

    const PatternIndex index(seen);
    kernel_.index = workspace_.upload(index.entries());
    kernel_.amounts = workspace_.filled<int64_t>(index.size() + 1);
    pass(Use::shared_table);
    return sparse_gains(index, data_.executor.download(kernel_.amounts, index.size()));
  }

  void pass(Use use) {
    kernel_.use = use;
    const GateLimits gate = GateLimits::of(plan_.gate, data_.range);
    const std::vector<ClipSet::Clip>& clips = data_.clean.clips();
    for (size_t clip = 0; clip < clips.size(); ++clip) {
      for (size_t frame = 0; frame < clips[clip].size(); ++frame) {
        kernel_.clean = clips[clip][frame];
        kernel_.noisy =
            windows_of(data_.noisy.frames_around(clip, frame, plan_.window), plan_.window, gate);
        // An odd step meets every fold.
        const int64_t pixels = int64_t{kernel_.clean.width} * kernel_.clean.height;
        kernel_.row_step =
            plan_.extent == Extent::sample ? 1 + 2 * static_cast<int>(pixels / kSamplePixels) : 1;
        for (const Area& area : areas_of(kernel_.clean, plan_.extent)) {
          kernel_.area = area;
          data_.executor.launch(kernel_, {kernel_.teams});
        }
        progress_.update("still observing");
      }
    }
  }

  const TrainingData& data_;
  const ObservationPlan& plan_;
  Progress& progress_;
  Workspace workspace_;
  int samples_ = static_cast<int>(plan_.window.samples.size());
  ObserveWindows kernel_{};
};

// No choice rests on the held-out rows, so the scores on them are fair.
constexpr Folds kHeldOut{0b0000'1000};
constexpr Folds kLearning{0b1111'0111};
constexpr Folds kValidation{0b0010'0010};
constexpr Folds kFitting{0b1101'0101};

// The only filter on a window of one pixel changes nothing.
Errors held_out_errors(const TrainingData& data, Progress& progress) {
  const auto error = [&](StackLoss loss) {
    return observe(data, {StackWindow::named("1x1"), {}, loss, kHeldOut}, progress).base_error;
  };
  return {error(StackLoss::mae), error(StackLoss::mse)};
}

}  // namespace

int64_t TrainingData::pixels(Folds folds) const {
  int64_t count = 0;
  for (const ClipSet::Clip& clip : clean.clips()) {
    const Area area = inside_of(clip[0]);
    for (int y = area.top; y < area.top + area.height; ++y) {
      count += folds.contain(y) ? area.width * std::ssize(clip) : 0;
    }
  }
  return count;
}

Tally observe(const TrainingData& data, const ObservationPlan& plan, Progress& progress) {
  if (data.clean.clips().empty()) return {};
  return Observer(data, plan, progress).tally();
}

void observe_for_choice(const TrainingData& data, const StackWindow& window, StackLoss loss,
                        GateTallies& tallies, Progress& progress) {
  for (const auto& [part, folds] :
       {std::pair{GateTallies::fitting, kFitting}, {GateTallies::validation, kValidation}}) {
    const ObservationPlan plan{trial_window(window), tallies.gate, loss, folds, Extent::sample};
    tallies.of[part].add(observe(data, plan, progress));
  }
}

void observe_for_solving(const TrainingData& data, const StackWindow& window, StackLoss loss,
                         GateTallies& tallies, Progress& progress) {
  const auto add = [&](GateTallies::Part part, StackLoss its_loss, Folds folds,
                       Extent extent = Extent::inside) {
    tallies.of[part].add(observe(data, {window, tallies.gate, its_loss, folds, extent}, progress));
  };
  add(GateTallies::learning, loss, kLearning);
  add(GateTallies::edges, loss, Folds{}, Extent::edges);
  add(GateTallies::held_out_mae, StackLoss::mae, kHeldOut);
  add(GateTallies::held_out_mse, StackLoss::mse, kHeldOut);
}

Baselines observe_baselines(const TrainingData& data, Progress& progress) {
  const auto errors_of = [&](const char* name) {
    const StackFilter median = StackFilter::built_in(name);
    const ClipSet output = data.noisy.filtered(StackDefinition::of(median).stages[0], data.range);
    return held_out_errors({data.executor, data.clean, output, data.range}, progress);
  };
  return {data.pixels(kHeldOut),
          {held_out_errors(data, progress), errors_of("median3x3"), errors_of("median5x5")}};
}

}  // namespace cellular
