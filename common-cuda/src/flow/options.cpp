#include "cellular/interpolation.h"
#include "dls/round.h"
#include "flow/published.h"
#include "runtime/descriptor.h"

namespace cellular {
namespace {

constexpr int kNoLevel = 16;
constexpr int kLongestPublishedMotion = 2047;

// The thesis's section 7.6. It does not give the number of rounds.
LocalSearch thesis_flow_search() {
  return {.moves = {{.kind = Operator::propagation}, {.kind = Operator::local_move}},
          .frontiers = Frontiers::synchronized,
          .start = Start::random,
          .rounds = 30,
          .coarse_rounds = 10};
}

}  // namespace

std::string_view name_of(FlowModel model) { return model_name(model); }

std::string_view name_of(FlowStyle style) {
  return name_among({"color", "arrows"}, "style", style);
}

std::string_view name_of(FlowDirection direction) {
  return name_among({"forward", "backward"}, "direction", direction);
}

FlowEffort FlowEffort::of(Preset preset) {
  switch (preset) {
    case Preset::fast:
      return {.blur = false,
              .finest_level = 1,
              .search_level = 3,
              .keypoint_level = 3,
              .median_level = 3,
              .rounds = 2,
              .smoothness = 300,
              .warps = 2,
              .relax_sweeps = 5};
    case Preset::balanced: return {};
    case Preset::quality:
      return {.color = true,
              .search_level = 1,
              .median_level = 0,
              .node_spacing = 3,
              .rounds = 4,
              .smoothness = 700,
              .finest_warps = 6,
              .relax_sweeps = 9};
    case Preset::reference: return {.model = FlowModel::published, .search = thesis_flow_search()};
  }
  reject_preset(preset);
}

const Descriptors<FlowOptions>& flow_descriptors() {
  using Option = Descriptor<FlowOptions>;
  using If = Condition<FlowOptions>;
  static const If robust{"the model is robust",
                         [](auto& o) { return o.effort.model == FlowModel::robust; }};
  static const If published{"the model is published, as in the reference preset",
                            std::not_fn(robust.holds)};
  static const If random{"the model is robust, or start or some operator is random",
                         [](auto& o) { return robust.holds(o) || is_random(o.effort.search); }};
  static const auto all =
      Descriptors<FlowOptions>{
          Option::choice("model", AT(o.effort.model), "The method: this project's or the thesis's.",
                         FlowModel::published)
              .effort(),
          Option::of("temporal", AT(o.temporal),
                     "Whether to start from the last flow, where that still fits.")
              .only_if(robust),
          Option::of("seed", AT(o.seed), kSeedHelp).expert().only_if(random),
          Option::of("rounds", AT(robust.holds(o) ? o.effort.rounds : o.effort.search.rounds),
                     "The rounds at the last level of the search; the robust model takes 1 to 64.",
                     0, kMaxRounds)
              .effort()}
          .with(
              Descriptors<FlowOptions>{
                  Option::of("color", AT(o.effort.color), "Whether to use colour, or only luma.")
                      .effort(),
                  Option::of("blur", AT(o.effort.blur),
                             "Whether to smooth the frames a little first.")
                      .effort(),
                  Option::of("finest_level", AT(o.effort.finest_level),
                             "The last level that is solved; 0 is full size, and each level halves "
                             "the last.",
                             0, 3)
                      .effort(),
                  Option::of("search_level", AT(o.effort.search_level),
                             "The last level of the discrete search; at least finest_level.", 0, 8)
                      .effort(),
                  Option::of("keypoint_level", AT(o.effort.keypoint_level),
                             "The last level at which keypoints are matched, to find small, fast "
                             "things; 16 is none.",
                             0, kNoLevel)
                      .effort(),
                  Option::of("median_level", AT(o.effort.median_level),
                             "The last level that gets the weighted median; 16 is none.", 0,
                             kNoLevel)
                      .effort(),
                  Option::of("node_spacing", AT(o.effort.node_spacing),
                             "The pixels between the nodes of the search.", 2, 8)
                      .effort(),
                  Option::of("smoothness", AT(o.effort.smoothness),
                             "The cost of neighbouring nodes whose flow differs by a pixel.", 0,
                             4096)
                      .effort(),
                  Option::of("warps", AT(o.effort.warps),
                             "The linearisations at each level but the finest.", 0, 16)
                      .effort(),
                  Option::of("finest_warps", AT(o.effort.finest_warps),
                             "The linearisations at the finest level.", 0, 16)
                      .effort(),
                  Option::of("relax_sweeps", AT(o.effort.relax_sweeps),
                             "The red-black sweeps for each linearisation.", 1, 64)
                      .effort()},
              AT(o), robust)
          .with(search_descriptors(), AT(o.effort.search), published)
          .with(
              Descriptors<FlowOptions>{
                  Option::of("window", AT(o.energy.window), "The side of the matching window; odd.",
                             1, PublishedFlow::kWidestWindow)
                      .expert(),
                  Option::of("gradient_percent", AT(o.energy.gradient_percent),
                             "The gradients' share of a match's cost.", 0, 100)
                      .expert(),
                  Option::of("prior_weight", AT(o.energy.lambda),
                             "The weight of the prior: the thesis's lambda.", 0, 1000)
                      .expert(),
                  Option::of("max_motion", AT(o.energy.max_motion),
                             "The longest motion along each axis, in pixels.", 1,
                             kLongestPublishedMotion)
                      .expert(),
                  Option::of("record_energies", AT(o.record_energies), kRecordHelp).expert()},
              AT(o), published);
  return all;
}

void validate(const InterpolationOptions& options) {
  if (options.effort.model != FlowModel::robust)
    reject("interpolation needs the robust model; the reference preset has the published one");
  validate(FlowOptions{.effort = options.effort});
}

void validate(const FlowOptions& options) {
  const FlowEffort& effort = options.effort;
  require_range("rounds", effort.rounds, 1, 64);
  flow_descriptors().check(options);
  validate(effort.search);
  require_range("search_level", effort.search_level, effort.finest_level, 8);
  if (options.energy.window % 2 == 0)
    reject("window is ", options.energy.window, "; it must be odd");
  if (effort.model == FlowModel::robust) return;

  if (options.temporal)
    reject("temporal needs the robust model; the reference preset has the published one");
  if (has_dense_move(effort.search)) {
    require_range("with a message or line move, max_motion", options.energy.max_motion, 1,
                  (kMaxLabels - 1) / (2 * PublishedFlow::kLabelsPerPixel));
  }
}

}  // namespace cellular
