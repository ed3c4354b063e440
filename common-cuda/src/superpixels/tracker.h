// Gives a frame's regions the last frame's labels, on the host.
#pragma once

#include "superpixels/merger.h"

namespace cellular {

class LabelTracker {
 public:
  /// Each piece's label in the last frame. It is the count of labels for what that did not show.
  std::span<const int32_t> find_past_labels(Workspace& workspace, const FindPieces& graph,
                                            int count, Plane<const int16_t> past);

  /// A name for each merged region. The largest overlaps of a region with a label of its colour are
  /// served first. The regions that are left take the likest of the labels that are. New shapes mix
  /// other colours, so any overlap serves them.
  std::span<const int32_t> assign_labels(const Merger& merger, bool has_new_shapes);

  /// Makes every label a new one, for the region of its number.
  void restart(const Merger& merger);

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

  void pair_by_overlap(const Merger& merger, bool any_colour);
  void pair_by_likeness(float spacing_squared);
  /// Serves the pairings in the order of their merit.
  void serve();

  std::vector<int32_t> past_labels_;
  std::vector<Pairing> pairings_;
  std::vector<Look> regions_;
  std::vector<int32_t> names_;
  std::vector<int32_t> free_labels_;
  // By label.
  std::vector<Look> looks_;
  std::vector<int> ages_;
  std::vector<uint8_t> is_taken_;
};

}  // namespace cellular
