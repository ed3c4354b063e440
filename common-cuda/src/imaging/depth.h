// Brings frames of 16 bits or floats to the 8 bits that matching and clustering work on.
//
// Cameras put 10 or 12 bits in 16 without saying so, thermal ones sit on a large offset, and a lamp
// or a dead pixel may lie far from everything else. So the curve is fitted to a sample of the
// values. It is linear, except that a stretch of values which few pixels have is compressed.
#pragma once

#include <array>

#include "imaging/frame.h"
#include "runtime/workspace.h"

namespace cellular {

/// A value's level is `base` plus each segment's slope times as much of it as lies below the value,
/// rounded down.
struct DepthCurve {
  /// The sample is cut into this many equal shares, and a segment at either end holds its tails.
  static constexpr int kShares = 32;
  static constexpr int kMostSegments = kShares + 2;

  struct Segment {
    float start;
    float width;
    float slope;
  };

  int32_t count;
  float base;
  Array<Segment, kMostSegments> segments;

  Levels levels() const;
};

/// Fits `fresh`, and replaces `held` by it if that no longer suits the frames. There is one team.
struct FitDepthCurve {
  static constexpr int kMostSamples = 1024;

  struct Scratch {
    /// The values, and how far each is from its neighbour in the row.
    float sorted[2][kMostSamples];
    float knots[DepthCurve::kMostSegments + 1];
  };
  using Shape = Teams<Scratch, 8>;
  Array<Frame, 2> frames;  ///< Of one type. They may be the same.
  int samples;             ///< A power of two.
  DepthCurve* fresh;
  DepthCurve* held;
  bool has_held;
};

/// A lane is a value, of any channel. NaN becomes black.
struct ApplyDepthCurve {
  using Shape = Strips<uint8_t>;
  static constexpr int kCost = 4;
  Frame frame;
  const DepthCurve* curve;
  Plane<uint8_t> to;
};

/// Frames that have 8 bits already pass through. The others last until the next `reduce`.
class DepthReducer {
 public:
  enum class Curve {
    fresh,  ///< Depends on these frames alone.
    held,   ///< Stays as it was until the scene changes, so that video does not flicker.
  };

  explicit DepthReducer(Executor& executor) : memory_(executor), workspace_(executor) {}

  Frame reduce(const Frame& frame, Curve curve);
  /// Frames of one type share a curve.
  std::array<Frame, 2> reduce(const Frame& first, const Frame& second, Curve curve);
  /// One of the last frames, on the other curve.
  Frame apply(const Frame& frame, Curve curve);

  void forget() { has_held_ = false; }

  /// Of the last `reduce`. A GPU is waited for.
  DepthCurve curve() const;

 private:
  void fit(const Frame& first, const Frame& second);

  Buffer memory_;
  Workspace workspace_;
  DepthCurve* curves_ = nullptr;
  const DepthCurve* used_ = nullptr;
  bool has_held_ = false;
};

}  // namespace cellular
