// Applies one stage of a filter to one channel.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "runtime/host_executor.h"
#include "stack/program.h"

namespace cellular {

/// One channel of the frames around the one that is being filtered. All have one size and pitch.
template <class T>
class Frames {
 public:
  /// A still image, which is every frame.
  explicit Frames(Plane<const T> still) { planes_.fill(still); }

  /// `plane_at(i)` gives the frame that is i after the current one, for those that `window` needs.
  template <class PlaneAt>
  Frames(const StackWindow& window, const PlaneAt& plane_at) {
    for (int i = -frames_before(window); i <= frames_after(window); ++i) {
      planes_[i + kMaxStackReach] = plane_at(i);
    }
  }

  const Plane<const T>& operator[](int frame) const { return planes_[frame + kMaxStackReach]; }

 private:
  std::array<Plane<const T>, 2 * kMaxStackReach + 1> planes_;
};

template <class T>
Windows<T> windows_of(const Frames<T>& frames, const StackWindow& window, const GateLimits& gate) {
  static_assert(Windows<T>::kMaxSamples == kMaxStackSamples);
  const StackSample reach = reach_of(window);
  Windows<T> windows{frames[0], gate, reach.dx, reach.dy, 0, {}};
  for (const StackSample s : window.samples) {
    windows.samples[windows.sample_count++] = {frames[s.frame].data, s.dx, s.dy,
                                               s.dy * frames[0].pitch + s.dx};
  }
  return windows;
}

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
