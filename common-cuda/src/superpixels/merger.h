// Merges the region graph down to the number of superpixels, on the host.
#pragma once

#include <span>
#include <vector>

#include "runtime/executor.h"
#include "superpixels/pieces.h"

namespace cellular {

struct MergeRule {
  /// What regions pay for being as far apart as neighbouring superpixels should be, in squared grey
  /// levels.
  float space_cost = 0;
  /// If not empty, each piece's label in the last frame. Pieces that had the same join more
  /// readily.
  std::span<const int32_t> past_labels{};
  /// Size rises more steeply with mass, which holds the regions closer to the density.
  bool is_strict = false;
  /// The regions of least mass go first, whatever their colours, as in the published clean-up.
  bool smallest_first = false;
};

/// Ward's method, in rounds: each region offers to join its cheapest larger neighbour, and the
/// cheapest offers are taken. If larger regions could offer too, a speck would be a cheap bridge
/// between two of them. Size rises with mass, so regions stay small where the weights are high.
class Merger {
 public:
  /// Reads back what `found` wrote, and returns its size. Of a graph that had no room, that is all.
  GraphSize read(Executor& executor, const FindPieces& found);

  /// Leaves `count` regions, at most the number of pieces.
  void merge(int count, const MergeRule& rule);

  /// Gives label i the name `names[i]`.
  void rename(std::span<const int32_t> names);

  float area_of(int piece) const { return tallies_[piece].moments().area; }

  /// The results of `merge`. Its labels rise roughly in raster order.
  const std::vector<int32_t>& label_of_piece() const { return labels_; }
  const std::vector<Moments>& regions() const { return regions_; }
  const Moments& total() const { return total_; }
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
  void collect_offers(float space_weight, std::span<const int32_t> past_labels);
  void price_offers_by_mass();
  void take_offers(int count);
  void renew_contacts();
  int root_of(int piece);
  void number_regions();

  std::vector<PixelTally> tallies_;
  std::vector<Contact> contacts_;
  Moments total_;
  bool is_strict_ = false;

  // One for each piece. A region's are at its root.
  std::vector<Moments> sums_;
  std::vector<Node> nodes_;
  std::vector<int> parents_;
  std::vector<uint64_t> offers_;  // The cost, above the neighbour.

  std::vector<int> roots_;
  std::vector<int> merged_roots_;
  std::vector<uint64_t> keys_;
  std::vector<int32_t> labels_;
  std::vector<Moments> regions_;
  std::vector<Moments> renamed_;
};

}  // namespace cellular
