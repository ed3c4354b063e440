// A small table as straight-line code.
//
// A monotone function is f = f0 or (sample and f1), where f0 and f1 are f with that sample fixed.
// On grey values `or` is max and `and` is min, so each node of the function's binary decision
// diagram is one step, and no thresholding is left to do.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "stack/definition.h"
#include "stack/kernels.h"

namespace cellular {

struct MinMaxProgram {
  /// A slot is used again once its value is dead. The last step gives the result.
  std::vector<ProgramStep> steps;

  /// None if searching the table would be faster.
  static std::optional<MinMaxProgram> of(const PatternSet& table);
};

// A min/max program and its gate, compiled to AVX2 or AVX-512 code that filters a run of pixels.

class NativeCode {
 public:
  /// A run is a multiple of this many bytes.
  static constexpr int kRunBytes = 64;

  struct Run {
    /// Where the run starts, in each of `rows_of` the window. The rows can be read as far to either
    /// side as the window reaches.
    Array<const void*, kMaxStackSamples + 1> rows;
    void* output;
    const void* upcoming;  ///< As many bytes from here on are fetched into the cache meanwhile.
    size_t bytes;
    GateLimits gate;
  };

  /// The rows that hold a sample or the pixel, each as a sample with dx 0, in the window's order.
  static std::vector<StackSample> rows_of(const StackWindow& window);

  /// Null if there is no compiler for `simd`, or the system forbids generated code.
  static std::unique_ptr<NativeCode> compile(const StackStage& stage, const MinMaxProgram& program,
                                             int value_bytes, Simd simd);

  virtual ~NativeCode() = default;
  virtual void filter(const Run& run) const = 0;
};

}  // namespace cellular
