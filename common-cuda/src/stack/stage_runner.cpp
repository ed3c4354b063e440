#include "stack/stage_runner.h"

#include <algorithm>
#include <cstring>

namespace cellular {
namespace {

static_assert(StagePass<uint8_t>::kMaxSamples == kMaxStackSamples);

template <class T>
StagePass<T> pass_of(const StackStage& stage, Plane<const T> from, Plane<T> to,
                     const SampleRange& range) {
  const StackSample reach = reach_of(stage.window);
  StagePass<T> pass{from, to, GateLimits::of(stage.gate, range), reach.dx, reach.dy, 0, {}};
  for (const StackSample s : stage.window.samples) {
    pass.samples[pass.sample_count++] = {s.dx, s.dy, s.dy * from.pitch + s.dx};
  }
  return pass;
}

/// Feeds native code. It keeps the rows that the window covers, with their ends replicated, in a
/// ring that stays in the first-level cache.
template <class T>
class RowRing {
 public:
  static constexpr int kRun = NativeCode::kRunBytes / sizeof(T);
  static_assert(kRun >= kMaxStackReach);

  static size_t elements(const StagePass<T>& pass) { return (rows(pass) + 1) * pitch(pass); }

  RowRing(const StagePass<T>& pass, T* memory) : pass_(pass), memory_(memory + kRun) {}

  void filter_rows(const NativeCode& code, int begin, int end) const {
    const int reach = pass_.reach_y;
    for (int y = begin - reach; y < begin + reach; ++y) fetch(y);
    for (int y = begin; y < end; ++y) {
      fetch(y + reach);
      const int whole = pass_.to.width / kRun * kRun;
      if (whole > 0) filter(code, 0, y, whole, pass_.to.row(y));
      if (whole == pass_.to.width) continue;
      T* const spare = memory_ + rows(pass_) * pitch(pass_);
      filter(code, whole, y, kRun, spare);
      std::copy_n(spare, pass_.to.width - whole, pass_.to.row(y) + whole);
    }
  }

 private:
  static int rows(const StagePass<T>& pass) { return 2 * pass.reach_y + 1; }
  static int pitch(const StagePass<T>& pass) { return round_up(pass.from.width, kRun) + 2 * kRun; }
  T* row(int y) const { return memory_ + (y + pass_.reach_y) % rows(pass_) * pitch(pass_); }

  void fetch(int y) const {
    const T* const from = pass_.from.clamped_row(y);
    const int width = pass_.from.width;
    T* const to = row(y);
    std::fill_n(to - kRun, kRun, from[0]);
    std::copy_n(from, width, to);
    std::fill_n(to + width, kRun, from[width - 1]);
  }

  void filter(const NativeCode& code, int x, int y, int count, T* output) const {
    NativeCode::Run run;
    for (int i = 0; i < rows(pass_); ++i) run.rows[i] = row(y - pass_.reach_y + i) + x;
    run.output = output;
    run.upcoming = pass_.from.clamped_row(y + pass_.reach_y + 1) + x;
    run.bytes = count * sizeof(T);
    run.gate = pass_.gate;
    code.filter(run);
  }

  const StagePass<T>& pass_;
  T* memory_;
};

}  // namespace

StageRunner::StageRunner(Executor& executor, const StackStage& stage, StackMethod limit)
    : executor_(executor), stage_(stage), memory_(executor) {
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
    if (native_[0] && native_[1]) return;
  }
  step_count_ = static_cast<int>(program->steps.size());
  auto* const steps = memory_.reserve<ProgramStep>(step_count_);
  executor.copy(steps, program->steps.data(), step_count_);
  steps_ = steps;
}

StackMethod StageRunner::method() const {
  if (table_ != nullptr) return StackMethod::table;
  return steps_ != nullptr ? StackMethod::interpreter : StackMethod::native;
}

template <class T>
void StageRunner::run(Plane<const T> from, Plane<T> to, const SampleRange& range) {
  const StagePass<T> pass = pass_of(stage_, from, to, range);
  switch (method()) {
    case StackMethod::table:
      return executor_.launch(SearchTable<T>{pass, table_}, {to.width, to.height});
    case StackMethod::interpreter:
      return executor_.launch(InterpretProgram<T>{pass, steps_, step_count_},
                              {ceil_div(to.width, InterpretProgram<T>::kWidth), to.height});
    case StackMethod::native: return run_native(*native_[sizeof(T) - 1], pass);
  }
}

template <class T>
void StageRunner::run_native(const NativeCode& code, const StagePass<T>& pass) {
  auto& host = static_cast<HostExecutor&>(executor_);
  const size_t elements = RowRing<T>::elements(pass);
  T* const memory = memory_.reserve<T>(elements * host.workers());
  const int64_t row_cost = 1 + pass.to.width * sizeof(T) / 2;
  host.share_out(pass.to.height, row_cost, [&](int worker, int64_t begin, int64_t end) {
    RowRing<T>(pass, memory + worker * elements)
        .filter_rows(code, static_cast<int>(begin), static_cast<int>(end));
  });
}

template void StageRunner::run(Plane<const uint8_t>, Plane<uint8_t>, const SampleRange&);
template void StageRunner::run(Plane<const uint16_t>, Plane<uint16_t>, const SampleRange&);

}  // namespace cellular
