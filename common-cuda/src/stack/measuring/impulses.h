// Tells impulses from the picture's own specks, and measures them.
//
// An impulse strikes a pixel whatever surrounds it. So pixels stand out equally often in open
// areas, in calm spots among detail, and beside another impulse, and the picture can only add to
// each of these rates: the least is the share of impulses. Dots of text and of dithering keep their
// distance from ink or from each other, which makes the rates differ, and Gaussian noise thins out
// too quickly away from the ground.
#pragma once

#include <span>
#include <vector>

#include "cellular/stack_filter.h"
#include "runtime/workspace.h"
#include "stack/measuring/kernels.h"

namespace cellular {

/// Counts the pixels of each sort in patches that are spread over an image. It keeps its scratch
/// memory between calls, and must not outlive the executor.
class PatchCounter {
 public:
  /// More patches would find rarer impulses, and each takes about 3 microseconds.
  static constexpr int kMostPatches = 160;

  explicit PatchCounter(Executor& executor) : executor_(executor), memory_(executor) {}

  /// Of one plane, or of the colours of a mosaic. The result is valid until the next call.
  template <class T>
  std::span<const PatchHistogram> take(std::span<const Plane<const T>> planes,
                                       const SampleRange& range) {
    constexpr int kSide = kPatchSide + 2 * kPatchMargin;
    const int share = kMostPatches / static_cast<int>(planes.size());
    int count = 0;
    for (const Plane<const T>& plane : planes) {
      const Grid lattice = lattice_for(plane.width, plane.height, share);
      const int patches = lattice.width * lattice.height;
      memory_.rewind();
      auto* const histograms = memory_.array<PatchHistogram>(kMostPatches);
      const Plane<uint8_t> copies = memory_.plane<uint8_t>(kSide, kSide, patches);
      executor_.launch(
          CopyPatches<T>{plane, lattice.width, lattice.height, LevelMap::of<T>(range, 255), copies},
          {kSide, kSide, patches});
      executor_.launch(CountPatches{copies, min(plane.width, kPatchSide),
                                    min(plane.height, kPatchSide), histograms + count},
                       {patches});
      count += patches;
    }
    histograms_.resize(count);
    memory_.rewind();
    executor_.copy(histograms_.data(), memory_.array<PatchHistogram>(kMostPatches), count);
    return histograms_;
  }

 private:
  // As many patches as fit side by side, or `most` of them, about as far apart across as down.
  static Grid lattice_for(int width, int height, int most) {
    Grid lattice{clamp(width / kPatchSide, 1, most), clamp(height / kPatchSide, 1, most)};
    while (lattice.width * lattice.height > most) {
      const bool is_denser_across = lattice.width * height > lattice.height * width;
      --(lattice.height == 1 || (is_denser_across && lattice.width > 1) ? lattice.width
                                                                        : lattice.height);
    }
    return lattice;
  }

  Executor& executor_;
  Workspace memory_;
  std::vector<PatchHistogram> histograms_;
};

/// What is under the impulses, as far as it matters to the choice of a filter.
/// Under salt or pepper, whatever is not black and white is a photograph.
enum class Subject {
  photo,
  smooth,  ///< It has little that a median would harm.
  bold,    ///< Bold text or shapes, on plain ground.
  thin,    ///< The same, with strokes of a pixel or two.
  paper,   ///< Either in black on white, under dense salt and pepper.
  slate,   ///< The same in white on black.
  grainy,  ///< Anything under heavy sensor noise, with random impulses.
};

struct ImpulseEstimate {
  ImpulseKind kind = ImpulseKind::none;
  double share = 0;  ///< Of all pixels.
  Subject subject = Subject::photo;
  bool is_mosaic = false;  ///< Then the rest is of its colours, each on its own.
  double outlier_share =
      0;  ///< The share of pixels that are far from their ground, for any reason.
};

/// Keeps its scratch memory between calls. It must not outlive the executor.
class ImpulseMeter {
 public:
  explicit ImpulseMeter(Executor& executor) : counter_(executor), mosaic_memory_(executor) {}

  /// It waits for the executor. Only a plane that `may_be_mosaic` is examined for one.
  template <class T>
  ImpulseEstimate measure(Plane<const T> plane, const SampleRange& range, bool may_be_mosaic);

 private:
  PatchCounter counter_;
  Workspace mosaic_memory_;
};

}  // namespace cellular
