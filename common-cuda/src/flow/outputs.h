#pragma once

#include "cellular/flow.h"
#include "flow/delivery.h"
#include "runtime/staging.h"

namespace cellular {

/// Vectors as pairs of floats, which need no stricter alignment than a float's.
template <class Float, class Vector>
View<Float> as_floats(View<Vector> view) {
  return {reinterpret_cast<Float*>(view.data), view.width, view.height, view.pitch, view.memory};
}

/// The caller's outputs, as kernels see them.
class StagedFlowOutputs {
 public:
  /// Throws InvalidArgument.
  StagedFlowOutputs(Staging& staging, const FlowOutputs& outputs, Size size);

  bool wants_check() const { return static_cast<bool>(consistent_); }

  /// Arrows are drawn on `backdrop`.
  void write(Workspace& workspace, const FoundFlow& found,
             const Plane<const uint8_t>& backdrop) const;

 private:
  Size size_;
  Plane<float> vectors_;
  Plane<uint8_t> consistent_;
  Canvas canvas_;
  float range_;
  FlowStyle style_;
};

}  // namespace cellular
