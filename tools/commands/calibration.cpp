#include "commands/calibration.h"

#include "commands/options.h"

namespace cellmat {

std::optional<cv::Vec3f> Calibration::point_at(cv::Point2d pixel, double disparity,
                                               cv::Size image) const {
  const double parallax = disparity + offset;
  if (parallax <= 0) return std::nullopt;
  return cv::Vec3d(pixel.x - cx.value_or((image.width - 1) / 2.0),
                   pixel.y - cy.value_or((image.height - 1) / 2.0), focal) *
         (baseline / parallax);
}

void add_calibration(CLI::App& command, Calibration& calibration) {
  command.add_option("--focal,--focal-length", calibration.focal, "In pixels")->check(positive());
  command.add_option("--baseline", calibration.baseline, "In the unit that the points are to have")
      ->check(positive());
  command.add_option("--cx", calibration.cx,
                     "The left view's principal point; by default, its middle");
  command.add_option("--cy", calibration.cy, "Likewise");
  command.add_option("--doffs", calibration.offset, "The right view's cx less the left's")
      ->capture_default_str();
}

}  // namespace cellmat
