// Gives a frame's regions the last frame's labels, on the host.
#pragma once

#include <vector>

#include "runtime/executor.h"
#include "superpixels/merging.h"

namespace cellular {

class LabelTracker {
 public:
  /// Renames the merged regions. `past_labels` is from FindPastLabels, which gives the count of
  /// labels to what the last frame did not show.
  ///
  /// The largest overlaps of a region with a label of its colour are served first. The regions that
  /// are left take the likest of the labels that are. New shapes mix other colours, so any overlap
  /// serves them.
  void assign_labels(Executor& executor, const FindPieces& graph, const MergedRegions& merged,
                     const uint32_t* past_labels, bool has_new_shapes);

  /// Makes `count` new labels, each for the region of its number.
  void restart(int count) { ages_.assign(count, 0); }
  /// After `restart`, if another frame is to follow.
  void remember(Executor& executor, const MergedRegions& merged);

  /// For each label, the frames since it began.
  const std::vector<int>& ages() const { return ages_; }

 private:
  struct Look {
    Array<float, kChannels> colour;  ///< Less the frame's mean, so that a flash changes little.
    float x;
    float y;

    static Look of(const Moments& region, const Moments& frame);
    float unlike(const Look& other) const;  ///< In squared grey levels.
  };

  struct Pairing {
    int32_t region;
    int32_t label;
    float merit;
    bool goes_on;  ///< Whether the label would stand for the same thing.
  };

  /// Returns the area of the frame.
  float read_regions(Executor& executor, const MergedRegions& merged);
  void pair_by_overlap(bool any_colour);
  void pair_by_likeness(float spacing_squared);
  /// Serves the pairings in the order of their merit.
  void serve();

  // By piece.
  std::vector<uint32_t> past_labels_;
  std::vector<int32_t> region_of_piece_;
  std::vector<PixelTally> tallies_;

  std::vector<Pairing> pairings_;
  std::vector<Moments> moments_;
  std::vector<Moments> renamed_;
  std::vector<Look> regions_;
  std::vector<int32_t> names_;
  std::vector<int32_t> free_labels_;
  // By label.
  std::vector<Look> looks_;
  std::vector<int> ages_;
  std::vector<uint8_t> is_taken_;
};

}  // namespace cellular
