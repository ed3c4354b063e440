#include "flow/stages.h"

#include "imaging/pyramid.h"

namespace cellular {
namespace {

// The coarsest level's shorter side is at least this: a little more than a patch.
constexpr int kSmallestSide = 12;
static_assert(kMaxImageSide >> FramePyramid::kMaxLevels < kSmallestSide);
// The search cannot find a motion of several pixels without smaller levels. So a thin frame goes on
// while its longer side has this many pixels, and a tiny one for this many levels, or to this side.
constexpr int kSmallestLongSide = 48;
constexpr int kLeastLevels = 2;
constexpr int kTiniestSide = 4;

int halvings(int side, int least) {
  int count = 0;
  while (side >> (count + 1) >= least) ++count;
  return count;
}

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
    executor.launch(Soften{{sharp, levels_[0], kMargin}}, {frame.width, frame.height, layers});

  coarsest_whole_ = halvings(min(frame.width, frame.height), kSmallestSide);
  const int longer = max(frame.width, frame.height);
  coarsest_ = max(max(coarsest_whole_, min(halvings(longer, kTiniestSide), kLeastLevels)),
                  halvings(longer, kSmallestLongSide));
  // Interpolation needs half size, however small that is.
  for (int level = 0; level < max(coarsest_, 1); ++level) {
    const Plane<uint8_t> half = levels_[level + 1] = plane_at(level + 1);
    executor.launch(HalveSmooth{{levels_[level], half, kMargin}}, grid_of(half, layers));
  }
  settings_ = {{frame.width, frame.height}, kind, blur};
}

}  // namespace cellular
