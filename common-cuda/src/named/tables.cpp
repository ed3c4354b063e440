// The name and the help of every option.
#include "named/table.h"

/// Where an option lies, as an expression in `v`, the values.
#define AT(member) [=](OptionValues& v) { return &(member); }

namespace cellular {
namespace {

OptionTable joined(std::initializer_list<OptionTable> parts) {
  OptionTable table;
  for (const OptionTable& part : parts) table.insert(table.end(), part.begin(), part.end());
  return table;
}

NamedOption preset(void (*follow)(OptionValues&)) {
  return leading(choice_option("preset",
                               "Trades time for accuracy, by setting the options of effort. "
                               "reference is the published method.",
                               Preset::reference, AT(v.preset)),
                 follow);
}

OptionTable execution() {
  return {choice_option("backend", "Where the work runs. All give the same bits.", Backend::cuda,
                        AT(v.execution.backend)),
          plain_option("threads", "CPU threads at most; 0 is one for each core.",
                       AT(v.execution.threads)),
          plain_option("cuda_device_id", "Which GPU.", AT(v.execution.cuda_device))};
}

std::string names_of(const std::vector<Move>& moves) {
  std::string names;
  for (const Move& move : moves) names += text(names.empty() ? "" : ",", name_of(move));
  return names;
}

std::vector<Move> moves_named(const std::string& names) {
  std::vector<Move> moves;
  std::istringstream list(names);
  for (std::string name; std::getline(list >> std::ws, name, ',');) {
    moves.push_back(Move::named(name));
  }
  return moves;
}

// All but `rounds`.
OptionTable search(LocalSearch* (*of)(OptionValues&)) {
  return {{{"operators",
            "Effort: the search's moves, with commas between, such as "
            "propagation,window-move:radius=2."},
           [=](OptionValues& v) { return names_of(of(v)->moves); },
           [=](OptionValues& v, const OptionValue& names) {
             of(v)->moves = moves_named(std::get<std::string>(names));
           }},
          choice_option("frontiers", "Effort: how cells that move at once are kept apart.",
                        Frontiers::synchronized, AT(of(v)->frontiers)),
          plain_option("cell_side", "Effort: in pixels, for the published operators.",
                       AT(of(v)->cell_side)),
          choice_option("start", "Effort: the first labels.", Start::winner_takes_all,
                        AT(of(v)->start)),
          plain_option("coarse_rounds", "Effort: rounds at each smaller level of the pyramid.",
                       AT(of(v)->coarse_rounds)),
          plain_option("patience", "Effort: a level ends after this many idle rounds; 0 is never.",
                       AT(of(v)->patience))};
}

template <class Options>
OptionTable randomness_and_video(Options OptionValues::*part) {
  return {plain_option("temporal", "Whether to start from the last frame's result.",
                       AT((v.*part).temporal)),
          plain_option("seed", "Of the random draws.", AT((v.*part).seed))};
}

constexpr const char* kModelHelp = "Effort: this project's model, or the thesis's.";
constexpr const char* kRecordHelp = "Whether to keep the energy after each round.";
constexpr const char* kGradientHelp = "Published model: the gradients' share of the gradient cost.";

OptionTable stereo() {
  const auto follow = [](OptionValues& v) {
    v.stereo.effort = StereoEffort::of(v.preset, v.stereo_model);
  };
  NamedOption model = leading(
      choice_option("model",
                    "What is minimised. It sets the options of effort as the preset does, and the "
                    "reference preset implies published.",
                    StereoModel::published, AT(v.stereo_model)),
      follow);
  model.get_as_set = model.get;
  model.get = [](OptionValues& v) { return std::string(name_of(v.stereo.effort.model)); };
  return joined(
      {{preset(follow), model,
        plain_option("min_disparity", "The smallest disparity; it may be negative.",
                     AT(v.stereo.min_disparity)),
        plain_option("num_disparities", "How many there may be; 0 finds that from the pair.",
                     AT(v.stereo.num_disparities)),
        plain_option("window", "The side of the census window; odd.", AT(v.stereo.window)),
        plain_option("cross_check_tolerance", "In pixels; a negative value skips the check.",
                     AT(v.stereo.cross_check_tolerance)),
        plain_option("fill_occlusions",
                     "Whether pixels that fail the cross-check get their background's disparity.",
                     AT(v.stereo.fill_occlusions))},
       randomness_and_video(&OptionValues::stereo),
       search([](OptionValues& v) { return &v.stereo.effort.search; }),
       {plain_option("rounds", "Effort: rounds at full size.", AT(v.stereo.effort.search.rounds)),
        plain_option("votes", "Effort: looks all around for an occluded pixel's background.",
                     AT(v.stereo.effort.votes)),
        plain_option("medians", "Effort: passes of the colour-weighted median.",
                     AT(v.stereo.effort.medians)),
        plain_option("smoothings", "Effort: passes that smooth surfaces.",
                     AT(v.stereo.effort.smoothings)),
        choice_option("data_cost", "Published model: of a pixel's match.", DataCost::gradient,
                      AT(v.stereo.energy.data)),
        plain_option("gradient_percent", kGradientHelp, AT(v.stereo.energy.gradient_percent)),
        choice_option("prior", "Published model: of the difference between neighbours.",
                      Prior::truncated, AT(v.stereo.energy.prior)),
        plain_option("prior_weight", "Published model: lambda.", AT(v.stereo.energy.weight)),
        plain_option("prior_cap", "Published model: where the truncated prior ends.",
                     AT(v.stereo.energy.cap)),
        plain_option("record_energies", kRecordHelp, AT(v.stereo.record_energies))},
       execution()});
}

int* flow_rounds(OptionValues& v) {
  FlowEffort& effort = v.flow.effort;
  return effort.model == FlowModel::robust ? &effort.rounds : &effort.search.rounds;
}

OptionTable flow() {
  return joined(
      {{preset([](OptionValues& v) { v.flow.effort = FlowEffort::of(v.preset); }),
        choice_option("model", kModelHelp, FlowModel::published, AT(v.flow.effort.model))},
       randomness_and_video(&OptionValues::flow),
       {plain_option("color", "Effort: whether to use colour, or only luma.",
                     AT(v.flow.effort.color)),
        plain_option("blur", "Effort: whether to smooth the frames first.", AT(v.flow.effort.blur)),
        plain_option("finest_level", "Effort: the last level that is solved; 0 is full size.",
                     AT(v.flow.effort.finest_level)),
        plain_option("search_level", "Effort: the last level of the discrete search.",
                     AT(v.flow.effort.search_level)),
        plain_option("median_level", "Effort: the last level that gets the weighted median.",
                     AT(v.flow.effort.median_level)),
        plain_option("node_spacing", "Effort: pixels between the nodes of the search.",
                     AT(v.flow.effort.node_spacing)),
        plain_option("rounds", "Effort: rounds at the last level of the search.", flow_rounds),
        plain_option("smoothness", "Effort: the cost of nodes that are a pixel apart.",
                     AT(v.flow.effort.smoothness)),
        plain_option("warps", "Effort: linearisations at each level but the finest.",
                     AT(v.flow.effort.warps)),
        plain_option("finest_warps", "Effort: linearisations at the finest level.",
                     AT(v.flow.effort.finest_warps)),
        plain_option("relax_sweeps", "Effort: red-black sweeps for each linearisation.",
                     AT(v.flow.effort.relax_sweeps))},
       search([](OptionValues& v) { return &v.flow.effort.search; }),
       {plain_option("window", "Published model: the side of the matching window; odd.",
                     AT(v.flow.energy.window)),
        plain_option("gradient_percent", kGradientHelp, AT(v.flow.energy.gradient_percent)),
        plain_option("prior_weight", "Published model: lambda.", AT(v.flow.energy.lambda)),
        plain_option("max_motion", "Published model: in pixels, along each axis.",
                     AT(v.flow.energy.max_motion)),
        plain_option("record_energies", kRecordHelp, AT(v.flow.record_energies))},
       execution()});
}

OptionTable schedule(const char* prefix, SomSchedule SuperpixelEffort::*som) {
  const auto of = [=](OptionValues& v) { return &(v.superpixels.effort.*som); };
  OptionTable table{
      plain_option("first_rate", "how far a winner moves at first.", AT(of(v)->first_rate)),
      plain_option("last_rate", "how far a winner moves at last.", AT(of(v)->last_rate)),
      plain_option("first_radius", "how far its pull reaches at first.", AT(of(v)->first_radius)),
      plain_option("last_radius", "how far its pull reaches at last.", AT(of(v)->last_radius)),
      plain_option("rounds", "its rounds.", AT(of(v)->rounds))};
  for (NamedOption& option : table) {
    option.info = {text(prefix, '_', option.info.name),
                   text("Effort, of the ", prefix, " SOM: ", option.info.help)};
  }
  return table;
}

OptionTable superpixels() {
  return joined(
      {{preset([](OptionValues& v) { v.superpixels.effort = SuperpixelEffort::of(v.preset); }),
        choice_option("model", kModelHelp, SuperpixelModel::published,
                      AT(v.superpixels.effort.model)),
        plain_option("num_superpixels", "How many to make.", AT(v.superpixels.num_superpixels)),
        plain_option("compactness", "From 0.1, for tight boundaries, to 10, for regular cells.",
                     AT(v.superpixels.compactness)),
        plain_option("adaptivity", "From 0 to 1: how strongly they crowd where there is detail.",
                     AT(v.superpixels.adaptivity)),
        choice_option("topology", "The shape of the cells, and of plain areas' superpixels.",
                      Topology::hexagonal, AT(v.superpixels.matrix.topology)),
        plain_option("search_range", "The rings of cells that a search may add; 0 is no limit.",
                     AT(v.superpixels.matrix.search_range))},
       randomness_and_video(&OptionValues::superpixels),
       schedule("online", &SuperpixelEffort::online),
       schedule("batch", &SuperpixelEffort::batch),
       {plain_option("seed_spacing", "Effort: in pixels of the level that is clustered.",
                     AT(v.superpixels.effort.seed_spacing)),
        plain_option("sweeps", "Effort: over the boundaries at full size.",
                     AT(v.superpixels.effort.sweeps)),
        plain_option("coarse_sweeps", "Effort: over the boundaries at each smaller level.",
                     AT(v.superpixels.effort.coarse_sweeps))},
       execution()});
}

OptionTable denoising() {
  static constexpr unsigned kEveryChannel = (1U << kMaxStackChannels) - 1;
  return joined(
      {{plain_option("depth",
                     "The bits that 16-bit values or floats use; 0 finds the levels in use.",
                     AT(v.samples.depth)),
        plain_option("high_bits", "Whether those are the high bits, as in P010.",
                     AT(v.samples.high_bits)),
        plain_option("limited_range", "Whether black is 16 and white 235, as in video.",
                     AT(v.samples.limited_range)),
        plain_option("chroma", "With limited_range: the values are U or V, whose top is 240.",
                     AT(v.samples.chroma)),
        {{"filtered_channels",
          "Bit c selects channel c. The others pass unchanged, as alpha does by default."},
         [](OptionValues& v) { return std::int64_t{v.samples.filtered & kEveryChannel}; },
         [](OptionValues& v, const OptionValue& bits) {
           require_range("filtered_channels", std::get<std::int64_t>(bits), 0, kEveryChannel);
           v.samples.filtered = std::get<std::int64_t>(bits);
         }}},
       execution()});
}

OptionTable training() {
  static constexpr const char* kAutomatic = "auto";
  return joined(
      {{choice_option("loss", "The error to minimise.", StackLoss::mse, AT(v.training.loss)),
        {{"gate", "Which pixels to leave alone: auto, none, extremes or a number of levels."},
         [](OptionValues& v) { return v.training.gate ? name_of(*v.training.gate) : kAutomatic; },
         [](OptionValues& v, const OptionValue& value) {
           const auto& name = std::get<std::string>(value);
           v.training.gate.reset();
           if (name != kAutomatic) v.training.gate = StackGate::named(name);
         }},
        choice_option("symmetry", "What the noise is taken to be indifferent to.",
                      StackSymmetry::full, AT(v.training.symmetry)),
        plain_option("stages", "How many filters to chain.", AT(v.training.stages)),
        choice_option("solver", "Max-flow, or the published iteration.", StackSolver::iterative,
                      AT(v.training.solver)),
        plain_option("tolerance", "The iterative solver stops within this share of the optimum.",
                     AT(v.training.tolerance)),
        plain_option("iterations", "It also stops after this many; 0 chooses by the window.",
                     AT(v.training.iterations))},
       denoising()});
}

}  // namespace

const OptionTable& table_of(Capability capability) {
  static const std::array tables{stereo(), flow(), superpixels(), denoising(), training()};
  require_range("the capability", static_cast<size_t>(capability), 0, tables.size() - 1);
  return tables[static_cast<size_t>(capability)];
}

}  // namespace cellular
