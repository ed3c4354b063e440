// Passes the last frame's labels on to this frame's regions, on the host.
#pragma once

#include <span>
#include <vector>

#include "superpixels/merger.h"

namespace cellular {

class Heritage {
 public:
  /// Each piece's label in the last frame.
  std::span<const int32_t> trace(Workspace& workspace, const FindPieces& graph, int count,
                                 Plane<const int16_t> past);

  /// A name for each merged region. The largest overlaps of a region with a past label are served
  /// first, and the regions that are left take the labels that are.
  std::span<const int32_t> bequeath(const Merger& merger);

 private:
  struct Overlap {
    int32_t region;
    int32_t ancestor;
    float area;
  };

  void measure_overlaps(const Merger& merger);

  std::vector<int32_t> ancestors_;
  std::vector<Overlap> overlaps_;
  std::vector<int32_t> names_;
  std::vector<uint8_t> is_taken_;
};

}  // namespace cellular
