// What follows from a segmentation: its measures, its graph and its pictures.
#pragma once

#include <cstdint>
#include <vector>

#include "superpixels/results.h"
#include "superpixels/spasm.h"

namespace cellular {

class Describer {
 public:
  explicit Describer(Executor& executor) : executor_(executor), workspace_(executor) {}

  std::vector<Superpixel> superpixels(const Segmentation& found, const Frame& frame);
  std::vector<float> means(const Segmentation& found, Plane<const float> map, int channels,
                           std::optional<float> invalid);
  std::vector<Adjacency> adjacency(const Segmentation& found);
  /// The frame is not deep.
  void draw(const Segmentation& found, const Frame& frame, SuperpixelStyle style,
            const Canvas& canvas);

 private:
  const LabelSums* sum_labels(const Segmentation& found, const Frame& frame);
  std::vector<Superpixel> measure_deep(const Segmentation& found, const Frame& frame);
  EdgeSet find_edges(const Segmentation& found);

  Executor& executor_;
  Workspace workspace_;
};

/// The new name of each label, from 0 up. The smallest region joins its neighbour with the nearest
/// colour, until none has fewer than `least_area` pixels or one is left.
std::vector<std::int32_t> absorb(std::vector<Superpixel> regions,
                                 const std::vector<Adjacency>& pairs, int least_area);

}  // namespace cellular
