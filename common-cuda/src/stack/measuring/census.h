// Counts the pixels of each sort in patches that are spread over an image.
#pragma once

#include <span>
#include <vector>

#include "runtime/workspace.h"
#include "stack/measuring/kernels.h"

namespace cellular {

/// Keeps its scratch memory between calls. It must not outlive the executor.
class CensusTaker {
 public:
  /// More patches would find rarer impulses, and each takes about 3 microseconds.
  static constexpr int kMostPatches = 160;

  explicit CensusTaker(Executor& executor) : executor_(executor), memory_(executor) {}

  /// Of one plane, or of the colours of a mosaic. The result is valid until the next call.
  template <class T>
  std::span<const PatchCensus> take(std::span<const Plane<const T>> planes,
                                    const SampleRange& range);

 private:
  Executor& executor_;
  Workspace memory_;
  std::vector<PatchCensus> censuses_;
};

}  // namespace cellular
