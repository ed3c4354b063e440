// Superpixels by SPASM.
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

/// What a preset sets.
struct CELLULAR_API SuperpixelEffort {
  int som_rounds;

  static SuperpixelEffort of(Preset preset);
};

struct SuperpixelOptions {
  int num_superpixels = 400;
  float compactness = 1;
  float adaptivity = 0.5F;
  std::uint32_t seed = 0;
  SuperpixelEffort effort = SuperpixelEffort::of(kDefaultPreset);
};

enum class SuperpixelStyle { contours, mean_color };

/// The forms of the result. Set those you want; each has the size of the image.
struct SuperpixelOutputs {
  View<std::int32_t> labels{};    ///< 0 to N - 1; each label is one 4-connected region.
  View<std::uint16_t> encoded{};  ///< The same, as 16-bit grey.
  ByteOrder byte_order = ByteOrder::little;
  Picture picture{};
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

  /// Returns the number of superpixels, N. `density`, if given, is a grey image of any size that
  /// says where they should be dense.
  int compute(const Image& image, const SuperpixelOutputs& outputs, const Image* density = nullptr);

  /// 255 on the boundaries of the last result and 0 elsewhere: on both sides if `thick`.
  void contour_mask(View<std::uint8_t> mask, bool thick);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cellular
