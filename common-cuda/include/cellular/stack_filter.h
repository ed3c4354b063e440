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
inline constexpr int kMaxStackStreams = 8;
inline constexpr const char* kDefaultStackFilter = "auto";

/// Where a window takes a sample, from the pixel that is being filtered.
struct StackSample {
  int dx = 0;
  int dy = 0;
  int frame = 0;  ///< Positive for a later frame of a video.

  bool operator==(const StackSample&) const = default;
};

/// The samples that a filter sees: at least one, all different, sorted by frame, dy and dx.
struct CELLULAR_API StackWindow {
  std::vector<StackSample> samples;

  /// "WxH", such as "3x3"; "diamond13"; "round21", which is 5x5 without its corners. Across frames:
  /// "WxHxFRAMES", "ball7" or "ball19". An even side has its extra sample before the pixel. It also
  /// takes a drawing.
  static StackWindow named(std::string_view name);

  /// From a mask such as ".x./xxx/.x.", in which x is a sample and a dot is not. A slash or a line
  /// end parts the rows, and a bar or an empty line the frames, from the earliest. The pixel is in
  /// the middle, unless it is marked as X, or as o if it is no sample. Spaces are ignored.
  static StackWindow drawn(std::string_view mask);

  bool operator==(const StackWindow&) const = default;
};

/// The name that `named` takes, or "custom".
CELLULAR_API std::string name_of(const StackWindow& window);
/// A mask that `drawn` takes, with a line for each row.
CELLULAR_API std::string drawing_of(const StackWindow& window);
/// What `named` takes, on one line: the name, or else a drawing.
CELLULAR_API std::string spelling_of(const StackWindow& window);
/// How far the samples lie from the pixel at most: across, down and in frames.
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

/// The size of a stage's Boolean function.
struct StackTableInfo {
  std::int64_t entries = 0;
  std::int64_t ones = 0;
  int steps =
      0;  ///< Of its min/max program; 0 if it is too large for one, and is searched instead.
};

/// The header and checksum of a filter file or an observation file.
struct CELLULAR_API StackFileInfo {
  bool is_filter = true;
  std::uint32_t version = 0;
  std::size_t bytes = 0;
  std::uint32_t checksum = 0;

  /// Throws FileError if the file is neither, is damaged, or is from a newer version.
  static StackFileInfo of(const std::string& path);
};

struct StackDefinition;

/// One or more stages, each a window, a monotone Boolean function of it, and a gate; or "auto",
/// which has no stages of its own. It is immutable, cheap to copy and safe to share between
/// threads.
class CELLULAR_API StackFilter {
 public:
  /// Keys and values that say how a filter was made. They have no effect on what it does.
  using Record = std::vector<std::pair<std::string, std::string>>;

  /// "impulse", "salt-pepper", "median3x3", "median5x5" and "auto". With the last, a denoiser
  /// measures each image's impulses, and chooses a trained filter for them, or none.
  static const std::vector<std::string>& built_in_names();
  /// The filters that "auto" chooses from. `built_in` takes these names too.
  static std::vector<std::string> automatic_choices();
  static StackFilter built_in(std::string_view name = kDefaultStackFilter);

  /// Throws FileError if the file is missing, damaged, or from a newer version.
  static StackFilter load(const std::string& path);
  /// Throws FileError. The file appears whole or not at all.
  void save(const std::string& path) const;

  /// The same for a file's contents. `name` stands for its path in an error.
  static StackFilter from_bytes(std::string_view bytes, const std::string& name);
  std::string bytes() const;

  bool is_automatic() const;
  /// Whether it also describes a camera's noise and stuck pixels. Only a Denoiser uses those.
  bool has_camera() const;
  int stages() const;
  const StackWindow& window(int stage) const;
  StackGate gate(int stage) const;
  StackTableInfo table(int stage) const;
  const Record& record() const;

  /// How many later frames an output frame depends on.
  int latency() const;
  /// Whether any window takes samples from other frames.
  bool is_temporal() const;

 private:
  friend struct StackDefinition;
  StackFilter() = default;

