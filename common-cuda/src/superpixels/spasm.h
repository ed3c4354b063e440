// The method, from a frame to its labels. docs/superpixels.md describes it.
#pragma once

#include <vector>

#include "cellular/superpixels.h"
#include "imaging/frame.h"
#include "runtime/workspace.h"
#include "superpixels/centre.h"
#include "superpixels/merger.h"

namespace cellular {

struct Segmentation {
  Plane<const int16_t> labels;
  int count = 0;
};

class Spasm {
 public:
  explicit Spasm(Executor& executor) : executor_(executor), workspace_(executor) {}

  /// `map` is a density map, or null. The labels last until the next call.
  Segmentation segment(const Frame& frame, const Frame* map, const SuperpixelOptions& options);

 private:
  struct Job;

  void build_pyramid(const Job& job);
  Plane<const uint16_t> weigh_gradient(const Job& job);
  Plane<const uint16_t> weigh_map(const Job& job);
  Plane<int16_t> cluster(const Job& job, const Samples& samples);
  Plane<int16_t> merge(const Job& job, const Samples& samples, const Plane<int16_t>& winners);
  const Centre* fit_regions(const Job& job);
  Plane<int16_t> refine(const Job& job, Plane<int16_t> labels, const Centre* centres);

  Executor& executor_;
  Workspace workspace_;
  std::vector<Plane<uint8_t>> pyramid_;
  Merger merger_;
  std::vector<Centre> centres_;
};

}  // namespace cellular
