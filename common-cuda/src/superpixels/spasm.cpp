#include "superpixels/spasm.h"

#include <cmath>
#include <tuple>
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
// Noise can shatter the clusters into more, and they are then made coarser.
constexpr int kUsualPieces = 12;
constexpr int kLeastRoom = 1 << 16;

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
  merge(job, samples, winners, carryover);
  fit_regions(job);
  refine_boundaries(job, carryover == Carryover::labels_and_shapes);
  has_past_ = true;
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

  uploaded_centres_ = workspace_.array<Centre>(job.count);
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

std::pair<FindPieces, int> Spasm::find_pieces(const SpasmJob& job, const Samples& samples,
                                              const Plane<int16_t>& winners, bool may_coarsen) {
  const int usual = max(kUsualPieces * job.count, kLeastRoom);
  most_pieces_ = max(most_pieces_, usual);
  for (int side = 2;; side *= 2) {
    graph_memory_.rewind();
    const FindPieces find =
        FindPieces::make(graph_memory_, samples, winners, may_coarsen ? usual : most_pieces_);
    executor_.launch(find, {});
    const GraphSize size = merger_.read(executor_, find);
    if (find.holds(size)) return {find, size.pieces};
    if (may_coarsen) {
      executor_.launch(CoarsenClusters{winners, side},
                       {ceil_div(winners.width, side), ceil_div(winners.height, side)});
    } else {
      most_pieces_ = 2 * max(size.pieces, size.contacts / GraphSize::kContactsPerPiece);
    }
  }
}

void Spasm::merge(const SpasmJob& job, const Samples& samples, const Plane<int16_t>& winners,
                  Carryover carryover) {
  const Grid grid = grid_of(winners);
  const Plane<int16_t> old_labels =
      carryover == Carryover::none ? Plane<int16_t>{} : carried_[job.top];
  if (carryover == Carryover::labels_and_shapes)
    executor_.launch(CutClusters{old_labels, winners}, grid);
  auto [find, pieces] = find_pieces(job, samples, winners, !job.is_published());
  if (pieces < job.count) {
    // Crowded seeds can leave too few pieces. These squares alone are four times as many.
    const int side = static_cast<int>(std::sqrt(job.pixels_at(job.top) / job.count)) / 2;
    executor_.launch(CutIntoSquares{winners, max(side, 1)}, grid);
    std::tie(find, pieces) = find_pieces(job, samples, winners, false);
  }
  MergeRule rule{.space_cost = kMergeSpaceCost * job.options.compactness * job.options.compactness,
                 .is_strict = static_cast<bool>(job.map),
                 .smallest_first = job.is_published()};
  if (old_labels) {
    const auto past_labels = tracker_.find_past_labels(workspace_, find, pieces, old_labels);
    if (carryover == Carryover::labels_and_shapes) rule.past_labels = past_labels;
  }
  merger_.merge(job.count, rule);
  old_labels ? merger_.rename(tracker_.assign_labels(merger_, carryover == Carryover::labels))
             : tracker_.restart(merger_);

  const std::vector<int32_t>& label_of_piece = merger_.label_of_piece();
  auto* const uploaded = workspace_.array<int32_t>(find.room.pieces);
  executor_.copy(uploaded, label_of_piece.data(), label_of_piece.size());
  // Its strips are narrower than those of the sweeps, which need kNoLabel to the end of theirs.
  executor_.launch(LabelPieces{find.pieces, uploaded, now().labels[job.top]},
                   {round_up(framed(grid).width, kLanes), grid.height});
}

void Spasm::fit_regions(const SpasmJob& job) {
  const CentrePrior prior = job.prior(kBoundarySpaceWeight);
  centres_.clear();
  for (const Moments& region : merger_.regions()) {
    centres_.push_back(fit_centre(region, merger_.mean_weight(), prior));
  }
  executor_.copy(uploaded_centres_, centres_.data(), centres_.size());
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
                       .centres = uploaded_centres_,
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
