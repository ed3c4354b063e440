// The settings of OpenCV's own methods that ours have no counterpart for. Each is kept, so that
// code which was written for the peer runs unchanged, and has no effect.
#pragma once

#include "opencv2/cellmat.hpp"

// With no `override`, since which of these a peer has depends on OpenCV's version.
#define CELLMAT_INERT(Type, Name, initial)                    \
 public:                                                      \
  virtual void set##Name(Type value) { inert##Name = value; } \
  virtual Type get##Name() const { return inert##Name; }      \
                                                              \
 private:                                                     \
  Type inert##Name = initial;

namespace cv::cellmat {

// NOLINTBEGIN(modernize-use-override)

class AsSGBM : public StereoDLS {
  CELLMAT_INERT(int, P1, 0)
  CELLMAT_INERT(int, P2, 0)
  CELLMAT_INERT(int, PreFilterCap, 0)
  CELLMAT_INERT(int, UniquenessRatio, 0)
  CELLMAT_INERT(int, Mode, StereoSGBM::MODE_SGBM)
};

class AsBM : public StereoBM {
  CELLMAT_INERT(int, PreFilterType, PREFILTER_XSOBEL)
  CELLMAT_INERT(int, PreFilterSize, 9)
  CELLMAT_INERT(int, PreFilterCap, 31)
  CELLMAT_INERT(int, TextureThreshold, 10)
  CELLMAT_INERT(int, UniquenessRatio, 15)
  CELLMAT_INERT(int, SmallerBlockSize, 0)
  CELLMAT_INERT(Rect, ROI1, {})
  CELLMAT_INERT(Rect, ROI2, {})
};

class AsDIS : public OpticalFlowDLS {
  CELLMAT_INERT(int, FinestScale, 1)
  CELLMAT_INERT(int, CoarsestScale, -1)
  CELLMAT_INERT(int, PatchSize, 8)
  CELLMAT_INERT(int, PatchStride, 3)
  CELLMAT_INERT(int, GradientDescentIterations, 25)
  CELLMAT_INERT(int, VariationalRefinementIterations, 5)
  CELLMAT_INERT(float, VariationalRefinementAlpha, 20)
  CELLMAT_INERT(float, VariationalRefinementDelta, 5)
  CELLMAT_INERT(float, VariationalRefinementGamma, 10)
  CELLMAT_INERT(float, VariationalRefinementEpsilon, 0.01F)
  CELLMAT_INERT(bool, UseMeanNormalization, true)
  CELLMAT_INERT(bool, UseSpatialPropagation, true)
};

// NOLINTEND(modernize-use-override)

}  // namespace cv::cellmat

#undef CELLMAT_INERT
