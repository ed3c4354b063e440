#include "cellular/flow.h"
#include "runtime/arguments.h"

namespace cellular {
namespace {

constexpr int kNoLevel = 16;

}  // namespace

FlowEffort FlowEffort::of(Preset preset) {
  switch (preset) {
    case Preset::fast:
      return {.color = false,
              .blur = false,
              .finest_level = 1,
              .search_level = 3,
              .median_level = kNoLevel,
              .node_spacing = 3,
              .rounds = 3,
              .smoothness = 250,
              .warps = 2,
              .finest_warps = 1,
              .relax_sweeps = 5};
    case Preset::balanced:
      return {.color = false,
              .blur = true,
              .finest_level = 0,
              .search_level = 2,
              .median_level = 2,
              .node_spacing = 4,
              .rounds = 4,
              .smoothness = 250,
              .warps = 3,
              .finest_warps = 1,
              .relax_sweeps = 5};
    case Preset::quality:
      return {.color = true,
              .blur = true,
              .finest_level = 0,
              .search_level = 1,
              .median_level = 0,
              .node_spacing = 4,
              .rounds = 4,
              .smoothness = 500,
              .warps = 3,
              .finest_warps = 2,
              .relax_sweeps = 10};
    case Preset::reference: break;
  }
  reject_preset(preset);
}

void validate(const FlowOptions& options) {
  const FlowEffort& effort = options.effort;
  require_range("finest_level", effort.finest_level, 0, 3);
  require_range("search_level", effort.search_level, effort.finest_level, 8);
  require_range("median_level", effort.median_level, 0, kNoLevel);
  require_range("node_spacing", effort.node_spacing, 2, 8);
  require_range("rounds", effort.rounds, 1, 64);
  require_range("smoothness", effort.smoothness, 0, 4096);
  require_range("warps", effort.warps, 1, 16);
  require_range("finest_warps", effort.finest_warps, 1, 16);
  require_range("relax_sweeps", effort.relax_sweeps, 1, 64);
}

}  // namespace cellular
