// The kernels that make a frame between two others.
//
// No one motion is sure to be right at a pixel of the new frame, so it has several guesses. Each
// fetches from both frames, and counts by how well the two agree. A frame that hides the pixel
// counts less than the other. The last guess is no motion, which makes a plain blend where all
// fail.
#pragma once

#include "flow/delivery.h"
#include "imaging/channels.h"

namespace cellular {

/// Two frames' grey, and their flow both ways, at half size.
struct FlowingPair {
  Array<Plane<const uint8_t>, 2> grey;
  Plane<const float> field;
  float time;
};

/// The guesses at each pixel of that size.
struct Guesses {
  /// The flow of each frame carried to the new one; that of each frame's own pixel; and none.
  enum : int { kCarried = 0, kInPlace = 2, kNoMotion = 4, kCount };

  /// For each guess: u and v from the first frame to the second, and the weights of the two frames.
  Plane<float> motions;
  Plane<float> weights;
};

/// Each pixel claims the one that it reaches at the pair's time. The least claim wins: its cost
/// times 2^32, plus its place. The cost grows with the differences of grey along the flow, and with
/// the miss of a round trip. An item is a pixel, and a layer a direction.
struct CarryFlow {
  static constexpr int64_t kUnclaimed = 0x7F7F'7F7F'7F7F'7F7F;
  static constexpr float kMissCost = 8;  ///< For each pixel, up to kLongestMiss.
  static constexpr float kLongestMiss = 3;
  /// For each pixel that its motion is short of kFastMotion: what moves is more often in front.
  static constexpr float kRestCost = 3;
  static constexpr float kFastMotion = 10;

  using Shape = Items<20>;
  FlowingPair pair;
  Plane<int64_t> claims;
};

/// Fills `motions`. A pixel with no claim takes the other direction's, or else the flow in place.
/// An item is a pixel, and a layer a direction.
struct GuessMotions {
  using Shape = Items<10>;
  FlowingPair pair;
  Plane<const int64_t> claims;
  Plane<float> motions;
};

/// For each guess, three layers with a margin of 2. The first has how far the two greys differ,
/// times kGapGain. The others have how well each frame's own flow there agrees with the guess, from
/// kLeastAgreement to 255, or 0 outside the frame. A layer of the grid is a guess.
struct TryGuesses {
  static constexpr float kGapGain = 4;
  static constexpr float kLeastAgreement = 25;
  /// Flow that is off by this many pixels, plus this share of the motion, agrees by half.
  static constexpr float kTolerance = 0.5F;
  static constexpr float kRelativeTolerance = 0.05F;

  using Shape = Strips<float>;
  static constexpr int kCost = 10;
  FlowingPair pair;
  Plane<const float> motions;
  Plane<uint8_t> trials;
};

/// Fills `weights`. A guess weighs the inverse of kNoise plus the mean gap around the pixel. The
/// two frames share that by their agreement, and by how near they are in time. At a cut, the nearer
/// frame has all the weight, with no motion. A layer of the grid is a guess.
struct WeighGuesses {
  static constexpr float kNoise = 3;
  /// Against a carried guess. The flow in place is smoother.
  static constexpr float kInPlaceWeight = 2;
  static constexpr float kNoMotionWeight = 0.4F;

  using Shape = Strips<float>;
  static constexpr int kCost = 5;
  Plane<const uint8_t> trials;
  float time;
  const Kinship* kinship;
  Plane<float> weights;
};

/// How much the flow of the earlier frame's pixels has changed since the pair before. A change that
/// is large for its motion fades to 0, since one of the two is likely wrong. A layer of the grid is
/// u or v.
struct FindAcceleration {
  /// It fades by half at this many pixels, plus this share of the motion.
  static constexpr float kLikely = 2;
  static constexpr float kLikelyShare = 0.5F;

  using Shape = Strips<float>;
  Plane<const float> forward;
  Plane<const float> backward;  ///< To the frame before.
  Plane<float> acceleration;    ///< Gets a margin of 1.
};

/// The weighted mean of what the guesses fetch, by bicubic interpolation.
struct BlendGuesses {
  static constexpr float kTrustInAcceleration = 0.8F;

  using Shape = Strips<float>;
  static constexpr int kCost = 30;
  Array<ChannelCopy, 2> frames;
  Guesses guesses;
  Plane<const float> acceleration;  ///< It bends their paths. May be null.
  float time;
  Array<int, 2> scale;  ///< The channel's values for each guess, across and down; 1 or 2.
  ChannelCopy result;
};

}  // namespace cellular
