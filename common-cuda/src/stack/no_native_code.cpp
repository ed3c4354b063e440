// For a build without asmjit, or for another processor than x86. Programs are then interpreted.
#include "stack/program.h"

namespace cellular {

std::unique_ptr<NativeCode> NativeCode::compile(const StackStage& /*stage*/,
                                                const MinMaxProgram& /*program*/,
                                                int /*value_bytes*/, Simd /*simd*/) {
  return nullptr;
}

}  // namespace cellular
