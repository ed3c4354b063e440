// Superpixels by SPASM, the superpixel adaptive segmentation map: small regions that follow the
// image's edges, and are densest where it has detail or where a density map says.
//
//   cellular::SuperpixelSegmenter segmenter({.num_superpixels = 600});
//   const int count = segmenter.compute(image, {.labels = view_of_ints});
#pragma once

#include <cstdint>
#include <memory>

#include "cellular/execution.h"
#include "cellular/image.h"
#include "cellular/preset.h"

namespace cellular {

inline constexpr int kMaxSuperpixels = 30000;
inline constexpr float kMinCompactness = 0.1F;
inline constexpr float kMaxCompactness = 10;
inline constexpr float kMinAdaptivity = 0;
inline constexpr float kMaxAdaptivity = 1;

/// What a preset sets.
struct CELLULAR_API SuperpixelEffort {
  /// Rounds of the on-line SOM that places the seeds, 0 to 64. With 0 it runs only for a density
  /// map.
  int som_rounds;
  int batch_rounds;  ///< Rounds of the batch SOM that clusters the pixels, 1 to 16.
  /// Clustering uses the smallest level of the pyramid whose seeds are this many pixels apart, 2 to
  /// 16.
  int seed_spacing;
  int sweeps;         ///< Sweeps over the boundaries at full size, 1 to 16.
  int coarse_sweeps;  ///< The same at each smaller level of the pyramid, 0 to 16.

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
  std::uint32_t seed = 0;  ///< For the random numbers that place the seeds.
  SuperpixelEffort effort = SuperpixelEffort::of(kDefaultPreset);
};

enum class SuperpixelStyle {
  contours,    ///< The image, with the boundaries drawn over it.
  mean_color,  ///< Each superpixel filled with its mean colour.
};

/// The forms of the result. Set those you want; each has the size of the image.
struct SuperpixelOutputs {
  View<std::int32_t> labels{};               ///< 0 to N - 1; each label is one 4-connected region.
  View<std::uint16_t> encoded{};             ///< The same, as 16-bit grey.
  ByteOrder byte_order = ByteOrder::little;  ///< Of `encoded`.
  Picture picture{};  ///< Drawn as `style` says. It must not overlap the image.
  SuperpixelStyle style = SuperpixelStyle::contours;
};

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

  /// 255 on the boundaries of the last result and 0 elsewhere: on both sides if `thick`, else on
  /// the pixels whose right or lower neighbour has another label. `mask` has the last image's size.
  /// Throws InvalidArgument if there is no result yet.
  void contour_mask(View<std::uint8_t> mask, bool thick);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cellular
