#include "denoise/impulses.h"

#include <utility>

namespace cellular {
namespace {

// A filter that was given for impulses is applied even if none are seen, as if there were these.
constexpr double kAssumedShare = 0.01;
// Clusters grow with the share, and each step reaches a pixel farther into them.
constexpr int kLeastSteps = 5;
constexpr double kStepsForAll = 10;

}  // namespace

ImpulseRemover::ImpulseRemover(const std::shared_ptr<Executor>& executor)
    : automatic_(StackFilter::built_in(), sharing(executor)),
      trained_(StackFilter::built_in(), sharing(executor)) {}

ChannelCopy ImpulseRemover::removed(Workspace& workspace, const ChannelCopy& noisy,
                                    const SampleFormat& format, int channel) {
  Executor& executor = workspace.executor();
  const Grid grid = grid_of(noisy);
  const ChannelCopy chosen = room_like(workspace, noisy);
  const auto apply = [&](StackDenoiser& stack) {
    noisy.bytes ? stack.push(view_of(executor, noisy.bytes), view_of(executor, chosen.bytes),
                             format, channel)
                : stack.push(view_of(executor, noisy.floats), view_of(executor, chosen.floats),
                             format, channel);
  };
  apply(automatic_);
  const StackFindings& found = findings();
  const StackFilter& filter = trained_.filter();
  double share = found.impulses == ImpulseKind::none ? 0 : found.share;
  if (!filter.is_automatic() && !filter.has_camera()) share = max(share, kAssumedShare);
  if (share == 0) return noisy;
  // A camera's filter may have learnt to smooth grain, which would cost detail for a few hot
  // pixels, and would mark every pixel as salt or pepper.
  const bool is_random =
      found.impulses == ImpulseKind::none || found.impulses == ImpulseKind::random;
  if (!filter.is_automatic() && share >= kAssumedShare &&
      (is_random || filter.gate(0).kind == StackGate::Kind::extremes))
    apply(trained_);

  MendImpulses mend{noisy,
                    chosen,
                    {},
                    workspace.plane<float>(grid),
                    static_cast<float>(found.levels.white - found.levels.black) / 255,
                    is_random ? static_cast<float>(share) : 0};
  Plane<float> spare = workspace.plane<float>(grid);
  executor.launch(MixChannels{{chosen}, {1}, mend.to}, grid);
  for (int step = 0; step < kLeastSteps + share * kStepsForAll; ++step) {
    std::swap(mend.to, spare);
    mend.from = spare;
    executor.launch(mend, grid);
  }
  return {{}, mend.to};
}

}  // namespace cellular
