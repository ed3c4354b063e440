// Kernels that let tests call what the matrix offers to other kernels.
#pragma once

#include "matrix/projection.h"

namespace cellular::testing {

struct FindNearest {
  using Shape = Items<>;
  BufferedCells cells;
  const Point* queries;
  int32_t* nearest;
};

/// Scans `values` in place. `results` gets their sum, and the least of the old values.
struct ScanAndFindLeast {
  using Shape = Teams<ScanScratch, 4>;
  int32_t* values;
  int count;
  int32_t* results;
};

}  // namespace cellular::testing
