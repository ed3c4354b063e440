#include "stereo/stages.h"

#include <algorithm>
#include <cmath>

#include "imaging/pyramid.h"
#include "runtime/arguments.h"

namespace cellular {
namespace {

// Good pairs pass 60% to 90% of their pixels. Below this, it is worth the time to look for a cause.
constexpr double kPoorShare = 0.55;
// Above this share of the pixels beyond the range, they are an object and not stray matches.
constexpr double kObjectShare = 0.005;
// Of the copies that are followed. More shows smaller offsets between rows, and takes longer.
constexpr int kMostPixels = 200'000;
constexpr int kSampleStep = 7;
// Views of one scene let the flow follow more of their pixels than this.
constexpr double kLeastFollowed = 0.25;
// Without the cross-check, plain scenes are followed too, and must not be taken for unrelated.
constexpr double kLeastFollowedUnchecked = 0.05;
constexpr int kLeastSide = 16;  // Of views in which a cause can be found.
// A pair is not rectified if this share of its pixels are this many rows from their match, and this
// many in the copies, where less is noise.
constexpr double kOffRowShare = 0.4;
constexpr float kOffRow = 1.25F;
constexpr float kOffRowInCopies = 0.4F;
// But it is if this share lie far nearer to their row: the flow errs on patterns that repeat.
constexpr double kOnRowShare = 0.15;
// A pair is swapped if all but this share of its pixels lie on the wrong side of 0.
constexpr double kOutlierShare = 0.1;

float quantile(std::vector<float>& values, double share) {
  const auto at =
      values.begin() + static_cast<ptrdiff_t>(share * static_cast<double>(values.size()));
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

std::string at_least(double share) {
  return text("at least ", max(std::lround(100 * share), 1), '%');
}

}  // namespace

StereoReport FaultFinder::report_on(const MatchedPair& pair) {
  const DisparitySummary summary = executor_->download(pair.summary);
  const Plane<uint8_t>& colour = pair.features.colour;
  const auto share = [&](int kind) {
    return summary.tally.counts[kind] / (static_cast<double>(colour.width) * colour.height);
  };
  const auto [lowest, highest] = pair.found.range;
  StereoReport report{.num_disparities = pair.num_disparities > 0
                                             ? pair.num_disparities
                                             : min(summary.range.count, highest + 1 - lowest),
                      .consistent_share = share(DisparityTally::kWithin),
                      .drift = pair.drift->corrected()};

  const auto report_range_fault = [&](int kind, const auto&... cause) {
    if (share(kind) < kObjectShare) return;
    report.fault = StereoFault::out_of_range;
    report.warning = text(at_least(share(kind)),
                          " of the pixels are invalid, because their disparity is ", cause...);
  };
  report_range_fault(DisparityTally::kUnencoded, "above ", pair.found.most_encoded / 16,
                     ", the most that 16-bit grey holds; lower the disparity scale");
  report_range_fault(DisparityTally::kAbove, "above ", highest,
                     "; raise the number of disparities, or set it to 0");
  report_range_fault(DisparityTally::kBelow, "below ", lowest, "; lower the minimum disparity");
  if (!pair.found.agreement) report.consistent_share = NAN;
  if (report.consistent_share >= kPoorShare || min(colour.width, colour.height) < kLeastSide)
    return report;

  const double beyond = share(DisparityTally::kAbove) + share(DisparityTally::kBelow);
  name_fault(pair, beyond, report);
  return report;
}

void FaultFinder::name_fault(const MatchedPair& pair, double beyond, StereoReport& report) {
  const auto report_fault = [&](StereoFault fault, const auto&... cause) {
    report.fault = fault;
    report.warning = text(cause...);
    if (!pair.found.agreement) return;
    report.warning += text(" (", std::lround(100 * report.consistent_share),
                           "% of the pixels passed the cross-check)");
  };
  const double followed = track_pixels(pair.features);
  if (followed < kLeastFollowed) {
    // Disparities may be too large for the flow.
    if (pair.found.agreement ? beyond >= kLeastFollowed : followed >= kLeastFollowedUnchecked)
      return;
    return report_fault(
        StereoFault::unrelated,
        "the views have little in common: they seem to show different scenes, or to be "
        "far from rectified");
  }
  const float rows = quantile(rows_apart_, 1 - kOffRowShare);
  const float off_row = max(kOffRow, kOffRowInCopies * static_cast<float>(scale_));
  if (rows >= off_row && 3 * quantile(rows_apart_, kOnRowShare) >= off_row &&
      !pair.drift->is_aligned()) {
    return report_fault(StereoFault::not_rectified,
                        "the views seem not to be rectified: matching points are about ",
                        std::lround(rows), rows < 1.5F ? " row" : " rows",
                        " apart, and must be in the same row");
  }
  const DisparityRange range = pair.found.range;
  const float middle = quantile(disparities_, 0.5);
  const bool is_one_sided = middle < 0 ? quantile(disparities_, 1 - kOutlierShare) < 1
                                       : quantile(disparities_, kOutlierShare) > -1;
  const auto whole = static_cast<int>(middle);
  // A range that was found may be too short to hold the disparities the right way round.
  const bool fits_if_swapped = whole < range.lowest ? -whole >= range.lowest : range.holds(-whole);
  if (is_one_sided && !range.holds(whole) && fits_if_swapped) {
    report_fault(StereoFault::swapped,
                 "the views seem to be swapped: exchange the left and the right one");
  }
}

double FaultFinder::track_pixels(const StereoFeatures& features) {
  Plane<const uint8_t> greys = features.colour.layer(StereoFeatures::kGrey);
  greys.layer_pitch *= StereoFeatures::kColourLayers;
  workspace_.rewind();
  for (scale_ = 1; greys.width * greys.height > kMostPixels; scale_ *= 2) {
    const auto half = workspace_.plane<uint8_t>(side_at(greys.width, 1), side_at(greys.height, 1),
                                                StereoFeatures::kViews);
    executor_->launch(HalveBox{{greys, half, 1}}, grid_of(half, StereoFeatures::kViews));
    greys = half;
  }
  const auto view = [&](int index) {
    return Image::packed(PixelFormat::gray8, greys.layer(index).data, greys.width, greys.height,
                         greys.pitch, executor_->memory());
  };
  flow_.resize(static_cast<size_t>(greys.width) * greys.height);
  is_followed_.resize(flow_.size());
  if (!estimator_) estimator_.emplace(FlowOptions{}, sharing(executor_));
  estimator_->compute(
      view(0), view(1),
      {.flow = {flow_.data(), greys.width, greys.height,
                greys.width * ptrdiff_t{sizeof(FlowVector)}},
       .consistent = {is_followed_.data(), greys.width, greys.height, greys.width}});

  disparities_.clear();
  rows_apart_.clear();
  for (size_t i = 0; i < flow_.size(); i += kSampleStep) {
    if (is_followed_[i] == 0) continue;
    disparities_.push_back(-flow_[i].u * static_cast<float>(scale_));
    rows_apart_.push_back(abs(flow_[i].v) * static_cast<float>(scale_));
  }
  return static_cast<double>(disparities_.size() * kSampleStep) / static_cast<double>(flow_.size());
}

}  // namespace cellular
