#include "flow/frame_pyramid.h"

#include "imaging/pyramid.h"

namespace cellular {
namespace {

// The coarsest level's shorter side is at least this: a little more than a patch.
constexpr int kSmallestSide = 12;
static_assert(kMaxImageSide >> FramePyramid::kMaxLevels < kSmallestSide);

}  // namespace

void FramePyramid::build(const Frame& frame, const FlowEffort& effort) {
  constexpr int kMargin = FlowFeatures::kChannelMargin;
  forget();
  Executor& executor = workspace_.executor();
  const bool is_robust = effort.model == FlowModel::robust;
  const Channels kind = !is_robust     ? Channels::rgb
                        : effort.color ? Channels::luma_and_colour
                                       : Channels::luma;
  const bool blur = is_robust && effort.blur;
  const int layers = kind == Channels::luma ? 1 : 3;
  const auto plane_at = [&](int level) {
    return workspace_.plane<uint8_t>(side_at(frame.width, level), side_at(frame.height, level),
                                     layers);
  };

  workspace_.rewind();
  levels_[0] = plane_at(0);
  const Plane<uint8_t> sharp = blur ? plane_at(0) : levels_[0];
  executor.launch(ImportFrame{frame, sharp, kind}, {frame.width, frame.height});
  if (blur)
    executor.launch(Soften{sharp, levels_[0], kMargin}, {frame.width, frame.height, layers});

  for (coarsest_ = 0; min(frame.width, frame.height) >> (coarsest_ + 1) >= kSmallestSide;
       ++coarsest_) {
    const Plane<uint8_t> half = levels_[coarsest_ + 1] = plane_at(coarsest_ + 1);
    executor.launch(HalveSmooth{levels_[coarsest_], half, kMargin},
                    {half.width, half.height, layers});
  }
  recipe_ = {{frame.width, frame.height}, kind, blur};
}

}  // namespace cellular
