// Directions and rotations. Only + - * / and square roots are used, in a fixed order, so that every
// processor rectifies to the same bits.
#pragma once

#include <cmath>

#include "cellular/camera.h"

namespace cellular {

using Vector3 = std::array<double, 3>;

inline double dot(const Vector3& a, const Vector3& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

inline Vector3 cross(const Vector3& a, const Vector3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

inline double length_of(const Vector3& v) { return std::sqrt(dot(v, v)); }

inline Vector3 normalised(const Vector3& v) {
  const double length = length_of(v);
  return {v[0] / length, v[1] / length, v[2] / length};
}

inline Vector3 row_of(const Rotation& r, int row) {
  return {r[3 * row], r[3 * row + 1], r[3 * row + 2]};
}

inline Vector3 rotated(const Rotation& r, const Vector3& v) {
  return {dot(row_of(r, 0), v), dot(row_of(r, 1), v), dot(row_of(r, 2), v)};
}

inline Rotation inverse(const Rotation& r) {
  return {r[0], r[3], r[6], r[1], r[4], r[7], r[2], r[5], r[8]};
}

}  // namespace cellular
