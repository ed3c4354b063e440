// Merges the region graph down to the number of superpixels, on the host.
#pragma once

#include <vector>

#include "runtime/executor.h"
#include "superpixels/pieces.h"

namespace cellular {

/// Ward's method, in rounds: each region offers to join its cheapest larger neighbour, and the
/// cheapest offers are taken. If larger regions could offer too, a speck would be a cheap bridge
/// between two of them. Size rises with mass, so regions stay small where the weights are high.
class Merger {
 public:
  /// Reads back what `found` wrote, and returns the number of pieces.
  int read(Executor& executor, const FindPieces& found);

  /// Leaves `count` regions, at most the number of pieces. Regions that are as far apart as
  /// neighbouring superpixels should be pay `space_cost`, in squared grey levels.
  void merge(int count, float space_cost);

  /// The results of `merge`. Labels rise roughly in raster order.
  const std::vector<int32_t>& label_of_piece() const { return labels_; }
  const std::vector<Moments>& regions() const { return regions_; }
  float mean_weight() const { return total_.mass / total_.area; }

 private:
  /// What the cost of a merge depends on.
  struct Node {
    Array<float, kChannels> colour;
    float inverse_size;
    float x;
    float y;
    float closeness;  // The mean spacing of superpixels, over the one that is wanted here.
    uint32_t rank;    // Orders equal sizes.
  };

  void place(int piece);
  void collect_offers(float space_weight);
  void take_offers(int count);
  void renew_contacts();
  int root_of(int piece);
  void number_regions();

  std::vector<Tally> tallies_;
  std::vector<Contact> contacts_;
  Moments total_;

  // One for each piece. A region's are at its root.
  std::vector<Moments> sums_;
  std::vector<Node> nodes_;
  std::vector<int> parents_;
  std::vector<uint64_t> offers_;  // The cost, above the neighbour.

  std::vector<int> roots_;
  std::vector<int> leavers_;
  std::vector<uint64_t> keys_;
  std::vector<int32_t> labels_;
  std::vector<Moments> regions_;
};

}  // namespace cellular
