#pragma once

#include <array>
#include <memory>
#include <optional>

#include "runtime/host_executor.h"
#include "stack/frames.h"
#include "stack/native_code.h"

namespace cellular {

/// The ways to apply a stage, from the most general to the fastest. All give the same result.
enum class StackMethod { table, interpreter, native };

/// One stage, made ready for one executor. It must outlive neither.
class StageRunner {
 public:
  /// Takes the fastest method, up to `limit`, that suits the stage and the executor.
  StageRunner(Executor& executor, const StackStage& stage, StackMethod limit = StackMethod::native);

  /// Floats are interpreted where this says native.
  StackMethod method() const;

  const StackWindow& window() const { return stage_.window; }

  /// `to` has the size of the frames, and overlaps none.
  template <class T>
  void run(const Frames<T>& from, Plane<T> to, const SampleRange& range);

 private:
  template <class T>
  void run_native(const Frames<T>& from, const StagePass<T>& pass);

  Executor& executor_;
  const StackStage& stage_;
  Buffer memory_;  ///< The table, or the program's steps.
  Buffer rows_;    ///< Native code's copies of rows.
  const uint32_t* table_ = nullptr;
  const ProgramStep* steps_ = nullptr;
  int step_count_ = 0;
  std::vector<StackSample> native_rows_;
  std::array<std::unique_ptr<NativeCode>, 2> native_;  ///< For values of one and two bytes.
};

}  // namespace cellular
