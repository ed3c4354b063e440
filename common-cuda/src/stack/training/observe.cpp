#include "stack/training/observe.h"

#include <numeric>

#include "runtime/host_executor.h"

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
int device_teams(const Footage& footage, int samples) {
  int tiles = 1;
  for (const Footage::Clip& clip : footage.clips()) {
    tiles = max(tiles, ceil_div(clip[0].width, ObserveWindows::kWidth) * clip[0].height);
  }
  const int teams = min(tiles, kDeviceTeams);
  if (samples > kMaxDenseSamples) return teams;
  return min(teams, kMostTableBytes / static_cast<int>(sizeof(int64_t)) >> samples);
}

class Observer {
 public:
  Observer(const Lesson& lesson, const Survey& survey, Progress& progress)
      : lesson_(lesson), survey_(survey), progress_(progress), workspace_(lesson.executor) {
    const auto* const host = dynamic_cast<const HostExecutor*>(&lesson.executor);
    kernel_.teams = host != nullptr ? host->workers() : device_teams(lesson.clean, samples_);
    kernel_.folds = survey.folds;
    kernel_.is_squared = survey.loss == StackLoss::mse;
    kernel_.network = sorting_network(samples_);
    kernel_.base_errors = zeros<int64_t>(kernel_.teams * ObserveWindows::kWidth);
  }

  Tally tally() {
    const Gains gains = samples_ <= kMaxDenseSamples ? dense_gains() : indexed_gains();
    const auto parts = fetched(kernel_.base_errors, kernel_.teams * ObserveWindows::kWidth);
    return {std::accumulate(parts.begin(), parts.end(), int64_t{0}), PackedGains(gains)};
  }

 private:
  Gains dense_gains() {
    const size_t patterns = size_t{1} << samples_;
    kernel_.amounts = zeros<int64_t>(kernel_.teams * patterns);
    pass(Use::own_table);
    std::vector<int64_t> amounts = fetched(kernel_.amounts, kernel_.teams * patterns);
    for (size_t i = patterns; i < amounts.size(); ++i) amounts[i % patterns] += amounts[i];
    amounts.resize(patterns);
    return sparse_gains(amounts);
  }

  Gains indexed_gains() {
    PatternSet seen(samples_);
    const size_t words = 2 * seen.words().size();
    kernel_.seen = zeros<uint32_t>(words);
    pass(Use::mark);
    lesson_.executor.copy(reinterpret_cast<uint32_t*>(seen.words().data()), kernel_.seen, words);

    const PatternIndex index(seen);
    auto* const entries = workspace_.array<IndexEntry>(words);
    lesson_.executor.copy(entries, index.entries().data(), words);
    kernel_.index = entries;
    kernel_.amounts = zeros<int64_t>(index.size() + 1);
    pass(Use::shared_table);
    return sparse_gains(index, fetched(kernel_.amounts, index.size()));
  }

  void pass(Use use) {
    kernel_.use = use;
    const GateLimits gate = GateLimits::of(survey_.gate, lesson_.range);
    const std::vector<Footage::Clip>& clips = lesson_.clean.clips();
    for (size_t clip = 0; clip < clips.size(); ++clip) {
      for (size_t frame = 0; frame < clips[clip].size(); ++frame) {
        kernel_.clean = clips[clip][frame];
        kernel_.noisy = windows_of(lesson_.noisy.frames_around(clip, frame, survey_.window),
                                   survey_.window, gate);
        // An odd step meets every fold.
        const int64_t pixels = int64_t{kernel_.clean.width} * kernel_.clean.height;
        kernel_.row_step =
            survey_.extent == Extent::sample ? 1 + 2 * static_cast<int>(pixels / kSamplePixels) : 1;
        for (const Area& area : areas_of(kernel_.clean, survey_.extent)) {
          kernel_.area = area;
          lesson_.executor.launch(kernel_, {kernel_.teams});
        }
        progress_.update("still observing");
      }
    }
  }

  template <class T>
  T* zeros(size_t count) {
    T* const memory = workspace_.array<T>(count);
    lesson_.executor.fill(memory, 0, count * sizeof(T));
    return memory;
  }

  std::vector<int64_t> fetched(const int64_t* from, size_t count) const {
    std::vector<int64_t> values(count);
    lesson_.executor.copy(values.data(), from, count);
    return values;
  }

  const Lesson& lesson_;
  const Survey& survey_;
  Progress& progress_;
  Workspace workspace_;
  int samples_ = static_cast<int>(survey_.window.samples.size());
  ObserveWindows kernel_{};
};

}  // namespace

int64_t Lesson::pixels(Folds folds) const {
  int64_t count = 0;
  for (const Footage::Clip& clip : clean.clips()) {
    const Area area = inside_of(clip[0]);
    for (int y = area.top; y < area.top + area.height; ++y) {
      count += folds.contain(y) ? area.width * std::ssize(clip) : 0;
    }
  }
  return count;
}

Tally observe(const Lesson& lesson, const Survey& survey, Progress& progress) {
  if (lesson.clean.clips().empty()) return {};
  return Observer(lesson, survey, progress).tally();
}

}  // namespace cellular
