#include "flow/correlation.h"

#include "flow/stages.h"

namespace cellular {

void zero_unmatched(Workspace& workspace, const FlowJob& job, FoundFlow& found) {
  // At finer levels, a camera's noise outweighs faint texture.
  constexpr int kLowNoiseLevel = 2;
  // In pixels. A faint thing that moves before a plain background keeps its motion up to this.
  constexpr float kLongestWeakMotion = 10;
  // Unrelated frames reach 0.25, and the hardest real pairs 0.55. The published model is
  // there to compare searches, poor ones too, so its flow stays unless a frame is blank.
  const float least_correlation = job.options.effort.model == FlowModel::robust ? 0.33F : -1;
  const int finest = found.at_half_size ? 1 : 0;
  const int level = max(found.failed_level, min(kLowNoiseLevel, job.from.coarsest_whole() - 1));
  const auto frames_at = [&](int at) {
    return MatchedFrames{{job.from.grey(at), job.to.grey(at)}, found.field, at - finest};
  };
  const Grid grid = grid_of(job.from.grey(level));
  auto* const kinship = workspace.array<Kinship>(1);
  const auto products = workspace.plane<int32_t>(grid.width, grid.height, 3);
  const auto unmatched = workspace.plane<int32_t>(grid);

  Executor& executor = workspace.executor();
  executor.launch(
      CorrelateFrames{{frames_at(level), frames_at(finest)}, least_correlation, kinship}, {2});
  executor.launch(
      MultiplyGradients{frames_at(level), products, job.reports_check ? nullptr : kinship}, grid);
  executor.launch(GradeCorrelation{products, kinship, job.reports_check, unmatched}, grid);
  executor.launch(ZeroUnmatchedFlow{kinship, unmatched, level - finest, found.field,
                                    kLongestWeakMotion / static_cast<float>(1 << finest)},
                  {found.field.height});
  found.unmatched = unmatched;
  found.unmatched_level = level;
  found.kinship = kinship;
}

}  // namespace cellular
