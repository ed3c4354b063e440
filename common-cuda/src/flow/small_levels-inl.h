#pragma once

#ifdef LANES_WARP

#include "runtime/lanes/enter_sequence.h"
// The steps' kernels come after it.
#include "flow/delivery-inl.h"
#include "flow/features-inl.h"
#include "flow/field-inl.h"
#include "flow/keypoints-inl.h"
#include "flow/matching-inl.h"
#include "flow/occlusion-inl.h"
#include "flow/relaxation-inl.h"
#include "flow/small_levels.h"
#include "flow/surfaces-inl.h"

namespace cellular::warp {
CELLULAR_SEQUENCE(SmallLevels);
}

#endif
