#include "cellular/flow.h"
#include "dls/round.h"
#include "flow/published_energy.h"
#include "runtime/arguments.h"

namespace cellular {
namespace {

constexpr int kNoLevel = 16;
constexpr int kLongestPublishedMotion = 2047;

// The thesis's section 7.6. It does not give the number of rounds.
LocalSearch reference_search() {
  return {.moves = {{.kind = Operator::propagation}, {.kind = Operator::local_move}},
          .frontiers = Frontiers::synchronized,
          .start = Start::random,
          .rounds = 30,
          .coarse_rounds = 10};
}

void validate_published(const PublishedFlowEnergy& energy, const LocalSearch& search) {
  validate(search);
  require_range("window", energy.window, 1, PublishedFlow::kWidestWindow);
  if (energy.window % 2 == 0) reject("window is ", energy.window, "; it must be odd");
  require_range("gradient_percent", energy.gradient_percent, 0, 100);
  require_range("prior_weight (lambda)", energy.lambda, 0, 1000);
  require_range("max_motion", energy.max_motion, 1, kLongestPublishedMotion);
}

}  // namespace

std::string_view name_of(FlowModel model) { return model_name(model); }

std::string_view name_of(FlowStyle style) {
  switch (style) {
    case FlowStyle::color: return "color";
    case FlowStyle::arrows: return "arrows";
  }
  reject("style is ", static_cast<int>(style), "; it must be color or arrows");
}

std::string_view name_of(FlowDirection direction) {
  switch (direction) {
    case FlowDirection::forward: return "forward";
    case FlowDirection::backward: return "backward";
  }
  reject("direction is ", static_cast<int>(direction), "; it must be forward or backward");
}

FlowEffort FlowEffort::of(Preset preset) {
  switch (preset) {
    case Preset::fast:
      return {.blur = false,
              .finest_level = 1,
              .search_level = 3,
              .median_level = kNoLevel,
              .rounds = 2,
              .smoothness = 300,
              .relax_sweeps = 5};
    case Preset::balanced: return {};
    case Preset::quality:
      return {.color = true,
              .search_level = 1,
              .median_level = 0,
              .rounds = 4,
              .smoothness = 1100,
              .warps = 4,
              .finest_warps = 3,
              .relax_sweeps = 10};
    case Preset::reference: return {.model = FlowModel::published, .search = reference_search()};
  }
  reject_preset(preset);
}

void validate(const FlowOptions& options) {
  const FlowEffort& effort = options.effort;
  name_of(effort.model);
  require_range("finest_level", effort.finest_level, 0, 3);
  require_range("search_level", effort.search_level, effort.finest_level, 8);
  require_range("median_level", effort.median_level, 0, kNoLevel);
  require_range("node_spacing", effort.node_spacing, 2, 8);
  require_range("rounds", effort.rounds, 1, 64);
  require_range("smoothness", effort.smoothness, 0, 4096);
  require_range("warps", effort.warps, 0, 16);
  require_range("finest_warps", effort.finest_warps, 0, 16);
  require_range("relax_sweeps", effort.relax_sweeps, 1, 64);
  validate_published(options.energy, effort.search);
  if (effort.model == FlowModel::robust) return;

  if (options.temporal)
    reject("temporal needs the robust model; the reference preset has the published one");
  if (has_dense_move(effort.search)) {
    require_range("with a message or line move, max_motion", options.energy.max_motion, 1,
                  (kMaxLabels - 1) / (2 * PublishedFlow::kLabelsPerPixel));
  }
}

}  // namespace cellular
