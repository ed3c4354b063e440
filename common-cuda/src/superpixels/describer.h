// What follows from a segmentation: its measures, its graph and its pictures.
#pragma once

#include "superpixels/graph.h"
#include "superpixels/spasm.h"

namespace cellular {

class Describer {
 public:
  explicit Describer(Executor& executor) : executor_(executor), workspace_(executor) {}

  std::vector<Superpixel> superpixels(const Segmentation& found, const Frame& frame);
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

}  // namespace cellular
