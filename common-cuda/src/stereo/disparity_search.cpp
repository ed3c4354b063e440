#include "stereo/disparity_search.h"

#include <utility>

#include "imaging/pyramid.h"
#include "stereo/matching.h"

namespace cellular {
namespace {

static_assert(kMaxDisparities <= kMaxLabels);

// The smoothness term, in units of the data cost. A step of one pixel costs kSlope. A larger one
// costs up to kFlatCap where the colour is even, falling to kEdgeCap across a colour step of
// kEdgeStep (in fours of grey levels), where depth is likely to jump.
constexpr int kSlope = 9;
constexpr int kFlatCap = 96;
constexpr int kEdgeCap = 16;
constexpr int kEdgeStep = 4;
// Smaller levels are smoothed less, or thin objects vanish there and never become candidates.
constexpr int kCoarsePercent = 80;

// The pyramid ends at the first level with this few labels; there every label is tried.
constexpr int kTopLabels = 8;
// Beyond this level too little of the image is left, so it goes on only until the labels fit a
// cell.
constexpr int kUsefulLevels = 4;
constexpr int kTopRounds = 3;

int at_level(int weight, int level) { return level > 0 ? weight * kCoarsePercent / 100 : weight; }

}  // namespace

DisparitySearch::DisparitySearch(Workspace& workspace, const StereoOptions& options,
                                 const Frame& left, const Frame& right, bool both_views)
    : workspace_(workspace), options_(options), views_(both_views ? 2 : 1) {
  // No pixel has a match that is a whole width away.
  const int first = options.min_disparity;
  const int last = first + options.num_disparities - 1;
  lowest_ = clamp(1 - left.width, first, last);
  highest_ = clamp(left.width - 1, first, last);

  const auto labels = [&] { return highest(coarsest_) - lowest(coarsest_) + 1; };
  while (labels() > (coarsest_ < kUsefulLevels ? kTopLabels : kMaxCandidates)) ++coarsest_;
  for (int level = 0; level <= coarsest_; ++level) describe(level, left, right);
}

void DisparitySearch::describe(int level, const Frame& left, const Frame& right) {
  constexpr int kViews = StereoFeatures::kViews;
  constexpr int kLayers = kViews * StereoFeatures::kLayers;
  const int width = side_at(left.width, level);
  const int height = side_at(left.height, level);
  Executor& executor = workspace_.executor();
  StereoFeatures& features = levels_[level];
  features = {workspace_.plane<uint8_t>(width, height, kLayers),
              workspace_.plane<uint8_t>(width, height, kLayers),
              workspace_.plane<uint8_t>(width, height, 2 * kViews)};

  if (level == 0) {
    executor.launch(ImportView{left, features.colour}, {width, height});
    executor.launch(ImportView{right, features.colour.layer(StereoFeatures::kLayers)},
                    {width, height});
  } else {
    executor.launch(HalveBox{levels_[level - 1].colour, features.colour, StereoFeatures::kMargin},
                    {width, height, kLayers});
  }
  const ByteTable cap_of_step = ByteTable::of([&](int step) {
    return at_level(kEdgeCap + (kFlatCap - kEdgeCap) * max(kEdgeStep - step, 0) / kEdgeStep, level);
  });
  executor.launch(DescribeViews{features, options_.window / 2, cap_of_step},
                  {width, height, kViews});
}

Plane<int16_t> DisparitySearch::solve() {
  search(*this, {Frontiers::shifting, coarsest_, 0});
  return labels_;
}

void DisparitySearch::enter(int level) {
  const int width = levels_[level].colour.width;
  const int height = levels_[level].colour.height;
  const Plane<int16_t> coarse =
      std::exchange(labels_, workspace_.plane<int16_t>(width, height, views_));
  spare_ = workspace_.plane<int16_t>(width, height, views_);
  if (level == coarsest_) return;
  workspace_.executor().launch(EnlargeDisparities{coarse, labels_, lowest(level), highest(level)},
                               {width, height, views_});
}

int DisparitySearch::rounds(int level) const {
  const StereoEffort& effort = options_.effort;
  return max(level > 0 ? effort.coarse_rounds : effort.rounds, level == coarsest_ ? kTopRounds : 0);
}

Moves DisparitySearch::moves(int /*level*/, int /*round*/) const {
  return Moves::of(Move{Operator::message, options_.effort.sweeps});
}

void DisparitySearch::improve(const Round& round) {
  const StereoFeatures& features = levels_[round.level];
  const int slope = at_level(kSlope, round.level);
  const CellSearch cells{.from = labels_,
                         .to = spare_,
                         .caps = features.caps,
                         .lowest = lowest(round.level),
                         .highest = highest(round.level),
                         .slope = slope,
                         .ramp = CellSearch::ramp_of(slope),
                         .every_label = round.level == coarsest_,
                         .construct = round.level == coarsest_ && round.index == 0,
                         .round = round};
  workspace_.executor().launch(ImproveDisparities{cells, features.colour, features.texture},
                               round.cells.cover(labels_.width, labels_.height, views_));
  std::swap(labels_, spare_);
}

}  // namespace cellular
