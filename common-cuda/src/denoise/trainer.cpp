// CameraTrainer. It is offline, so its own steps are plain loops on the host.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "cellular/stack_training.h"
#include "denoise/cleaner.h"
#include "imaging/formats.h"
#include "runtime/capability.h"

namespace cellular {
namespace {

constexpr size_t kHeldOutPart = 4;
constexpr int kPatchesOfAFrame = 3000;
constexpr float kMostHiddenNoise = 3;  // A picture's floor over its changes', from detail alone.
constexpr int64_t kMostStackPixels = 2'000'000;  // A 3x3 window learns no more from more.

// A pixel is stuck if it hardly changes while its neighbours do, in this many frames or more.
constexpr size_t kLeastFramesForStuck = 4;
constexpr double kStuckChange = 0.02;  // Of their squared change, with 16 frames.
// It is hot or dead if it stands beyond its neighbours in most frames, and its mean does so by this
// many times their range. That shows it only if the scene has moved past it, by kLeastTravel
// pixels, or if the clean frames lack it. Otherwise it must also stand alone in its 7x7 square.
constexpr double kLeastOutlyingShare = 0.8;
constexpr double kLeastProminence = 2.5;
constexpr double kLoneProminence = 6;
constexpr float kLeastTravel = 3;

struct Example {
  Size size;
  ChannelCopies noisy;
  ChannelCopies clean;
  bool follows;
};

using Examples = std::span<const Example>;

float value_at(const ChannelCopy& channel, int x, int y) {
  return channel.bytes ? static_cast<float>(channel.bytes.row(y)[x]) : channel.floats.row(y)[x];
}

/// Of a pixel and its eight neighbours, which are mirrored at the borders. All but the pixel's are
/// sorted.
template <class F>
std::array<double, 9> around(Grid grid, int x, int y, const F& value) {
  const auto inside = [](int at, int side) {
    return clamp(side - 1 - abs(side - 1 - abs(at)), 0, side - 1);
  };
  std::array<double, 9> values{};
  for (int i = 0; i < 9; ++i)
    values[(i + 5) % 9] =
        value(inside(x + i % 3 - 1, grid.width), inside(y + i / 3 - 1, grid.height));
  std::sort(values.begin() + 1, values.end());
  return values;
}

template <class F>
bool stands_alone(Grid grid, int x, int y, const F& value) {
  Levels others{INFINITY, -INFINITY};
  for (int row = max(y - 3, 0); row < min(y + 4, grid.height); ++row) {
    for (int column = max(x - 3, 0); column < min(x + 4, grid.width); ++column) {
      if (row != y || column != x)
        others = {min(others.black, value(column, row)), max(others.white, value(column, row))};
    }
  }
  return max(value(x, y) - others.white, others.black - value(x, y)) >
         kLoneProminence * (others.white - others.black);
}

/// `has_moved` says for each pixel whether the scene has. It is not needed with clean frames.
std::vector<Place> stuck_in(Examples examples, int channel, const std::vector<bool>& has_moved) {
  const Grid grid = grid_of(examples[0].noisy[channel]);
  const auto frames = static_cast<double>(examples.size());
  std::vector<float> means(static_cast<size_t>(grid.width) * grid.height);
  std::vector<float> changes(means.size());
  for (size_t i = 0; i < examples.size(); ++i) {
    for (int y = 0, at = 0; y < grid.height; ++y) {
      for (int x = 0; x < grid.width; ++x, ++at) {
        const float value = value_at(examples[i].noisy[channel], x, y);
        const float change = value - value_at(examples[max<size_t>(i, 1) - 1].noisy[channel], x, y);
        means[at] += value / static_cast<float>(frames);
        changes[at] += change * change;
      }
    }
  }
  const auto in = [&](const std::vector<float>& map) {
    return [&](int x, int y) { return map[static_cast<size_t>(y) * grid.width + x]; };
  };
  // One neighbour may be stuck too.
  const auto beyond = [](const std::array<double, 9>& v) { return max(v[0] - v[7], v[2] - v[0]); };
  std::vector<Place> places;
  for (int y = 0; y < grid.height; ++y) {
    for (int x = 0; x < grid.width; ++x) {
      const std::array mean = around(grid, x, y, in(means));
      const std::array change = around(grid, x, y, in(changes));
      const auto outlies = [&](const Example& example) {
        return beyond(around(grid, x, y, [&](int i, int j) {
                 return value_at(example.noisy[channel], i, j);
               })) > 0;
      };
      const double stillness = kStuckChange * min(frames / 16, 1) * min(frames / 16, 1);
      // Compression and rounding freeze pixels too, but not ones that stand out.
      const bool is_frozen = change[0] < stillness * change[3] &&
                             abs(mean[0] - (mean[4] + mean[5]) / 2) > std::sqrt(change[4] / frames);
      const bool is_prominent = beyond(mean) > kLeastProminence * (mean[7] - mean[2]) &&
                                beyond(mean) > std::sqrt(change[4] / frames) &&
                                static_cast<double>(std::ranges::count_if(examples, outlies)) >=
                                    kLeastOutlyingShare * frames;
      if (!is_frozen && !is_prominent) continue;
      if (has_moved.empty()) {
        double error = mean[0];
        for (const Example& each : examples) error -= value_at(each.clean[channel], x, y) / frames;
        if (abs(error) > 2 * std::sqrt(change[4] / frames)) places.push_back({x, y});
      } else if (is_frozen ||
                 has_moved[static_cast<size_t>(y) * grid_of(examples[0].noisy[0]).width + x] ||
                 stands_alone(grid, x, y, in(means))) {
        places.push_back({x, y});
      }
    }
  }
  return places;
}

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
    std::ranges::sort(places);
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

  Pair pair_of(const Camera& camera, const Example& own, const Example* other) {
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

  void learn_noise(Examples examples, Camera & camera) {
    enum : int { kPictures, kChanges, kErrors, kSorts };
    std::array<std::array<Patches, kMostComponents>, kSorts> pools;
    for (size_t i = 0; i < examples.size(); ++i) {
      const Pair pair = pair_of(camera, examples[i], before(examples, i));
      const Components clean = has_clean ? layout.mix(scratch, examples[i].clean) : Components();
      for (int sort = 0; sort < kSorts; ++sort) {
        const Components& others = sort == kChanges ? pair.other : clean;
        if (sort != kPictures && others.empty()) continue;
        std::vector<DescribePatches> jobs;
        for (int c = 0; c < layout.count(); ++c) {
          jobs.push_back(
              {pair.own[c],
               sort == kPictures ? Plane<float>{} : others[c],
               {sort == kChanges ? pair.flow : Plane<const float>{}, layout.halvings(c)}});
        }
        const std::vector<Patches> found =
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

  StackFilter fit_stack(Examples examples, const Camera& camera) {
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
    Camera camera{.kind = layout.kind,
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
    const Camera camera = Camera::in(filter).value();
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
          if (!has_clean && std::ranges::binary_search(
                                camera.stuck, Place{(at % grid.width << shift) + shift * (c % 2),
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
    if (noisy.format != state.format)
      reject("the frame is ", name_of(noisy.format), ", but those before it are ",
             name_of(state.format));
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
  if (held_out > 0)
    state.score(all.last(held_out), state.learn(all.first(all.size() - held_out), stages).filter,
                result);
  return result;
}

}  // namespace cellular
