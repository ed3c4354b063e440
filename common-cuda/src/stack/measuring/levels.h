// Cameras put 10 or 12 bits in 16 without saying so, or a few hundred levels on a large offset, and
// floats have any scale. This finds which values are black and white.
#pragma once

#include <optional>
#include <vector>

#include "stack/channels.h"
#include "stack/measuring/kernels.h"

namespace cellular {

/// Keeps its scratch memory between calls. It must not outlive the executor.
class LevelFinder {
 public:
  explicit LevelFinder(Executor& executor) : executor_(executor), memory_(executor) {}

  /// The lowest and the highest value in the planes that are not null, apart from those far
  /// outside the picture's, such as a thermal camera's hot pixels. T is uint16_t or float. If the
  /// levels are nearly those of the frame `before`, they stay as they were.
  template <class T>
  Levels find(const ChannelPlanes<const T>& planes, const std::optional<Levels>& before = {});

 private:
  template <class T>
  void probe(const ChannelPlanes<const T>& planes);
  template <class T>
  std::array<Levels, 2> ends_of(const ChannelPlanes<const T>& planes, Levels bounds);

  Executor& executor_;
  Workspace memory_;
  std::vector<LevelProbe> probes_;
  std::vector<double> medians_;
  std::vector<double> differences_;
};

}  // namespace cellular
