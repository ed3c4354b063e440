#pragma once

#include "flow/delivery.h"
#include "flow/keypoints.h"
#include "flow/occlusion.h"
#include "flow/relaxation.h"
#include "flow/surfaces.h"
#include "runtime/sequence.h"

namespace cellular {

/// The robust search's small levels, as one launch on a GPU.
struct SmallLevels
    : Sequence<ImproveNodes, WarpFrames, Relax, FillAlongRows, FillAlongColumns, StartField,
               EnlargeField, DescribeFrames, SeedNodes, FindKeypoints, MatchKeypoints,
               JudgeKeypoints, PlantKeypoints, ChoosePixels, CheckBothWays, FindBackgroundMotion,
               StartFill, SampleSurfaces, FitSurfaces, AcceptFill, DeliverFlow, FitContrast,
               MedianOfField, WeighMatches, WeightedMedianOfField> {
  /// An eighth of 1080p's sides. A larger level has work for more warps than a sequence holds.
  static constexpr int kMostPixels = 1 << 15;
};

}  // namespace cellular
