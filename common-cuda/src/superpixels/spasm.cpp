#include "superpixels/spasm.h"

#include <cmath>
#include <utility>

#include "superpixels/boundaries.h"
#include "superpixels/features.h"

namespace cellular {
namespace {

// The sigmas that a superpixel's radius counts as on the boundaries.
constexpr float kBoundarySpaceWeight = 1.6F;
// In merging, what one spacing between two regions counts as, in squared grey levels.
constexpr float kMergeSpaceCost = 400;
// The cost of a neighbour with another label, in squared sigmas. It is low at the smaller levels,
// so that thin shapes survive until there are pixels to draw them with.
constexpr float kSmoothness = 4;
constexpr float kCoarseSmoothness = 0.25F;
// The cost of another label than the last frame's, in squared sigmas. More keeps noise from moving
// boundaries, and lets faint edges move without them.
constexpr float kChangePenalty = 1;
// Colour draws superpixels too, which alone would turn a density of 4:1 into 3.6:1.
constexpr float kMapContrast = 1.045F;
// The flow is found at half size, unless that would leave a side shorter than this.
constexpr int kLeastFlowSide = 96;
constexpr int kFlowSearchLevel = 2;  // Of that size.
// The region graph has room for this many pieces for each superpixel, or in all. More takes memory.
constexpr int kUsualPieces = 12;
constexpr int kLeastRoom = 1 << 15;

// For the kernels that store a column of kNoLabel after each row.
Grid framed(Grid grid) { return {grid.width + 1, grid.height}; }

}  // namespace

Segmentation Spasm::segment(const SpasmJob& job) {
  workspace_.rewind();
  const bool has_past = std::exchange(has_past_, false) && job.options.temporal;
  if (has_past) now_ = 1 - now_;
  start_result(job);
  build_pyramid(job);
  const Samples samples{pyramid_[job.top], job.map ? weigh_map(job) : weigh_gradient(job)};
  if (job.is_published()) {
    const Plane<const uint16_t> weights = job.map ? samples.weights : Plane<const uint16_t>{};
    merge(job, samples, cluster_as_published(workspace_, job, weights), Carryover::none);
    return {now().labels[0], job.count};
  }

  const Plane<int16_t> winners = cluster_robustly(workspace_, job, samples);
  const Carryover carryover =
      job.options.temporal ? follow_last_frame(job, has_past) : Carryover::none;
  const MergedRegions merged = merge(job, samples, winners, carryover);
  executor_.launch(FitRegions{merged, centres_, job.prior(kBoundarySpaceWeight)}, {job.count});
  refine_boundaries(job, carryover == Carryover::labels_and_shapes);
  has_past_ = job.options.temporal;
  return {now().labels[0], job.count};
}

void Spasm::start_result(const SpasmJob& job) {
  Result& result = now();
  result.memory.rewind();
  result.colour = result.memory.plane<uint8_t>(side_at(job.frame.width, job.top),
                                               side_at(job.frame.height, job.top), kChannels);
  result.options = job.options;
  result.labels.resize(job.top + 1);
  for (int level = 0; level <= job.top; ++level) {
    result.labels[level] = result.memory.plane<int16_t>(side_at(job.frame.width, level),
                                                        side_at(job.frame.height, level));
  }

  centres_ = workspace_.array<Centre>(job.count);
  moves_ = workspace_.plane<int16_t>(job.frame.width, side_at(job.frame.height, 1));
  outside_ = workspace_.filled<int16_t>(2 * kSlack, UINT8_MAX) + kSlack;  // All kNoLabel.
}

void Spasm::build_pyramid(const SpasmJob& job) {
  pyramid_.resize(job.top + 1);
  for (int level = 0; level <= job.top; ++level) {
    const auto [width, height, layers] = grid_of(now().labels[level]);
    pyramid_[level] =
        level == job.top ? now().colour : workspace_.plane<uint8_t>(width, height, kChannels);
    if (level == 0) {
      executor_.launch(ToOpponentColours{job.frame, pyramid_[0]}, {width, height});
    } else {
      executor_.launch(HalveBox{{pyramid_[level - 1], pyramid_[level], 1}},
                       {width, height, kChannels});
    }
  }
}

Plane<const uint16_t> Spasm::weigh_gradient(const SpasmJob& job) {
  const Plane<uint8_t>& colour = pyramid_[job.top];
  const auto weights = workspace_.plane<uint16_t>(colour.width, colour.height);
  const auto share = static_cast<int16_t>(job.options.adaptivity * INT16_MAX);
  executor_.launch(WeighGradient{colour, share, weights}, grid_of(weights));
  return weights;
}

Plane<const uint16_t> Spasm::weigh_map(const SpasmJob& job) {
  const Grid grid = grid_of(pyramid_[job.top]);
  const auto stretched = workspace_.plane<float>(grid);
  const auto weights = workspace_.plane<uint16_t>(grid);
  auto* const total = workspace_.filled<int64_t>(1);
  const auto ratio = [&](int map_side, int side) {
    return std::ldexp(static_cast<float>(map_side) / static_cast<float>(side), job.top);
  };
  executor_.launch(StretchMap{job.map, ratio(job.map.width, job.frame.width),
                              ratio(job.map.height, job.frame.height), stretched, total},
                   runs_of(stretched, StretchMap::kColumns));
  executor_.launch(WeighMap{stretched, total, job.is_published() ? 1 : kMapContrast, weights},
                   grid);
  return weights;
}

Spasm::Carryover Spasm::follow_last_frame(const SpasmJob& job, bool has_past) {
  const int level = min(job.frame.width, job.frame.height) >= 2 * kLeastFlowSide ? 1 : 0;
  const Grid grid{side_at(job.frame.width, level), side_at(job.frame.height, level)};
  const Plane<uint8_t> grey = level <= job.top ? pyramid_[level] : workspace_.plane<uint8_t>(grid);
  if (level > job.top) executor_.launch(HalveBox{{pyramid_[0], grey, 1}}, grid);
  if (!estimator_) {
    FlowEffort effort = FlowEffort::of(Preset::fast);
    effort.search_level = effort.keypoint_level = effort.median_level = kFlowSearchLevel;
    estimator_.emplace(FlowOptions{.effort = effort}, sharing(shared_executor_));
  }
  if (!has_past) estimator_->reset();
  const auto flow =
      workspace_.plane<float>(2 * grid.width, grid.height).corner(grid.width, grid.height);
  const Memory memory = executor_.memory();
  const View<FlowVector> vectors{reinterpret_cast<FlowVector*>(flow.data), grid.width, grid.height,
                                 flow.pitch * ptrdiff_t{sizeof(float)}, memory};
  estimator_->next(
      Image::packed(PixelFormat::gray8, grey.data, grid.width, grid.height, grey.pitch, memory),
      {.flow = vectors}, FlowDirection::backward);

  carried_.resize(job.top + 1);
  for (int i = 0; i <= job.top; ++i) carried_[i] = workspace_.plane<int16_t>(grid_of(pyramid_[i]));
  auto* const totals = workspace_.filled<int64_t>(2 * kChannels);
  const SuperpixelOptions& before = past().options;
  if (!has_past || grid_of(past().labels[0]) != grid_of(carried_[0]) ||
      past().labels.size() != carried_.size() ||
      before.num_superpixels != job.options.num_superpixels || estimator_->is_cut()) {
    return Carryover::none;
  }
  for (int i = 0; i <= job.top; ++i) {
    executor_.launch(CarryLabels{{flow, level}, past().labels[0], past().labels[i], i, carried_[i]},
                     grid_of(carried_[i]));
  }
  for (int i = 0; i < 2; ++i) {
    executor_.launch(SumColours{(i == 0 ? now() : past()).colour, totals + i * kChannels},
                     {now().colour.height, 1, kChannels});
  }
  executor_.launch(MendCarriedLabels{{flow, level},
                                     now().colour,
                                     past().colour,
                                     totals,

                                     past().labels[job.top],
                                     job.top,
                                     job.count,
                                     carried_[job.top]},
                   grid_of(carried_[job.top]));
  // The old shapes would outlast such a change.
  const bool has_new_shapes = before.compactness != job.options.compactness ||
                              before.adaptivity != job.options.adaptivity ||
                              before.matrix.topology != job.options.matrix.topology;
  return has_new_shapes ? Carryover::labels : Carryover::labels_and_shapes;
}

// The published model keeps every piece, so only it waits to see whether they had room.
FindPieces Spasm::find_pieces(const SpasmJob& job, const Samples& samples,
                              const Plane<int16_t>& winners) {
  const int usual = max(kUsualPieces * job.count, kLeastRoom);
  most_pieces_ = max(most_pieces_, usual);
  while (true) {
    graph_memory_.rewind();
    const FindPieces graph =
        FindPieces::make(graph_memory_, samples, winners, job.count,
                         job.is_published() ? most_pieces_ : usual, !job.is_published());
    executor_.launch(graph, {});
    if (!job.is_published()) return graph;
    const GraphSize size = executor_.download(graph.size);
    if (graph.holds(size)) return graph;
    most_pieces_ = 2 * max(size.pieces, size.contacts / GraphSize::kContactsPerPiece);
  }
}

MergedRegions Spasm::merge(const SpasmJob& job, const Samples& samples,
                           const Plane<int16_t>& winners, Carryover carryover) {
  const Grid grid = grid_of(winners);
  const bool keeps_shapes = carryover == Carryover::labels_and_shapes;
  if (keeps_shapes) executor_.launch(CutClusters{carried_[job.top], winners}, grid);
  const FindPieces graph = find_pieces(job, samples, winners);
  MergePieces merging = MergePieces::make(
      graph_memory_, graph, job.count,
      {.space_cost = kMergeSpaceCost * job.options.compactness * job.options.compactness,
       .is_strict = static_cast<bool>(job.map),
       .smallest_first = job.is_published()});
  const MergedRegions& merged = merging.result;
  if (carryover == Carryover::none) {
    executor_.launch(merging, {});
    tracker_.restart(job.count);
    if (job.options.temporal) tracker_.remember(executor_, merged);
  } else {
    auto* const past_labels = graph_memory_.filled<uint32_t>(graph.room.pieces, UINT8_MAX);
    executor_.launch(FindPastLabels{graph.pieces, graph.tallies, carried_[job.top], past_labels},
                     grid);
    if (keeps_shapes) merging.rule.past_labels = past_labels;
    executor_.launch(merging, {});
    tracker_.assign_labels(executor_, graph, merged, past_labels, !keeps_shapes);
  }
  // Its strips are narrower than those of the sweeps, which need kNoLabel to the end of theirs.
  executor_.launch(LabelPieces{graph.pieces, merged.label_of_piece, now().labels[job.top]},
                   {round_up(framed(grid).width, kLanes), grid.height});
  return merged;
}

void Spasm::refine_boundaries(const SpasmJob& job, bool penalises_change) {
  const SuperpixelEffort& effort = job.options.effort;
  for (int level = job.top; level >= 0; --level) {
    const Plane<int16_t>& labels = now().labels[level];
    if (level < job.top)
      executor_.launch(EnlargeLabels{now().labels[level + 1], labels}, framed(grid_of(labels)));
    sweep(job, level, level == 0 ? effort.sweeps : effort.coarse_sweeps, penalises_change);
  }
}

void Spasm::sweep(const SpasmJob& job, int level, int sweeps, bool penalises_change) {
  const auto cost_of = [&](float squared_sigmas) {
    return static_cast<int16_t>(squared_sigmas * job.shape_weight() * kSigma * kSigma);
  };
  const Plane<int16_t>& labels = now().labels[level];
  ProposeMoves propose{.colour = pyramid_[level],
                       .labels = labels,
                       .outside = outside_,
                       .centres = centres_,
                       .scale = job.scale_at(level),
                       // At full size, moves are too short for position to matter.
                       .with_space = level > 0,
                       .smoothness = cost_of(level == 0 ? kSmoothness : kCoarseSmoothness),
                       .parity = 0,
                       .moves = moves_.corner(labels.width, side_at(labels.height, 1)),
                       .past = penalises_change ? carried_[level] : Plane<int16_t>{},
                       .change_penalty = cost_of(kChangePenalty)};
  for (int half = 0; half < 2 * sweeps; ++half) {
    propose.parity = half % 2;
    const Grid rows{labels.width, (labels.height + 1 - propose.parity) / 2};
    executor_.launch(propose, framed(rows));
    executor_.launch(MakeMoves{propose.moves, propose.parity, labels}, rows);
  }
}

}  // namespace cellular
