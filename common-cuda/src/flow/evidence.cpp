#include "flow/evidence.h"

#include "flow/frame_pyramid.h"

namespace cellular {

FoundFlow weigh_evidence(Workspace& workspace, const FramePyramid& from, const FramePyramid& to,
                         FoundFlow found, FlowModel model, bool reports_check) {
  // At finer levels, a camera's noise outweighs faint texture.
  constexpr int kQuietLevel = 2;
  // In pixels. A faint thing that moves before a plain background keeps its motion up to this.
  constexpr float kMostDoubtful = 10;
  // Unrelated frames reach 0.25, and the hardest real pairs 0.55. The published model is
  // there to compare searches, poor ones too, so its flow stays unless a frame is blank.
  const float least_correlation = model == FlowModel::robust ? 0.33F : -1;
  const int finest = found.at_half_size ? 1 : 0;
  const int level = max(found.failed_level, min(kQuietLevel, from.coarsest_whole() - 1));
  const auto frames_at = [&](int at) {
    return MatchedFrames{{from.grey(at), to.grey(at)}, found.field, at - finest};
  };
  const Grid grid = grid_of(from.grey(level));
  auto* const are_related = workspace.array<int32_t>(2);
  const auto products = workspace.plane<int32_t>(grid.width, grid.height, 3);
  const auto unmatched = workspace.plane<int32_t>(grid.width, grid.height);

  Executor& executor = workspace.executor();
  executor.launch(
      CorrelateFrames{{frames_at(level), frames_at(finest)}, least_correlation, are_related}, {2});
  executor.launch(
      MultiplyGradients{frames_at(level), products, reports_check ? nullptr : are_related}, grid);
  executor.launch(GradeEvidence{products, are_related, reports_check, unmatched}, grid);
  executor.launch(RestUnmatched{are_related, unmatched, level - finest, found.field,
                                kMostDoubtful / static_cast<float>(1 << finest)},
                  {found.field.height});
  found.unmatched = unmatched;
  found.unmatched_level = level;
  return found;
}

}  // namespace cellular
