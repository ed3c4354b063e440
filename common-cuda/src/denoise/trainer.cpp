// CameraTrainer. It is offline, so its own steps are plain loops on the host.
#include <algorithm>
#include <cmath>

#include "cellular/stack_training.h"
#include "denoise/cleaner.h"
#include "denoise/stuck_pixels.h"
#include "imaging/formats.h"
#include "runtime/capability.h"

namespace cellular {
namespace {

constexpr size_t kHeldOutPart = 4;
constexpr int kPatchesOfAFrame = 3000;
constexpr float kMostHiddenNoise = 3;  // A picture's floor over its changes', from detail alone.
constexpr int64_t kMostStackPixels = 2'000'000;  // A 3x3 window learns no more from more.

constexpr size_t kLeastFramesForStuck = 4;
constexpr float kLeastTravel = 3;  // In pixels, for the scene to have moved past one.

Execution on_the_host(Execution execution) {
  if (execution.backend == Backend::cuda)
    reject("backend is cuda, but a camera is trained on the CPU");
  execution.backend = Backend::cpu;
  return execution;
}

}  // namespace

struct [[gnu::visibility("hidden")]] CameraTrainer::State
    : Configured<DenoiserOptions, kDenoiserTrial, kDenoiserMargin> {
  using Configured::Configured;

  std::vector<Example> all;
  ComponentLayout layout;
  PixelFormat format{};
  BayerPattern pattern{};
  bool has_clean = false;
  Workspace scratch{*executor, kDenoiserMargin};
  std::array<Cleaner, 2> takers{Cleaner(executor), Cleaner(executor)};
  PictureFlow estimator{executor};

  ChannelCopies kept(const Frame& frame) {
    ChannelCopies copies{};
    const std::vector<Channel> channels = layout.channels(frame);
    for (int c = 0; c < layout.count(); ++c) copies[c] = unpacked(workspace, channels[c]);
    return copies;
  }

  /// Noise makes the flow of a plain, still scene wander, so most of the picture must have moved
  /// too.
  std::vector<bool> find_moved(Examples examples) {
    const Grid grid = grid_of(examples[0].noisy[0]);
    std::vector<std::array<float, 2>> travels(static_cast<size_t>(grid.width) * grid.height);
    std::vector<bool> has_moved(travels.size());
    for (size_t i = 1; i < examples.size(); ++i) {
      const Pair pair = pair_of({}, examples[i], before(examples, i));
      for (int at = 0; at < std::ssize(travels) && pair.flow; ++at) {
        for (const int axis : {0, 1})
          travels[at][axis] += pair.flow.row(at / grid.width)[2 * (at % grid.width) + axis];
        if (abs(travels[at][0]) + abs(travels[at][1]) > kLeastTravel) has_moved[at] = true;
      }
    }
    if (4 * std::count(has_moved.begin(), has_moved.end(), true) < 3 * std::ssize(has_moved))
      has_moved.assign(has_moved.size(), false);
    return has_moved;
  }

  std::vector<Place> find_stuck(Examples examples) {
    const auto has_other_size = [&](const Example& each) { return each.size != examples[0].size; };
    std::vector<Place> places;
    if (examples.size() < kLeastFramesForStuck || std::ranges::any_of(examples, has_other_size))
      return places;
    const std::vector<bool> has_moved = has_clean ? std::vector<bool>() : find_moved(examples);
    const bool is_mosaic = layout.kind == ComponentLayout::Kind::mosaic;
    for (int c = 0; c < (layout.kind == ComponentLayout::Kind::yuv ? 1 : layout.count()); ++c) {
      for (const auto [x, y] : stuck_in(examples, c, has_moved))
        places.push_back(is_mosaic ? Place{2 * x + c % 2, 2 * y + c / 2} : Place{x, y});
    }
    std::sort(places.begin(), places.end());
    places.erase(std::unique(places.begin(), places.end()), places.end());
    return places;
  }

  /// A frame, with the one before it if it follows that.
  struct Pair {
    ChannelCopies channels;  ///< With the stuck pixels mended, as are the others.
    ChannelCopies other_channels{};
    Components own;
    Components other{};
    Plane<const float> flow{};
  };

  Pair pair_of(const CameraProfile& camera, const Example& own, const Example* other) {
    scratch.rewind();
    const auto mended = [&](const Example& each) {
      return without_stuck_pixels(scratch, camera, {each.size}, layout, each.noisy);
    };
    Pair pair{.channels = mended(own), .own = takers[0].take(pair.channels, {own.size}, layout)};
    if (other == nullptr) return pair;
    pair.other_channels = mended(*other);
    pair.other = takers[1].take(pair.other_channels, {own.size}, layout);
    pair.flow = estimator.find(scratch, pair.own[0], pair.other[0], takers[0].levels(),
                               FlowEffort::of(Preset::fast));
    return pair;
  }

  /// The other frame's channel, moved by whole pixels so that its noise stays as it was.
  ChannelCopy aligned(const Pair& pair, int channel) {
    const ChannelCopy& from = pair.other_channels[channel];
    const ChannelCopy to = room_like(scratch, from);
    const Grid grid = grid_of(from);
    const Array<int, 2> halvings = layout.halvings(channel);
    for (int y = 0; y < grid.height; ++y) {
      for (int x = 0; x < grid.width; ++x) {
        const float* const motion = pair.flow.row(y << halvings[1]) + 2 * (x << halvings[0]);
        const auto moved = [&](int at, int axis, int side) {
          return clamp(at + static_cast<int>(std::lround(motion[axis] /
                                                         static_cast<float>(1 << halvings[axis]))),
                       0, side - 1);
        };
        const float value = value_at(from, moved(x, 0, grid.width), moved(y, 1, grid.height));
        if (to.bytes) {
          to.bytes.row(y)[x] = static_cast<uint8_t>(value);
        } else {
          to.floats.row(y)[x] = value;
        }
      }
    }
    return to;
  }

  static const Example* before(Examples examples, size_t index) {
    return index > 0 && examples[index].follows ? &examples[index - 1] : nullptr;
  }

  void learn_noise(Examples examples, CameraProfile & camera) {
    enum : int { kPictures, kChanges, kErrors, kSorts };
    std::array<std::array<PatchList, kMostComponents>, kSorts> pools;
    for (size_t i = 0; i < examples.size(); ++i) {
      const Pair pair = pair_of(camera, examples[i], before(examples, i));
      const Components clean = has_clean ? layout.mix(scratch, examples[i].clean) : Components();
      for (int sort = 0; sort < kSorts; ++sort) {
        const Components& others = sort == kChanges ? pair.other : clean;
        if (sort != kPictures && others.empty()) continue;
        std::vector<DescribePatches> jobs(layout.count());
        for (int c = 0; c < layout.count(); ++c) {
          jobs[c] = {pair.own[c],
                     sort == kPictures ? Plane<float>{} : others[c],
                     {sort == kChanges ? pair.flow : Plane<const float>{}, layout.halvings(c)}};
        }
        const std::vector<PatchList> found =
            describe_patches(scratch, jobs, kPatchesOfAFrame, takers[0].level());
        for (int c = 0; c < layout.count(); ++c)
          pools[sort][c].insert(pools[sort][c].end(), found[c].begin(), found[c].end());
      }
    }
    const auto& source = pools[has_clean ? kErrors : kChanges];
    for (int c = 0; c < layout.count(); ++c) {
      auto& [noise, floors] = camera.components[c];
      // The patches halve the variance of a difference, as if both sides had noise.
      noise = noise_in(source[c], source[0], Evidence::training, takers[0].level())
                  .times(has_clean ? 2 : 1);
      for (const int sort : {kPictures, kChanges})
        floors[sort] = floor_over(noise, pools[sort][c], pools[sort][0]);
      // Compression has held most of the noise still, so the denoiser does better by measuring it.
      if (!has_clean && floors[kPictures] > kMostHiddenNoise) floors = {};
      for (float& floor : floors.at) floor = min(floor, 1);
    }
  }

  StackFilter fit_stack(Examples examples, const CameraProfile& camera) {
    // The absolute error is not drawn to the impulses of a noisy target.
    StackTrainer trainer(StackWindow::named(kDefaultStackWindow), {.loss = StackLoss::mae},
                         sharing(executor));
    int64_t pixels = 0;
    for (size_t i = 0; i < examples.size() && pixels < kMostStackPixels; ++i) {
      if (!has_clean && before(examples, i) == nullptr) continue;
      const Pair pair = pair_of(camera, examples[i], has_clean ? nullptr : before(examples, i));
      for (int c = 0; c < (layout.kind == ComponentLayout::Kind::yuv ? 1 : layout.count()); ++c) {
        const ChannelCopy target = has_clean ? examples[i].clean[c] : aligned(pair, c);
        const ChannelCopy& input = pair.channels[c];
        input.bytes ? trainer.add(view_of(*executor, target.bytes), view_of(*executor, input.bytes),
                                  layout.format(c))
                    : trainer.add(view_of(*executor, target.floats),
                                  view_of(*executor, input.floats), layout.format(c));
        pixels += int64_t{grid_of(input).width} * grid_of(input).height;
      }
    }
    return trainer.train();
  }

  CameraTraining learn(Examples examples, const std::optional<StackFilter>& stages) {
    CameraProfile camera{.kind = layout.kind,
                         .highest = layout.highest,
                         .size = examples[0].size,
                         .stuck = find_stuck(examples)};
    learn_noise(examples, camera);
    const double noise = std::sqrt(camera.components[0].noise.variance);
    const StackFilter::Record notes{{"camera.frames", text(examples.size())},
                                    {"camera.size", text(camera.size)},
                                    {"camera.noise", text(noise)},
                                    {"camera.stuck_pixels", text(camera.stuck.size())}};
    return {camera.added_to(stages ? *stages : fit_stack(examples, camera), notes),
            static_cast<int>(camera.stuck.size()), noise};
  }

  /// The sums of squared errors, with no denoiser, an untrained one and a trained one.
  void score(Examples examples, const StackFilter& filter, CameraTraining& result) {
    const CameraProfile camera = CameraProfile::in(filter).value();
    std::array<Cleaner, 2> cleaners{Cleaner(executor), Cleaner(executor)};
    cleaners[1].set_filter(filter, camera);
    std::array<double, 3> errors{};
    double count = 0;
    for (size_t i = 0; i < examples.size(); ++i) {
      const Example& example = examples[i];
      const Example* const next =
          i + 1 < examples.size() && examples[i + 1].follows ? &examples[i + 1] : nullptr;
      const Pair pair = pair_of(camera, example, has_clean ? nullptr : next);
      std::array<ChannelCopies, 3> results{example.noisy};
      for (const int trained : {0, 1}) {
        for (int c = 0; c < layout.count(); ++c)
          results[1 + trained][c] = room_like(scratch, example.noisy[c]);
        if (before(examples, i) == nullptr) cleaners[trained].reset();
        cleaners[trained].clean(example.noisy, results[1 + trained], {example.size}, layout,
                                options, false);
      }
      if (!has_clean && next == nullptr) continue;
      ++result.held_out_frames;
      const double range =
          layout.format(0).depth > 0
              ? layout.highest
              : (takers[0].levels().white - takers[0].levels().black) / layout.gain();
      for (int c = 0; c < layout.count(); ++c) {
        const ChannelCopy truth = has_clean ? example.clean[c] : aligned(pair, c);
        const Grid grid = grid_of(truth);
        for (int at = 0; at < grid.width * grid.height; ++at) {
          const int shift = layout.kind == ComponentLayout::Kind::mosaic ? 1 : 0;
          // The next frame cannot say whether mending a pixel was right.
          if (!has_clean && std::binary_search(camera.stuck.begin(), camera.stuck.end(),
                                               Place{(at % grid.width << shift) + shift * (c % 2),
                                                     (at / grid.width << shift) + shift * (c / 2)}))
            continue;
          ++count;
          const auto value = [&](const ChannelCopy& channel) {
            return value_at(channel, at % grid.width, at / grid.width) / range;
          };
          for (int k = 0; k < 3; ++k) errors[k] += std::pow(value(results[k][c]) - value(truth), 2);
        }
      }
    }
    if (count == 0) return;
    result.noisy = 10 * std::log10(count / errors[0]);
    result.untrained = 10 * std::log10(count / errors[1]);
    result.trained = 10 * std::log10(count / errors[2]);
  }
};

CameraTrainer::CameraTrainer(const DenoiserOptions& options, const Execution& execution) {
  validate(options);
  state_ = std::make_unique<State>(options, on_the_host(execution));
}
CELLULAR_CAPABILITY(CameraTrainer);

void CameraTrainer::add(const Image& noisy, const Image* clean, bool follows) {
  State& state = *state_;
  Staging::Call call = state.staging.begin();
  const std::array frames = stage_frames(state.staging, noisy, clean != nullptr ? *clean : noisy);
  if (!state.all.empty()) {
    if (noisy.format != state.format) {
      reject("the frame is ", name_of(noisy.format), ", but those before it are ",
             name_of(state.format));
    }
    if ((clean != nullptr) != state.has_clean)
      reject("either all frames need a clean one, or none");
  }
  if (state.all.empty()) {
    StackDenoiser probe(StackFilter::built_in(), sharing(state.executor));
    state.pattern = pattern_in(state.scratch, probe, noisy, frames[0], state.options.bayer);
  }
  state.layout = ComponentLayout(noisy, frames[0], state.pattern);
  state.format = noisy.format;
  state.has_clean = clean != nullptr;
  follows = follows && !state.all.empty() && state.all.back().size == size_of(noisy);
  state.all.push_back({size_of(noisy), state.kept(frames[0]),
                       state.has_clean ? state.kept(frames[1]) : ChannelCopies{}, follows});
  call.finish();
}

CameraTraining CameraTrainer::train(const std::optional<StackFilter>& stages) {
  State& state = *state_;
  const Examples all = state.all;
  const auto following = std::ranges::count(all, true, &Example::follows);
  if (all.empty() || (!state.has_clean && following < kLeastFrames))
    reject("training needs clean frames, or a video of at least ", kLeastFrames + 1, " frames");
  if (stages && stages->is_temporal()) reject("a camera's stack filter must keep within a frame");
  CameraTraining result = state.learn(all, stages);
  const size_t held_out = all.size() / kHeldOutPart;
  if (held_out > 0) {
    state.score(all.last(held_out), state.learn(all.first(all.size() - held_out), stages).filter,
                result);
  }
  return result;
}

}  // namespace cellular
