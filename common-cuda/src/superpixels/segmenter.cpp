#include <bit>

#include "cellular/superpixels.h"
#include "imaging/formats.h"
#include "superpixels/results.h"
#include "superpixels/spasm.h"

namespace cellular {

SuperpixelEffort SuperpixelEffort::of(Preset preset) {
  switch (preset) {
    case Preset::fast:
      return {
          .som_rounds = 0, .batch_rounds = 2, .seed_spacing = 3, .sweeps = 1, .coarse_sweeps = 1};
    case Preset::balanced:
      return {
          .som_rounds = 2, .batch_rounds = 2, .seed_spacing = 3, .sweeps = 2, .coarse_sweeps = 1};
    case Preset::quality:
      return {
          .som_rounds = 8, .batch_rounds = 4, .seed_spacing = 5, .sweeps = 4, .coarse_sweeps = 2};
    case Preset::reference: break;
  }
  reject_preset(preset);
}

void validate(const SuperpixelOptions& options) {
  require_range("num_superpixels", options.num_superpixels, 1, kMaxSuperpixels);
  require_range("compactness", options.compactness, kMinCompactness, kMaxCompactness);
  require_range("adaptivity", options.adaptivity, kMinAdaptivity, kMaxAdaptivity);
  require_range("som_rounds", options.effort.som_rounds, 0, 64);
  require_range("batch_rounds", options.effort.batch_rounds, 1, 16);
  require_range("seed_spacing", options.effort.seed_spacing, 2, 16);
  require_range("sweeps", options.effort.sweeps, 1, 16);
  require_range("coarse_sweeps", options.effort.coarse_sweeps, 0, 16);
}

struct SuperpixelSegmenter::State {
  explicit State(const Execution& execution) : executor(make_executor(execution)) {}

  void draw_mean_colours(const Frame& frame, const Canvas& canvas) {
    const Grid grid{frame.width, frame.height};
    drawing.rewind();
    const auto rgb = drawing.plane<uint8_t>(grid.width, grid.height, 3);
    auto* const sums = drawing.array<ColourSums>(last.count);
    auto* const palette = drawing.array<int32_t>(last.count);
    executor->launch(SplitColours{frame, rgb}, grid);
    executor->fill(sums, 0, last.count * sizeof(ColourSums));
    executor->launch(
        SumColours{last.labels, rgb, sums},
        {ceil_div(grid.width, SumColours::kSide), ceil_div(grid.height, SumColours::kSide)});
    executor->launch(AverageColours{sums, palette}, {last.count});
    executor->launch(DrawPalette{last.labels, palette, canvas}, grid);
  }

  SuperpixelOptions options;
  std::shared_ptr<Executor> executor;
  Staging staging{*executor};
  Spasm spasm{*executor};
  Workspace drawing{*executor};
  Segmentation last;
};

SuperpixelSegmenter::SuperpixelSegmenter(const SuperpixelOptions& options,
                                         const Execution& execution)
    : state_(std::make_unique<State>(execution)) {
  set_options(options);
}

SuperpixelSegmenter::SuperpixelSegmenter(SuperpixelSegmenter&& other) noexcept = default;
SuperpixelSegmenter& SuperpixelSegmenter::operator=(SuperpixelSegmenter&& other) noexcept = default;
SuperpixelSegmenter::~SuperpixelSegmenter() = default;

const SuperpixelOptions& SuperpixelSegmenter::options() const { return state_->options; }

void SuperpixelSegmenter::set_options(const SuperpixelOptions& options) {
  validate(options);
  state_->options = options;
}

Backend SuperpixelSegmenter::backend() const { return state_->executor->backend(); }

int SuperpixelSegmenter::compute(const Image& image, const SuperpixelOutputs& outputs,
                                 const Image* density) {
  State& state = *state_;
  if (outputs.style != SuperpixelStyle::contours && outputs.style != SuperpixelStyle::mean_color) {
    reject("style is ", static_cast<int>(outputs.style), "; it must be contours or mean_color");
  }
  state.staging.begin();
  const Frame frame = stage_frame(state.staging, "the image", image);
  const Frame map =
      density != nullptr ? stage_frame(state.staging, "the density map", *density) : Frame{};
  const auto wide = state.staging.output("the labels' view", outputs.labels, size_of(image));
  const auto encoded = state.staging.output("the encoded view", outputs.encoded, size_of(image));
  const Canvas canvas = stage_picture(state.staging, outputs.picture, size_of(image));

  state.last = {};  // Its memory is about to be used again, and running out of memory throws.
  state.last = state.spasm.segment(frame, density != nullptr ? &map : nullptr, state.options);

  const Grid grid{image.width, image.height};
  if (wide || encoded) {
    const bool swap =
        (outputs.byte_order == ByteOrder::big) != (std::endian::native == std::endian::big);
    state.executor->launch(WriteLabels{state.last.labels, wide, encoded, swap}, grid);
  }
  if (canvas && outputs.style == SuperpixelStyle::contours) {
    state.executor->launch(DrawContours{state.last.labels, frame, canvas}, grid);
  } else if (canvas) {
    state.draw_mean_colours(frame, canvas);
  }
  state.staging.finish();
  return state.last.count;
}

void SuperpixelSegmenter::contour_mask(View<std::uint8_t> mask, bool thick) {
  State& state = *state_;
  const Plane<const int16_t>& labels = state.last.labels;
  if (!labels) reject("there are no contours yet: compute superpixels first");
  if (!mask) reject("the mask has no data");
  state.staging.begin();
  const auto staged = state.staging.output("the mask", mask, {labels.width, labels.height});
  state.executor->launch(WriteContourMask{labels, thick, staged}, {labels.width, labels.height});
  state.staging.finish();
}

}  // namespace cellular
