#include "flow/outputs.h"

#include <limits>

#include "flow/pictures.h"
#include "imaging/formats.h"

namespace cellular {
namespace {

constexpr int kLeastArrowSide = 16;
constexpr int kArrowsAcrossAndDown = 72;

}  // namespace

StagedFlowOutputs::StagedFlowOutputs(Staging& staging, const FlowOutputs& outputs, Size size)
    : size_(size),
      vectors_(staging.output("the flow", as_floats<float>(outputs.flow), size, 2)),
      consistent_(staging.output("the consistency mask", outputs.consistent, size)),
      canvas_(stage_picture(staging, outputs.picture, size)),
      range_(outputs.picture_range != 0 ? outputs.picture_range
                                        : static_cast<float>(size.width + size.height) / 100),
      style_(outputs.style) {
  if (range_ != FlowOutputs::kFitRange)
    require_range("picture_range", range_, 0, std::numeric_limits<float>::max());
  name_of(style_);
}

void StagedFlowOutputs::write(Workspace& workspace, const FoundFlow& found,
                              const Plane<const uint8_t>& backdrop) const {
  Executor& executor = workspace.executor();
  const Grid pixels{size_.width, size_.height};
  if (vectors_ || consistent_) executor.launch(DeliverFlow{found, vectors_, consistent_}, pixels);
  if (!canvas_) return;

  FlowPicture picture{found, canvas_, range_, nullptr};
  if (range_ == FlowOutputs::kFitRange) {
    auto* const longest = workspace.array<int32_t>(1);
    executor.fill(longest, 0, sizeof *longest);
    executor.launch(FindLongestMotion{found, longest},
                    runs_of(found.field, FindLongestMotion::kRun));
    picture.longest = longest;
  }
  if (style_ == FlowStyle::color) return executor.launch(DrawColours{picture}, pixels);
  // Odd, so that an arrow's middle is a pixel's.
  const int side = max((size_.width + size_.height) / kArrowsAcrossAndDown, kLeastArrowSide) | 1;
  executor.launch(DrawArrows{picture, backdrop, side}, pixels);
}

}  // namespace cellular
