#include "stereo/rectifier.h"

#include <algorithm>

#include "camera/view_map.h"
#include "stereo/features.h"
#include "stereo/rectifying.h"

namespace cellular {
namespace {

static_assert(RectifyView::kStepBits == ViewMap::kStepBits &&
              RectifyView::kFractionBits == ViewMap::kFractionBits);

template <class T>
void upload_rows(Executor& executor, Plane<T> to, const std::vector<T>& values) {
  constexpr ptrdiff_t kBytes = sizeof(T);
  executor.copy({to.data, to.pitch * kBytes, values.data(), to.width * kBytes, to.width * sizeof(T),
                 to.height});
}

}  // namespace

bool Rectifier::prepare(const std::optional<StereoRig>& rig, Size size) {
  if (rig == rig_ && size == size_) return false;
  size_ = {};
  places_ = {};
  coverage_ = {};
  if (rig) {
    const StereoRig fitted = rig->fitted_to(size.width, size.height);
    geometry_ = fitted.geometry(size.width, size.height);
    if (!is_rectified_already(fitted)) upload_maps(fitted);
  }
  rig_ = rig;
  size_ = size;
  return true;
}

void Rectifier::upload_maps(const StereoRig& fitted) {
  Executor& executor = workspace_.executor();
  workspace_.rewind();
  places_ = workspace_.plane<int32_t>(fitted.width, ViewMap::rows_for(fitted.height),
                                      2 * StereoFeatures::kViews);
  std::vector<uint8_t> coverage(static_cast<size_t>(fitted.width) * fitted.height);
  for (int view = 0; view < StereoFeatures::kViews; ++view) {
    const ViewMap map(fitted, view);
    for (const int axis : {0, 1})
      upload_rows(executor, places_.layer(2 * view + axis), map.places[axis]);
    for (size_t i = 0; i < coverage.size(); ++i)
      coverage[i] |= map.is_covered[i] * covered_in(view);
  }
  if (std::ranges::count(coverage, covered_in(0) | covered_in(1)) == std::ssize(coverage)) return;
  coverage_ = workspace_.plane<uint8_t>(fitted.width, fitted.height);
  is_covered_ = workspace_.plane<uint8_t>(fitted.width, fitted.height);
  upload_rows(executor, coverage_, coverage);
}

void Rectifier::import(const Frame& frame, int view, Plane<uint8_t> colour,
                       Plane<uint8_t> scratch) const {
  Executor& executor = workspace_.executor();
  if (!places_) return executor.launch(ImportView{frame, colour}, grid_of(colour));
  const GatherableFrame laid_out{scratch.layer(2),
                                 frame.layout == Frame::Layout::gray8 ? nullptr : scratch.data};
  executor.launch(LayOutFrame{frame, laid_out}, grid_of(colour));
  executor.launch(RectifyView{laid_out, places_.layer(2 * view), colour}, grid_of(colour));
}

void Rectifier::draw(Plane<const uint8_t> colour, const Canvas& picture) const {
  if (!picture) return;
  workspace_.executor().launch(DrawRectified{colour, coverage_, picture}, grid_of(colour));
}

Plane<const uint8_t> Rectifier::find_covered(const FoundDisparities& found) const {
  if (!coverage_) return {};
  workspace_.executor().launch(
      FindCoveredPixels{found.disparity, found.to_sixteenths, coverage_, is_covered_},
      grid_of(is_covered_));
  return is_covered_;
}

}  // namespace cellular
