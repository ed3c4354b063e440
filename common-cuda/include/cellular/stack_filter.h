// Stack filters: the family of sliding-window filters that holds the median, and whose best member
// for a kind of noise can be found exactly (stack_training.h).
//
//   cellular::StackDenoiser denoiser(cellular::StackFilter::load("my.stackfilter"));
//   denoiser.apply(noisy, clean, {.channels = 3});
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cellular/execution.h"
#include "cellular/image.h"

namespace cellular {

inline constexpr int kMaxStackSamples = 25;  ///< In a window.
inline constexpr int kMaxStackReach = 12;    ///< The largest magnitude of a sample's offset.
inline constexpr int kMaxStackStages = 8;
inline constexpr int kMaxStackChannels = 4;
inline constexpr const char* kDefaultStackFilter = "impulse";

/// Where a window takes a sample, from the pixel that is being filtered.
struct StackSample {
  int dx = 0;
  int dy = 0;

  bool operator==(const StackSample&) const = default;
};

/// The samples that a filter sees: at least one, all different, in raster order.
struct CELLULAR_API StackWindow {
  std::vector<StackSample> samples;

  /// "diamond13", "round21" (5x5 without its corners), or "WxH" with odd sides, such as "3x3".
  static StackWindow named(std::string_view name);

  bool operator==(const StackWindow&) const = default;
};

/// The name that `named` takes, or "custom".
CELLULAR_API std::string name_of(const StackWindow& window);
/// How far the samples lie from the pixel at most, across and down.
CELLULAR_API StackSample reach_of(const StackWindow& window);

/// Says which pixels keep their value whatever the filter makes of them.
struct CELLULAR_API StackGate {
  enum class Kind {
    none,
    extremes,  ///< Those that are neither black nor white.
    levels,    ///< Those that the filter would move by `levels` or less.
  };

  Kind kind = Kind::none;
  /// In 1/255 of the range, so grey levels at 8 bits and the same share at any depth; 0 to 255.
  double levels = 0;

  /// "none", "extremes", or a number of levels.
  static StackGate named(std::string_view name);

  bool operator==(const StackGate&) const = default;
};

CELLULAR_API std::string name_of(const StackGate& gate);

struct StackDefinition;

/// One or more stages, each a window, a monotone Boolean function of it, and a gate. It is
/// immutable, cheap to copy and safe to share between threads.
class CELLULAR_API StackFilter {
 public:
  /// Keys and values that say how a filter was made. They have no effect on what it does.
  using Record = std::vector<std::pair<std::string, std::string>>;

  /// "impulse", "salt-pepper", "median3x3" and "median5x5".
  static const std::vector<std::string>& built_in_names();
  static StackFilter built_in(std::string_view name = kDefaultStackFilter);

  /// Throws FileError if the file is missing, damaged, or from a newer version.
  static StackFilter load(const std::string& path);
  /// Throws FileError. The file appears whole or not at all.
  void save(const std::string& path) const;

  /// The type is private: this is how the trainer and the tests make filters.
  explicit StackFilter(StackDefinition definition);
  const StackDefinition& definition() const { return *definition_; }

  int stages() const;
  const StackWindow& window(int stage) const;
  StackGate gate(int stage) const;
  const Record& record() const;

 private:
  std::shared_ptr<const StackDefinition> definition_;
};

/// What the values of a view mean. A view's width counts pixels, not values.
struct SampleFormat {
  int channels = 1;         ///< Interleaved values in a pixel, 1 to kMaxStackChannels.
  unsigned filtered = ~0U;  ///< Bit c selects channel c. The others are copied unchanged.
  /// With the two below, this tells a gate where black and white are, and how large a level is.
  int depth = 16;              ///< 16-bit views: the significant bits, 8 to 16.
  bool high_bits = false;      ///< 16-bit views: those are the high bits, as in P010.
  bool limited_range = false;  ///< Video levels: up to 16 is black, and from 235 is white.
  bool chroma = false;         ///< With `limited_range`: the values are U or V, whose top is 240.
};

/// Applies a filter to each channel on its own. Borders replicate. Keeps its scratch memory between
/// calls. Use one object on one thread at a time.
class CELLULAR_API StackDenoiser {
 public:
  explicit StackDenoiser(const StackFilter& filter = StackFilter::built_in(),
                         const Execution& execution = {});
  StackDenoiser(StackDenoiser&& other) noexcept;
  StackDenoiser& operator=(StackDenoiser&& other) noexcept;
  ~StackDenoiser();

  const StackFilter& filter() const;
  void set_filter(const StackFilter& filter);

  /// The backend in use: never `automatic`.
  Backend backend() const;

  /// The views have one size. They may be the same view, or overlap.
  void apply(View<const std::uint8_t> input, View<std::uint8_t> output,
             const SampleFormat& format = {});
  void apply(View<const std::uint16_t> input, View<std::uint16_t> output,
             const SampleFormat& format = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cellular
