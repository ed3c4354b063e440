// Superpixels by SPASM, the superpixel adaptive segmentation map: small regions that follow the
// image's edges, and are densest where it has detail or where a density map says.
//
//   cellular::SuperpixelSegmenter segmenter({.num_superpixels = 600});
//   const int count = segmenter.compute(image, {.labels = view_of_ints});
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "cellular/execution.h"
#include "cellular/image.h"
#include "cellular/preset.h"
#include "cellular/som.h"

namespace cellular {

inline constexpr int kMaxSuperpixels = 30000;
inline constexpr int kMaxMapChannels = 512;
inline constexpr int kMaxClusteringRounds = 16;  ///< Of the robust model.
inline constexpr float kMinCompactness = 0.1F;
inline constexpr float kMaxCompactness = 10;
inline constexpr float kMinAdaptivity = 0;
inline constexpr float kMaxAdaptivity = 1;

enum class SuperpixelModel {
  robust,     ///< This project's: each superpixel has its own spread of colour.
  published,  ///< The thesis's: two SOMs at full size, with the distance of its Eq. 4.4.
};

/// "robust" or "published".
CELLULAR_API std::string_view name_of(SuperpixelModel model);

/// What a preset sets. The published model has no use for the last three.
struct CELLULAR_API SuperpixelEffort {
  SuperpixelModel model{};
  /// The on-line SOM, which places the seeds. If the robust model has a density map, 0 rounds
  /// count as 4.
  SomSchedule online;
  /// The batch SOM, which clusters the pixels. The robust model's is plain k-means: it takes 1 to
  /// 16 rounds, and has no use for the rates and radii.
  SomSchedule batch;
  /// Clustering uses the smallest level of the pyramid whose seeds are this many pixels apart, 2 to
  /// 16.
  int seed_spacing = 0;
  int sweeps = 0;         ///< Sweeps over the boundaries at full size, 1 to 16.
  int coarse_sweeps = 0;  ///< The same at each smaller level of the pyramid, 0 to 16.

  /// The `reference` preset has the published model.
  static SuperpixelEffort of(Preset preset);
};

struct SuperpixelOptions {
  /// 1 to kMaxSuperpixels. An image with fewer pixels gets one superpixel for each.
  int num_superpixels = 400;
  /// Low values give tight, ragged boundaries, and high ones regular cells.
  float compactness = 1;
  /// How strongly superpixels crowd where the image has detail; 0 spreads them evenly. A density
  /// map takes its place.
  float adaptivity = 0.25F;
  /// The seeds' grid has the topology too, so it gives plain areas squares, diamonds or hexagons.
  MatrixOptions matrix{};
  std::uint32_t seed = 0;  ///< For the random numbers that place the seeds.
  SuperpixelEffort effort = SuperpixelEffort::of(kDefaultPreset);
  /// Each frame starts from the last one's superpixels, which follow the flow and keep their
  /// labels. One that vanishes leaves its label to a new one, and after a cut the shapes start
  /// afresh. Not for the published model.
  bool temporal = false;
};

enum class SuperpixelStyle {
  contours,    ///< The image, with the boundaries drawn over it.
  mean_color,  ///< Each superpixel filled with its mean colour.
  mesh,        ///< The image, with lines between the centres of superpixels that touch.
};

/// "contours", "mean-color" or "mesh".
CELLULAR_API std::string_view name_of(SuperpixelStyle style);

struct Superpixel {
  float x;  ///< The mean of its pixels' columns.
  float y;
  int area;  ///< In pixels.
  /// The mean red, green and blue, from 0 to 255. An image of floats gives them on its own scale.
  std::array<float, 3> color;
};

/// The labels of two superpixels that share an edge of a pixel; the lower one first.
using Adjacency = std::array<int, 2>;

/// The forms of the result. Set those you want; each has the size of the image.
struct SuperpixelOutputs {
  View<std::int32_t> labels{};               ///< 0 to N - 1; each label is one 4-connected region.
  View<std::uint16_t> encoded{};             ///< The same, as 16-bit grey.
  ByteOrder byte_order = ByteOrder::little;  ///< Of `encoded`.
  Picture picture{};  ///< Drawn as `style` says. It must not overlap the image.
  SuperpixelStyle style = SuperpixelStyle::contours;
};

/// The `num_superpixels` that gives each a mean area of `region_size` squared. Throws
/// InvalidArgument if that is too many.
CELLULAR_API int superpixels_of_size(int region_size, int width, int height);

/// Throws InvalidArgument as the segmenter would, so that a caller can refuse settings early.
CELLULAR_API void validate(const SuperpixelOptions& options);

/// Keeps its scratch memory between calls. Use one object on one thread at a time.
class CELLULAR_API SuperpixelSegmenter {
 public:
  explicit SuperpixelSegmenter(const SuperpixelOptions& options = {},
                               const Execution& execution = {});
  SuperpixelSegmenter(SuperpixelSegmenter&& other) noexcept;
  SuperpixelSegmenter& operator=(SuperpixelSegmenter&& other) noexcept;
  ~SuperpixelSegmenter();

  const SuperpixelOptions& options() const;
  void set_options(const SuperpixelOptions& options);

  /// The backend in use: never `automatic`.
  Backend backend() const;

  /// Returns the number of superpixels, N: `num_superpixels`, or the number of pixels if that is
  /// less. `density`, if given, is an image of any size and format that is stretched over `image`.
  /// Superpixels are dense in proportion to its brightness, from a quarter of its mean to four
  /// times it; an all-zero map spreads them evenly.
  int compute(const Image& image, const SuperpixelOutputs& outputs, const Image* density = nullptr);

  /// The same with a map of floats, such as a disparity or a depth. NaN and negative values are
  /// unknown, and are filled from their row. Infinity counts as 0.
  int compute(const Image& image, const SuperpixelOutputs& outputs, View<const float> density);

  /// Makes `temporal` forget the last frame. So does another size or count.
  void reset();

  /// What was found to be black and white in the last image. A GPU is waited for.
  Levels levels();

  // The functions below describe the last result, and throw InvalidArgument if there is none yet.

  /// Joins each superpixel of fewer than `least_area` pixels to the neighbour whose colour in
  /// `image` is nearest, and returns how many are left. It renumbers the last result, but not what
  /// `temporal` starts from.
  int absorb_small(const Image& image, int least_area);

  /// As SuperpixelOutputs::labels.
  void labels(View<std::int32_t> labels);

  /// By label. The colours are those of `image`, which has the last image's size.
  std::vector<Superpixel> superpixels(const Image& image);

  /// The mean of each of a map's channels over each superpixel, a label after another. The map has
  /// the last image's size. A pixel is left out if a channel is `invalid`, NaN, or beyond 1e9 as in
  /// a flow file. A superpixel with no other pixel gets NaN.
  std::vector<float> means(View<const float> map, int channels = 1,
                           std::optional<float> invalid = {});

  /// By label: for how many frames before this one it has stood for the same thing. 0 means that it
  /// is used anew, as all are after a cut, or without `temporal`.
  const std::vector<int>& ages();

  /// Each pair once, in rising order.
  std::vector<Adjacency> adjacency();

  /// 255 on the boundaries and 0 elsewhere: on both sides if `thick`, else on the pixels whose
  /// right or lower neighbour has another label. `mask` has the last image's size.
  void contour_mask(View<std::uint8_t> mask, bool thick);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cellular