  std::shared_ptr<const StackDefinition> definition_;
};

enum class Interleaving {
  pixels,  ///< Each pixel has a value of each channel.
  yuyv,    ///< Each two pixels, rounding up, have these four bytes. The channels are Y, U and V.
  uyvy,    ///< The same.
};

/// What the values of a view mean. A view's width counts pixels, not values.
struct SampleFormat {
  int channels = 1;  ///< Interleaved values in a pixel, 1 to kMaxStackChannels.
  /// Bit c selects channel c. The others are copied unchanged, as a fourth, alpha, is by default.
  unsigned filtered = 0b0111;
  /// For 16-bit views and floats: the significant bits, 8 to 16. With the fields below, it says
  /// where black and white are, and how large a level is. With 0, that is found from the image.
  int depth = 0;
  bool high_bits = false;      ///< 16-bit views: those are the high bits, as in P010.
  bool limited_range = false;  ///< Video levels: up to 16 is black, and from 235 is white.
  bool chroma = false;         ///< With `limited_range`: the values are U or V, whose top is 240.
  Interleaving interleaving = Interleaving::pixels;

  bool operator==(const SampleFormat&) const = default;
};

/// Throws InvalidArgument as a denoiser would, so that a caller can refuse settings early.
CELLULAR_API void validate(const SampleFormat& format);

/// What some pixels were replaced by: any value, black or white, only white, or only black.
enum class ImpulseKind { none, random, salt_pepper, salt, pepper };

/// "none", "random", "salt-pepper", "salt" or "pepper". The text is a constant, and ends with a 0.
CELLULAR_API std::string_view name_of(ImpulseKind kind);

/// What a denoiser found out about an image.
struct StackFindings {
  /// As the format tells them, or as they were found. A filter with no gate does not look for them.
  Levels levels{};

  // Only "auto" finds the rest. It is of the channel with the most impulses.
  ImpulseKind impulses = ImpulseKind::none;
  double share = 0;             ///< Of the pixels, from 0 to 1.
  bool is_mosaic = false;       ///< Whether it is a raw image, whose colours were filtered apart.
  const char* choice = "none";  ///< Or one of StackFilter::automatic_choices. It is a constant.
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
  /// Another filter also resets the streams.
  void set_filter(const StackFilter& filter);

  /// The backend in use: never `automatic`.
  Backend backend() const;

  /// Filters a still image, which stands for the other frames too if a window reaches into them.
  /// The views have one size. They may be the same view, or overlap.
  void apply(View<const std::uint8_t> input, View<std::uint8_t> output,
             const SampleFormat& format = {});
  void apply(View<const std::uint16_t> input, View<std::uint16_t> output,
             const SampleFormat& format = {});
  void apply(View<const float> input, View<float> output, const SampleFormat& format = {});

  /// Takes the next frame of a video, and writes the result for the frame that came
  /// `filter().latency()` calls ago. Returns false, and writes nothing, until there is one. The
  /// first and the last frame stand for those beyond them. The levels that are found and the choice
  /// of "auto" hold still until the scene or its noise changes.
  ///
  /// The frames of a stream have one size and format. Video takes a `stream` for each plane and
  /// field, from 0 up to kMaxStackStreams.
  bool push(View<const std::uint8_t> input, View<std::uint8_t> output,
            const SampleFormat& format = {}, int stream = 0);
  bool push(View<const std::uint16_t> input, View<std::uint16_t> output,
            const SampleFormat& format = {}, int stream = 0);
  bool push(View<const float> input, View<float> output, const SampleFormat& format = {},
            int stream = 0);

  /// At the end of a video, writes the next result that is still owed, or returns false if none
  /// is. Once all are written, the stream starts afresh.
  bool drain(View<std::uint8_t> output, int stream = 0);
  bool drain(View<std::uint16_t> output, int stream = 0);
  bool drain(View<float> output, int stream = 0);

  /// Of the last `apply` or `push`.
  const StackFindings& findings() const;

  /// Forgets the frames of every stream.
  void reset();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cellular
