// Where a camera sees a direction.
#pragma once

#include "camera/space.h"

namespace cellular {

struct Sighting {
  double x;  ///< In pixels.
  double y;
  bool is_modelled;  ///< If not, the place is only one near the edge of what is.
};

class LensModel {
 public:
  explicit LensModel(const Camera& camera);

  Sighting sighting_of(const Vector3& direction) const;

 private:
  /// What the radial terms multiply a distance from the axis by, in the plane z = 1.
  double stretch_at(double radius) const;

  Camera camera_;
  /// The polynomials are fitted to the frame. Beyond this radius they turn back, and would show the
  /// frame a second time.
  double reach_ = 0;
};

}  // namespace cellular
