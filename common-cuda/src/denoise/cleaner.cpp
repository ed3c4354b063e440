#include "denoise/cleaner.h"

#include <algorithm>
#include <cmath>

#include "denoise/block_filter.h"

namespace cellular {
namespace {

// A change is taken for noise unless a good part of the block speaks against that.
constexpr Shrinkage kChange{.own = 0.06F,
                            .near = 0.028F,
                            .whole = 0.224F,
                            .bias = 0.45F,
                            .linear = 0.37F,
                            .tilt = 0.02F,
                            .mean = 0.14F};
// Later frames take an effort's fewer patches, since their noise is averaged over time.
constexpr int kFirstPatches = 1200;
// Texture lifts a picture's floor by up to this factor over that of a camera's training.
constexpr float kTextureMargin = 1.5F;

}  // namespace

Plane<const float> PictureFlow::find(Workspace& workspace, const Plane<const float>& from,
                                     const Plane<const float>& to, Levels levels,
                                     const FlowEffort& effort) {
  Executor& executor = workspace.executor();
  const auto [width, height, layers] = grid_of(from);
  const auto guide = [&](const Plane<const float>& picture) {
    const auto bytes = workspace.plane<uint8_t>(grid_of(picture));
    const auto gain = static_cast<float>(255 / max(levels.white - levels.black, 1e-20));
    executor.launch(DrawGuide{picture, bytes, static_cast<float>(levels.black), gain},
                    grid_of(bytes));
    return Image::packed(PixelFormat::gray8, bytes.data, bytes.width, bytes.height, bytes.pitch,
                         executor.memory());
  };
  const std::array guides{guide(from), guide(to)};
  const auto flow = workspace.plane<float>(2 * width, height).corner(width, height);
  const View<FlowVector> vectors{reinterpret_cast<FlowVector*>(flow.data), width, height,
                                 flow.pitch * ptrdiff_t{sizeof(float)}, executor.memory()};
  estimator_.set_options({.effort = effort});
  estimator_.compute(guides[0], guides[1], {.flow = vectors});
  return flow;
}

BayerPattern pattern_in(Workspace& workspace, StackDenoiser& automatic, const Image& image,
                        const Frame& frame, BayerPattern told) {
  if (ComponentLayout(image, frame, told).kind != ComponentLayout::Kind::grey) return told;
  const ChannelCopy grey = unpacked(workspace, channels_of(frame)[0]);
  const auto probe = [&](auto view) { automatic.apply(view, view); };
  grey.bytes ? probe(view_of(workspace.executor(), grey.bytes))
             : probe(view_of(workspace.executor(), grey.floats));
  return automatic.findings().is_mosaic ? BayerPattern::rggb : told;
}

Cleaner::Cleaner(const std::shared_ptr<Executor>& executor)
    : executor_(*executor),
      impulses_(executor),
      estimator_(executor),
      frames_{Workspace(*executor, kDenoiserMargin), Workspace(*executor, kDenoiserMargin)},
      history_(*executor, kDenoiserMargin),
      shared_(*executor, kDenoiserMargin),
      scratch_(*executor, kDenoiserMargin) {}

void Cleaner::set_filter(const StackFilter& filter, const std::optional<CameraProfile>& camera) {
  impulses_.set_filter(filter);
  camera_ = camera;
}

void Cleaner::reset() {
  has_past_ = false;
  impulses_.reset();
}

DenoiserFindings Cleaner::clean(const ChannelCopies& from, const ChannelCopies& to, Field field,
                                const ComponentLayout& layout, const DenoiserOptions& options,
                                bool is_still) {
  layout_ = layout;
  options_ = options;
  is_still_ = is_still;
  Components pictures = take(from, field, layout);
  shared_.rewind();
  history_.rewind();
  scratch_.rewind();
  if (has_past_)
    flow_ = estimator_.find(shared_, pictures[0], pasts_[0].mean, levels_, options_.effort.flow);
  measure(pictures);
  if (has_past_ && !options.effort.refines_video) options_.effort.refining_grids = 0;
  for (int c = 0; c < layout.count(); ++c) pictures[c] = filter(c, pictures[c]);
  layout.unmix(executor_, pictures,
               pasts_[0].noise.times(min(options.strength * options.strength, 1)).curve, to);
  has_past_ = !is_still;
  return findings_;
}

Components Cleaner::take(const ChannelCopies& channels, Field field,
                         const ComponentLayout& layout) {
  findings_ = {};
  scratch_.rewind();
  ChannelCopies mended{};
  Levels found{INFINITY, -INFINITY};
  for (int c = 0; c < layout.count(); ++c) {
    mended[c] = impulses_.removed(scratch_, channels[c], layout.format(c), c);
    const StackFindings& own = impulses_.findings();
    found = {min(found.black, own.levels.black), max(found.white, own.levels.white)};
    if (own.share <= findings_.share) continue;
    findings_.impulses = own.impulses;
    findings_.share = own.share;
  }
  // Only now, since the few that training has missed would be too rare to be seen as impulses.
  if (camera_) mended = without_stuck_pixels(scratch_, *camera_, field, layout, mended);
  levels_ = {found.black * layout.gain(), found.white * layout.gain()};
  turn_ = has_past_ ? 1 - turn_ : 0;
  frames_[turn_].rewind();
  return layout.mix(frames_[turn_], mended);
}

void Cleaner::measure(const Components& pictures) {
  const int count = layout_.count();
  std::vector<DescribePatches> jobs;
  for (const Plane<float>& picture : pictures) jobs.push_back({picture});
  for (int c = 0; c < count && has_past_; ++c)
    jobs.push_back({pictures[c], pasts_[c].frame, {flow_, layout_.halvings(c)}});
  std::vector<PatchList> patches = describe_patches(
      scratch_, jobs, has_past_ ? options_.effort.patches : kFirstPatches, level());
  if (has_past_ && is_cut(patches[count])) {
    findings_.is_cut = true;
    has_past_ = false;
    patches = describe_patches(scratch_, std::span(jobs).first(count), kFirstPatches, level());
  }
  const bool has_changed = has_past_ && !is_repeat(patches[count]);
  for (int c = 0; c < count; ++c) {
    Noise& noise = pasts_[c].noise;
    if (!has_past_ || !has_seen_change_) {
      noise = noise_of(c, patches);
    } else if (has_changed) {
      noise = steadied(noise, noise_of(c, patches));
    }
    if (c > 0) findings_.color_noise += noise.variance / static_cast<float>(count - 1);
  }
  has_seen_change_ = has_changed || (has_past_ && has_seen_change_);
  findings_.noise = std::sqrt(pasts_[0].noise.variance);
  findings_.color_noise = std::sqrt(findings_.color_noise);
}

// Flow also finds nothing in common between two frames of a plain wall, which differ only by noise.
bool Cleaner::is_cut(const PatchList& changes) {
  const Noise& noise = pasts_[0].noise;
  const auto is_new = [&](const Patch& patch) {
    return patch[1] + patch[2] + patch[3] > 6 * noise.curve.at(patch[0]) * noise.spectrum[1];
  };
  return estimator_.is_cut() && 5 * std::ranges::count_if(changes, is_new) > std::ssize(changes);
}

Noise Cleaner::noise_of(int component, const std::vector<PatchList>& patches) const {
  const int changes = layout_.count();
  const auto measured = [&](int first, Evidence evidence) {
    return noise_in(patches[first + component], patches[first], evidence, level());
  };
  Noise noise = measured(0, has_past_ ? Evidence::frame : Evidence::still);
  // Each estimate errs low: compression holds noise still, and a picture's floor is doubted.
  const auto consider = [&](const Noise& other) {
    noise = other.variance > noise.variance ? other : noise;
  };
  if (has_past_) consider(measured(changes, Evidence::change));
  consider(cameras_noise(component, patches));
  if (component == 0 || layout_.kind == ComponentLayout::Kind::mosaic) return noise;
  return with_blotches(noise, pasts_[0].noise, patches[0], layout_.halvings(component)[0] > 0);
}

// Only its gain is not known. Detail can lift either floor.
Noise Cleaner::cameras_noise(int component, const std::vector<PatchList>& patches) const {
  if (!camera_ || camera_->kind != layout_.kind || camera_->highest != layout_.highest) return {};
  const CameraNoise& known = camera_->components[component];
  if (known.floors[0] == 0) return {};
  const auto gain_in = [&](int first) {
    return floor_over(known.noise, patches[first + component], patches[first]) /
           known.floors[min(first, 1)];
  };
  const float gain = gain_in(0);
  if (has_past_ && known.floors[1] > 0)
    return known.noise.times(min(gain, gain_in(layout_.count())));
  return known.noise.times(gain > 1 ? max(gain / kTextureMargin, 1) : gain);
}

Plane<float> Cleaner::filter(int component, const Plane<float>& picture) {
  scratch_.rewind();
  Past& past = pasts_[component];
  const FlowToPast flow{flow_, layout_.halvings(component)};
  const Grid cells{cells_along(picture.width), cells_along(picture.height)};
  const Noise noise = past.noise.times(options_.strength * options_.strength);
  const Plane<float> phases = phases_of(scratch_, picture);
  const auto ledger = shared_.plane<float>(cells.width, cells.height, Ledger::kLayers);
  if (component == 0) brightness_ = cell_means(shared_, phases);
  executor_.launch(
      ExpectNoise{brightness_, ledger.layer(Ledger::kNoise), noise.curve, flow.halvings}, cells);
  const bool is_clean = noise.variance == 0;
  if (is_still_) {
    if (is_clean) return picture;
    join(executor_,
         smoothed(scratch_, phases, ledger.layer(Ledger::kNoise), noise.spectrum, options_.effort),
         picture);
    return picture;
  }

  past.frame = picture;
  past.mean = history_.plane<float>(grid_of(picture));
  past.shares = history_.plane<float>(cells);
  const auto result = shared_.plane<float>(grid_of(picture));
  Plane<float> mean = phases;
  const bool averages = has_past_ && !is_clean;
  if (averages) {
    executor_.launch(SubtractPast{picture, past.mean, flow, result}, grid_of(picture));
    if (options_.effort.tries_stillness) {
      const auto losses = scratch_.plane<float>(cells.width - 2, cells.height - 2);
      executor_.launch(
          TryStillness{picture, past.mean, result, ledger.layer(Ledger::kNoise), losses},
          grid_of(losses));
      executor_.launch(PreferStillness{picture, past.mean, result, losses}, grid_of(losses));
    }
    executor_.launch(
        CarryShares{past.shares, flow, component > 0 ? leader_ : Plane<float>{}, ledger}, cells);
    ShrinkBlocks pass{.values = phases_of(scratch_, result),
                      .variance = ledger.layer(Ledger::kVariance),
                      .most = ledger.layer(Ledger::kMost),
                      .reports = ledger.layer(Ledger::kRemoved),
                      .rule = kChange,
                      .spectrum = noise.spectrum};
    mean = without_noise(scratch_, phases, pass, options_.effort.temporal_grids);
  }
  if (component == 0) leader_ = averages ? ledger : Plane<float>{};
  executor_.launch(UpdateShares{ledger, past.shares, averages ? 1 : 0}, cells);
  join(executor_, mean, past.mean);
  if (is_clean) return picture;
  join(executor_,
       smoothed(scratch_, mean, ledger.layer(Ledger::kVariance), noise.spectrum, options_.effort),
       result);
  return result;
}

}  // namespace cellular
