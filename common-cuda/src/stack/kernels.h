// The kernels that apply a stack filter. Their planes need no slack, and may be the caller's.
#pragma once

#include "runtime/plane.h"
#include "stack/sample_range.h"

namespace cellular {

/// The window around each pixel of one channel, and the gate, as kernels see them.
template <class T>
struct Windows {
  static constexpr int kMaxSamples = 25;

  struct Sample {
    const T* frame;  ///< Its first pixel. Every frame is laid out as `from` is.
    int dx;
    int dy;
    ptrdiff_t offset;  ///< The same, in elements.
  };

  Plane<const T> from;  ///< The pixel's own frame.
  GateLimits gate;
  int reach_x;
  int reach_y;
  int sample_count;
  Array<Sample, kMaxSamples> samples;
};

/// One stage's work on one channel, apart from its table. `to` overlaps none of the frames.
template <class T>
struct StagePass : Windows<T> {
  Plane<T> to;
};

/// Finds the output a bit at a time, from the highest, with one look in the table for each.
template <class T>
struct SearchTable {
  /// Two registers of patterns at once, which hides some of the latency of the look-ups.
  using Shape = Strips<uint16_t>;
  StagePass<T> pass;
  const uint32_t* table;
};

/// slots[result] = max(slots[low], min(the sample, slots[high])).
struct alignas(4) ProgramStep {
  static constexpr uint8_t kBlack = 0;  ///< The slot that always holds the lowest value.
  static constexpr uint8_t kWhite = 1;

  uint8_t sample;
  uint8_t low;
  uint8_t high;
  uint8_t result;
};
inline constexpr int kProgramSlots = 128;

/// Runs a min/max program. A team takes kWidth pixels of a row, to share the cost of each step's
/// decoding.
template <class T>
struct InterpretProgram {
  static constexpr int kWidth = 256 / sizeof(T);
  struct Scratch {
    Array<Array<KeyOf<T>, kWidth>, kProgramSlots> slots;
    Array<Array<KeyOf<T>, kWidth>, StagePass<T>::kMaxSamples> samples;
  };
  using Shape = Teams<Scratch, 1>;
  StagePass<T> pass;
  const ProgramStep* steps;
  int step_count;
};

/// Copies each channel of interleaved pixels to a plane of its own, unless that is null.
template <class T, class Wider = T>
struct SplitChannels {
  using Shape = Strips<Wider>;
  Plane<const T> from;
  Array<Plane<Wider>, 4> to;
  int channels;
};

/// The reverse.
template <class T>
struct MergeChannels {
  using Shape = Strips<T>;
  Array<Plane<const T>, 4> from;
  Plane<T> to;
  int channels;
};

/// Copies YUYV or UYVY to planes of Y, U and V, which have slack. A lane is a pair of pixels.
struct SplitPairs {
  using Shape = Strips<uint8_t>;
  Plane<const uint8_t> from;
  Array<Plane<uint8_t>, 4> to;
  bool luma_first;
};

/// The reverse. The last pixel of an odd row fills its pair.
struct MergePairs {
  using Shape = Strips<uint8_t>;
  Array<Plane<const uint8_t>, 4> from;
  Plane<uint8_t> to;
  bool luma_first;
};

}  // namespace cellular
