#include "stack/stage_runner.h"

#include <algorithm>
#include <cstring>

namespace cellular {
namespace {

/// Feeds native code. For each frame it keeps the rows that the window covers, with their ends
/// replicated, in a ring that stays in the first-level cache.
template <class T>
class RowRings {
 public:
  static constexpr int kRun = NativeCode::kRunBytes / sizeof(T);
  static_assert(kRun >= kMaxStackReach);

  RowRings(const Frames<T>& frames, const StagePass<T>& pass, const std::vector<StackSample>& rows)
      : pass_(pass), rows_(rows), pitch_(round_up(pass.from.width, kRun) + 2 * kRun) {
    for (size_t i = 0; i < rows.size(); ++i) {
      if (i == 0 || rows[i].frame != rows[i - 1].frame) {
        rings_[ring_count_++] = {frames[rows[i].frame], rows[i].dy, 0, slots_};
      }
      Ring& ring = rings_[ring_count_ - 1];
      ring.slots = rows[i].dy - ring.top + 1;
      slots_ = ring.first_slot + ring.slots;
      ring_of_row_[i] = ring_count_ - 1;
    }
  }

  /// The memory that `filter_rows` needs.
  size_t elements() const { return (slots_ + 1) * pitch_; }

  void filter_rows(const NativeCode& code, T* memory, int begin, int end) const {
    memory += kRun;
    const int whole = pass_.to.width / kRun * kRun;
    for (int y = begin; y < end; ++y) {
      for (int i = 0; i < ring_count_; ++i) {
        const Ring& ring = rings_[i];
        for (int r = y == begin ? 0 : ring.slots - 1; r < ring.slots; ++r) {
          fetch(ring, y + ring.top + r, memory);
        }
      }
      if (whole > 0) filter(code, memory, 0, y, whole, pass_.to.row(y));
      if (whole == pass_.to.width) continue;
      T* const spare = memory + slots_ * pitch_;
      filter(code, memory, whole, y, kRun, spare);
      std::copy_n(spare, pass_.to.width - whole, pass_.to.row(y) + whole);
    }
  }

 private:
  struct Ring {
    Plane<const T> frame;
    int top;  ///< The least dy.
    int slots;
    int first_slot;
  };

  ptrdiff_t place(const Ring& ring, int y) const {
    return (ring.first_slot + (y - ring.top) % ring.slots) * pitch_;
  }

  void fetch(const Ring& ring, int y, T* memory) const {
    const T* const from = ring.frame.clamped_row(y);
    const int width = pass_.from.width;
    T* const to = memory + place(ring, y);
    std::fill_n(to - kRun, kRun, from[0]);
    std::copy_n(from, width, to);
    std::fill_n(to + width, kRun, from[width - 1]);
  }

  void filter(const NativeCode& code, const T* memory, int x, int y, int count, T* output) const {
    NativeCode::Run run;
    for (size_t i = 0; i < rows_.size(); ++i) {
      run.rows[i] = memory + place(rings_[ring_of_row_[i]], y + rows_[i].dy) + x;
    }
    run.output = output;
    run.upcoming = pass_.from.clamped_row(y + pass_.reach_y + 1) + x;
    run.bytes = count * sizeof(T);
    run.gate = pass_.gate;
    code.filter(run);
  }

  const StagePass<T>& pass_;
  const std::vector<StackSample>& rows_;
  ptrdiff_t pitch_;
  std::array<Ring, kMaxStackSamples + 1> rings_{};
  std::array<int, kMaxStackSamples + 1> ring_of_row_{};
  int ring_count_ = 0;
  int slots_ = 0;
};

}  // namespace

StageRunner::StageRunner(Executor& executor, const StackStage& stage, StackMethod limit)
    : executor_(executor), stage_(stage), memory_(executor), rows_(executor) {
  // A GPU searches with the window in registers, and would keep a program's values in memory.
  const bool wants_program = limit != StackMethod::table && executor.backend() == Backend::cpu;
  const auto program = wants_program ? MinMaxProgram::of(stage.table) : std::nullopt;
  if (!program) {
    const std::vector<PatternSet::Word>& words = stage.table.words();
    auto* const table = memory_.reserve<PatternSet::Word>(words.size());
    executor.copy(table, words.data(), words.size());
    table_ = reinterpret_cast<const uint32_t*>(table);
    return;
  }

  const auto* const host = dynamic_cast<const HostExecutor*>(&executor);
  if (host != nullptr && limit == StackMethod::native) {
    native_ = {NativeCode::compile(stage, *program, 1, host->simd()),
               NativeCode::compile(stage, *program, 2, host->simd())};
    native_rows_ = NativeCode::rows_of(stage.window);
  }
  step_count_ = static_cast<int>(program->steps.size());
  auto* const steps = memory_.reserve<ProgramStep>(step_count_);
  executor.copy(steps, program->steps.data(), step_count_);
  steps_ = steps;
}

StackMethod StageRunner::method() const {
  if (table_ != nullptr) return StackMethod::table;
  return native_[0] && native_[1] ? StackMethod::native : StackMethod::interpreter;
}

template <class T>
void StageRunner::run(const Frames<T>& from, Plane<T> to, const SampleRange& range) {
  const StagePass<T> pass{windows_of(from, stage_.window, GateLimits::of(stage_.gate, range)), to};
  if (method() == StackMethod::table) {
    return executor_.launch(SearchTable<T>{pass, table_}, grid_of(to));
  }
  if constexpr (std::is_integral_v<T>) {
    if (method() == StackMethod::native) return run_native(from, pass);
  }
  executor_.launch(InterpretProgram<T>{pass, steps_, step_count_},
                   {ceil_div(to.width, InterpretProgram<T>::kWidth), to.height});
}

template <class T>
void StageRunner::run_native(const Frames<T>& from, const StagePass<T>& pass) {
  auto& host = static_cast<HostExecutor&>(executor_);
  const RowRings<T> rings(from, pass, native_rows_);
  T* const memory = rows_.reserve<T>(rings.elements() * host.workers());
  const int64_t row_cost = 1 + pass.to.width * sizeof(T) / 2;
  host.share_out(pass.to.height, row_cost, [&](int worker, int64_t begin, int64_t end) {
    rings.filter_rows(*native_[sizeof(T) - 1], memory + worker * rings.elements(),
                      static_cast<int>(begin), static_cast<int>(end));
  });
}

template void StageRunner::run(const Frames<uint8_t>&, Plane<uint8_t>, const SampleRange&);
template void StageRunner::run(const Frames<uint16_t>&, Plane<uint16_t>, const SampleRange&);
template void StageRunner::run(const Frames<float>&, Plane<float>, const SampleRange&);

}  // namespace cellular
