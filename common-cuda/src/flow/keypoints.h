// Finds small, fast things again, which the pyramid's smaller levels lose. Where the flow so far
// matches poorly, keypoints are compared over a wide window, and those that choose each other are
// planted among the nodes.
#pragma once

#include "flow/matching.h"

namespace cellular {

/// Each square of kSide pixels has two: the pixels with the highest and the lowest Laplacian. Layer
/// 2f + k of a plane or a launch is for kind k in frame f.
struct Keypoints {
  static constexpr int kSide = 4;
  static constexpr int kKinds = 2;
  static constexpr int kLayers = 2 * kKinds;
  /// A descriptor has the gradients of the 4 by 4 blocks of 2 by 2 pixels around, a byte for each.
  static constexpr int kWords = 8;
  static constexpr int kReach = 4;  ///< Of a descriptor. Keypoints keep this far from the borders.
  static constexpr int32_t kNone = -1;

  Plane<int32_t> place;        ///< As `place_of` gives it, or kNone if the Laplacian is faint.
  Plane<int32_t> descriptors;  ///< kWords layers for each of the others'.
  Plane<int32_t> match;        ///< The place of a square of the other frame, or kNone.
  Plane<Label> motion;         ///< Where there are votes.
  Plane<int32_t> votes;
};

/// Fills `place` and `descriptors`. A lane is a square, and a layer of the grid is a frame.
struct FindKeypoints {
  static constexpr int kLeastLaplacian = 2;
  static constexpr int kDescriptorGain = 16;

  using Shape = Strips<int32_t>;
  static constexpr int kCost = 30;
  FramePair frames;
  Keypoints keypoints;
};

/// Fills `match`, for the keypoints whose node costs kPoorCost, and whose tones differ by
/// kPoorTones along its label  or whose label leaves the frame. The window is kLanes squares wide
/// and kRows high, around where that label leads. Of equal matches the first wins. A team is a row
/// of squares.
struct MatchKeypoints {
  static constexpr int kPoorCost = 6000;
  static constexpr int kPoorTones = 400;
  static constexpr int kRows = 17;

  using Shape = Teams<NoScratch, 4>;
  Keypoints keypoints;
  Nodes nodes;
};

/// Fills `motion` and `votes`. Keypoints that chose each other get one vote if their motion matches
/// better than their node's, and two if it matches far better. Each motion is first refined by half
/// a pixel. The tones tell a thing that the flow has missed from the repeat of a pattern.
struct JudgeKeypoints {
  /// The most that a cost may be, as a percentage of the node's: for one vote, and for two.
  using Percentages = Array<int, 2>;
  static constexpr int kFairPercent = 90;  ///< Of the texture's cost, as is the next.
  static constexpr int kGoodPercent = 75;
  static constexpr int kMostCost = 6000;
  static constexpr int kToneNoise = 60;  ///< Is added to the motion's difference of tones.

  using Shape = Items<20>;
  Keypoints keypoints;
  Nodes nodes;
  Percentages of_tones;
};

/// A node tries the motions in the 3 by 3 squares around it that have kLeastVotes among those alike
/// within kVoteReach squares. It takes one that matches clearly better than its own, whatever its
/// neighbours have. An item is a node.
struct PlantKeypoints {
  static constexpr int kLeastVotes = 2;
  static constexpr int kVoteReach = 2;
  static constexpr int kSameMotion = 36;   ///< In labels.
  static constexpr int kLeastCost = 4000;  ///< A node that costs less stays as it is.
  static constexpr int kMostCostPercent = 80;

  using Shape = Items<30>;
  Keypoints keypoints;
  Nodes nodes;
};

}  // namespace cellular
