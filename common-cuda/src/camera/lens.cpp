#include "camera/lens.h"

#include <algorithm>

#include "runtime/arguments.h"

namespace cellular {
namespace {

// The reach is sought in these steps, up to 87 degrees from the axis.
constexpr double kRadiusStep = 1.0 / 256;
constexpr double kFarthestRadius = 20;

// The C library's differs in its last bit from one processor to another.
double arc_tangent(double tangent) {
  constexpr int kHalvings = 4;
  for (int i = 0; i < kHalvings; ++i) tangent /= 1 + std::sqrt(1 + tangent * tangent);
  double series = 0;
  for (int power = 13; power > 0; power -= 2) series = 1.0 / power - tangent * tangent * series;
  return (1 << kHalvings) * tangent * series;
}

}  // namespace

std::string_view name_of(Lens lens) {
  return name_among({"pinhole", "rational", "fisheye"}, "the lens", lens);
}

int coefficients_of(Lens lens) {
  name_of(lens);
  return lens == Lens::pinhole ? 5 : lens == Lens::rational ? 8 : 4;
}

LensModel::LensModel(const Camera& camera) : camera_(camera) {
  // A rational model often has a pole that a zero all but cancels, so only a lasting turn counts.
  constexpr double kTurn = 0.95;
  double farthest = 0;
  for (int step = 1; step * kRadiusStep <= kFarthestRadius; ++step) {
    const double radius = step * kRadiusStep;
    const double seen_at = radius * stretch_at(radius);
    if (!(seen_at >= kTurn * farthest)) break;
    if (seen_at > farthest) reach_ = radius;
    farthest = std::max(farthest, seen_at);
  }
}

double LensModel::stretch_at(double radius) const {
  const std::array<double, 8>& k = camera_.distortion;
  if (camera_.lens == Lens::fisheye) {
    if (radius == 0) return 1;
    const double angle = arc_tangent(radius);
    const double s = angle * angle;
    return angle / radius * (1 + s * (k[0] + s * (k[1] + s * (k[2] + s * k[3]))));
  }
  const double s = radius * radius;
  return (1 + s * (k[0] + s * (k[1] + s * k[4]))) / (1 + s * (k[5] + s * (k[6] + s * k[7])));
}

Sighting LensModel::sighting_of(const Vector3& direction) const {
  const double aside = std::sqrt(direction[0] * direction[0] + direction[1] * direction[1]);
  const bool is_modelled = aside < reach_ * direction[2];
  const double scale = is_modelled ? 1 / direction[2] : aside > 0 ? reach_ / aside : 0;
  const double x = direction[0] * scale;
  const double y = direction[1] * scale;
  const double radius = aside * scale;
  const double stretch = stretch_at(radius);
  double u = x * stretch;
  double v = y * stretch;
  if (camera_.lens != Lens::fisheye) {
    const double p1 = camera_.distortion[2];
    const double p2 = camera_.distortion[3];
    u += 2 * p1 * x * y + p2 * (radius * radius + 2 * x * x);
    v += 2 * p2 * x * y + p1 * (radius * radius + 2 * y * y);
  }
  return {camera_.fx * u + camera_.skew * v + camera_.cx, camera_.fy * v + camera_.cy, is_modelled};
}

}  // namespace cellular
