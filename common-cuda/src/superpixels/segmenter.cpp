#include "imaging/depth.h"
#include "imaging/formats.h"
#include "runtime/capability.h"
#include "superpixels/describer.h"
#include "superpixels/features.h"

namespace cellular {
namespace {

constexpr std::string_view kMapName = "the density map";

}  // namespace

struct [[gnu::visibility("hidden")]] SuperpixelSegmenter::State
    : Configured<SuperpixelOptions, kSuperpixelTrial> {
  using Configured::Configured;

  /// `read_map()` stages the density map, and gives its weights or a null plane.
  template <class F>
  int compute(const Image& image, const SuperpixelOutputs& outputs, const F& read_map) {
    using enum DepthReducer::Curve;
    name_of(outputs.style);
    Staging::Call call = staging.begin();
    workspace.rewind();
    const Frame frame = stage_frame(staging, "the image", image);
    const auto wide = staging.output("the labels' view", outputs.labels, size_of(image));
    const auto encoded = staging.output("the encoded view", outputs.encoded, size_of(image));
    const Canvas canvas = stage_picture(staging, outputs.picture, size_of(image));
    const Frame scaled = depth.reduce(frame, options.temporal ? held : fresh);
    const Plane<const uint16_t> map = read_map();

    last = {};  // Its memory is about to be used again, and running out of memory throws.
    last = spasm.segment({scaled, map, options});
    ages = spasm.ages();

    if (wide || encoded) {
      executor->launch(WriteLabels{last.labels, wide, encoded, is_foreign(outputs.byte_order)},
                       grid_of(last.labels));
    }
    if (canvas) {
      describer.draw(last, options.temporal ? scaled : depth.apply(frame, held), outputs.style,
                     canvas);
    }
    call.finish();
    return last.count;
  }

  /// For a call about the last result.
  Size last_size(std::string_view what) const {
    if (!last.labels) reject("there are no ", what, " yet: compute superpixels first");
    return {last.labels.width, last.labels.height};
  }

  Workspace absorbed{*executor};
  DepthReducer depth{*executor};
  Spasm spasm{executor};
  Describer describer{*executor};
  Segmentation last;
  std::vector<int> ages;
};

CELLULAR_CONFIGURED_CAPABILITY(SuperpixelSegmenter, SuperpixelOptions);

void SuperpixelSegmenter::reset() {
  state_->spasm.forget();
  state_->depth.forget();
}

Levels SuperpixelSegmenter::levels() { return usable(state_).depth.curve().levels(); }

int SuperpixelSegmenter::compute(const Image& image, const SuperpixelOutputs& outputs,
                                 const Image* density) {
  if (density != nullptr && density->format == PixelFormat::gray_float) {
    return compute(image, outputs,
                   {static_cast<const float*>(density->planes[0].data), density->width,
                    density->height, density->planes[0].pitch, density->memory});
  }
  State& state = usable(state_);
  return state.compute(image, outputs, [&]() -> Plane<const uint16_t> {
    if (density == nullptr) return {};
    const Frame map = stage_frame(state.staging, kMapName, *density);
    if (map.layout == Frame::Layout::floats) reject(kMapName, " has floats, and so must be grey");
    const auto brightness = state.workspace.plane<uint16_t>(map.width, map.height);
    state.executor->launch(ReadBrightness{map, brightness}, grid_of(brightness));
    return brightness;
  });
}

int SuperpixelSegmenter::compute(const Image& image, const SuperpixelOutputs& outputs,
                                 View<const float> density) {
  State& state = usable(state_);
  return state.compute(image, outputs, [&] {
    const Plane<const float> map = state.staging.input(kMapName, density);
    const auto valid = state.workspace.plane<float>(grid_of(map));
    state.executor->launch(FillInvalid{map, valid}, {map.height});
    return weights_of(state.workspace, kMapName, valid);
  });
}

int SuperpixelSegmenter::absorb_small(const Image& image, int least_area) {
  require_range("least_area", least_area, 0, INT32_MAX);
  State& state = usable(state_);
  const std::vector<Superpixel> regions = superpixels(image);
  const std::vector<int32_t> names = absorb(regions, adjacency(), least_area);

  // The method keeps its own labels for the next frame. A second call finds this plane again.
  state.absorbed.rewind();
  const auto labels = state.absorbed.plane<int16_t>(image.width, image.height);
  auto* const uploaded = state.absorbed.upload(names);
  state.executor->launch(RenameLabels{state.last.labels, uploaded, labels}, grid_of(labels));
  state.last = {labels, *std::max_element(names.begin(), names.end()) + 1};
  const std::vector<int> ages = std::exchange(state.ages, std::vector<int>(state.last.count));
  for (size_t i = 0; i < ages.size(); ++i)
    state.ages[names[i]] = max(state.ages[names[i]], ages[i]);
  return state.last.count;
}

void SuperpixelSegmenter::labels(View<std::int32_t> labels) {
  State& state = usable(state_);
  const Size size = state.last_size("labels");
  Staging::Call call = state.staging.begin();
  if (!labels) reject("the labels' view has no data");
  const auto staged = state.staging.output("the labels' view", labels, size);
  state.executor->launch(WriteLabels{state.last.labels, staged, {}, false}, grid_of(staged));
  call.finish();
}

std::vector<Superpixel> SuperpixelSegmenter::superpixels(const Image& image) {
  State& state = usable(state_);
  require_same_size("the image", size_of(image), "the last one", state.last_size("labels"));
  Staging::Call call = state.staging.begin();
  std::vector<Superpixel> found =
      state.describer.superpixels(state.last, stage_frame(state.staging, "the image", image));
  call.finish();
  return found;
}

std::vector<float> SuperpixelSegmenter::means(View<const float> map, int channels,
                                              std::optional<float> invalid) {
  State& state = usable(state_);
  require_range("the map's channels", channels, 1, kMaxMapChannels);
  require_same_size("the map", {map.width, map.height}, "the last image",
                    state.last_size("labels"));
  Staging::Call call = state.staging.begin();
  std::vector<float> found = state.describer.means(
      state.last, state.staging.input("the map", map, channels), channels, invalid);
  call.finish();
  return found;
}

const std::vector<int>& SuperpixelSegmenter::ages() {
  usable(state_).last_size("ages");
  return state_->ages;
}

std::vector<Adjacency> SuperpixelSegmenter::adjacency() {
  usable(state_).last_size("labels");
  return state_->describer.adjacency(state_->last);
}

void SuperpixelSegmenter::contour_mask(View<std::uint8_t> mask, bool thick) {
  State& state = usable(state_);
  const Size size = state.last_size("contours");
  Staging::Call call = state.staging.begin();
  if (!mask) reject("the mask has no data");
  const auto staged = state.staging.output("the mask", mask, size);
  state.executor->launch(WriteContourMask{state.last.labels, thick, staged}, grid_of(staged));
  call.finish();
}

}  // namespace cellular
