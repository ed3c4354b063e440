// Finds the stack filter with the least error on pairs of clean and noisy images.
//
//   cellular::StackTrainer trainer(cellular::StackWindow::named("3x3"));
//   trainer.add(clean, noisy);
//   trainer.train().save("my.stackfilter");
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cellular/stack_filter.h"

namespace cellular {

inline constexpr const char* kDefaultStackWindow = "3x3";
inline constexpr int kMaxStackIterations = 1 << 20;

enum class StackLoss {
  mae,  ///< Absolute error.
  mse,  ///< Squared error, and so PSNR.
};

/// What the noise is taken to be indifferent to. Each is worth as much as more images. With any but
/// `none`, the outer two pixels of a large image are not learnt from.
enum class StackSymmetry {
  automatic,  ///< Chosen on a held-out part of the images.
  none,
  geometric,  ///< The flips and rotations that map the window onto itself.
  full,       ///< Those, and exchanging black and white.
};

enum class StackSolver {
  exact,      ///< Max-flow, on the CPU. It proves its result optimal.
  iterative,  ///< The published TRAIN, on any backend. It proves how near to optimal its result is.
};

/// "exact" or "iterative".
CELLULAR_API std::string_view name_of(StackSolver solver);
/// "mae" or "mse".
CELLULAR_API std::string_view name_of(StackLoss loss);
/// "auto", "none", "geometric" or "full".
CELLULAR_API std::string_view name_of(StackSymmetry symmetry);

struct StackTrainingOptions {
  StackLoss loss = StackLoss::mse;
  /// With no value, each stage's gate is chosen on a held-out part of the images.
  std::optional<StackGate> gate = std::nullopt;
  StackSymmetry symmetry = StackSymmetry::automatic;
  int stages = 1;  ///< 1 to kMaxStackStages. Each is trained on the output of the one before.

  /// Added to the filter's record, such as where the images came from.
  StackFilter::Record notes{};
  /// Called with a line of text as each step starts, and every few seconds during a long one, on
  /// the caller's thread. It may throw, to stop the training.
  std::function<void(const std::string&)> progress = nullptr;

  StackSolver solver = StackSolver::exact;
  /// The iterative solver stops once its error is proved to be within this share of the least.
  double tolerance = 0.01;
  /// It also stops after this many iterations. 0 means 65536 for up to 21 samples, and else 512.
  int iterations = 0;

  /// A filter to add stages to, other than "auto". Its own stay as they are.
  std::optional<StackFilter> after = std::nullopt;
};

/// Throws InvalidArgument as the trainer would, so that a caller can refuse settings early.
CELLULAR_API void validate(const StackTrainingOptions& options);

struct DenoisingScore {
  double mae = 0;   ///< In 1/255 of the range.
  double psnr = 0;  ///< In decibels; infinite if there is no error.
};

/// Errors on pixels that were left out of the training.
struct HeldOutScores {
  std::int64_t pixels = 0;  ///< If 0, the images are too small to spare any, and there is no score.
  DenoisingScore noisy{};
  DenoisingScore median3x3{};
  DenoisingScore median5x5{};
  DenoisingScore trained{};
};

struct ObservationSet;

/// All that training one stage needs to know of some images. Observations add up, so shards of the
/// images can be observed on different machines. It is immutable and cheap to copy.
class CELLULAR_API StackObservations {
 public:
  /// Throws FileError if the file is missing, damaged, or from a newer version.
  static StackObservations load(const std::string& path);
  /// Throws FileError. The file appears whole or not at all.
  void save(const std::string& path) const;

  // The settings that they were observed with, and so must be trained with.
  const StackWindow& window() const;
  StackLoss loss() const;
  const std::optional<StackFilter>& after() const;
  /// One, or all that training may choose from.
  std::vector<StackGate> gates() const;

  std::int64_t pixels() const;
  const StackFilter::Record& notes() const;

 private:
  friend struct ObservationSet;
  StackObservations() = default;

  std::shared_ptr<const ObservationSet> set_;
};

/// Keeps its images in the backend's memory. The result does not depend on the Execution. Use one
/// object on one thread at a time.
class CELLULAR_API StackTrainer {
 public:
  explicit StackTrainer(const StackWindow& window = StackWindow::named(kDefaultStackWindow),
                        const StackTrainingOptions& options = {}, const Execution& execution = {});
  StackTrainer(StackTrainer&& other) noexcept;
  StackTrainer& operator=(StackTrainer&& other) noexcept;
  ~StackTrainer();

  /// The backend in use: never `automatic`.
  Backend backend() const;
  const StackWindow& window() const;
  const StackTrainingOptions& options() const;
  /// Keeps what was added.
  void set_options(const StackTrainingOptions& options);

  /// Copies two views of one size; each selected channel is a pair of its own. `clean` may be
  /// a second noisy copy. All pairs have one depth, and up to 2^31 - 1 values between them. Where
  /// the levels are found, those of `noisy` are stretched to 16 bits. Throws InvalidArgument, and
  /// then adds nothing.
  void add(View<const std::uint8_t> clean, View<const std::uint8_t> noisy,
           const SampleFormat& format = {});
  void add(View<const std::uint16_t> clean, View<const std::uint16_t> noisy,
           const SampleFormat& format = {});
  void add(View<const float> clean, View<const float> noisy, const SampleFormat& format = {});

  /// As `add`, for the frame of a video that follows the last pair, whose size and channels it has.
  /// A window that reaches into other frames learns only from such runs.
  void add_next(View<const std::uint8_t> clean, View<const std::uint8_t> noisy,
                const SampleFormat& format = {});
  void add_next(View<const std::uint16_t> clean, View<const std::uint16_t> noisy,
                const SampleFormat& format = {});
  void add_next(View<const float> clean, View<const float> noisy, const SampleFormat& format = {});

  /// The same as adding the images that were observed, but good for one stage only. They must have
  /// this trainer's window, loss and `after`, and its gate among theirs.
  ///
  /// No shard counts twice. If these are part of what was added before, or hold all of it, the
  /// larger is kept and the call returns false. Any other overlap throws InvalidArgument.
  bool add(const StackObservations& observations);

  /// Of everything that was added. With no gate in the options, it observes each that training may
  /// choose, which takes 14 times as long.
  StackObservations observe();

  /// The best filter for all that was added. Its record holds the proof. This, `observe` and
  /// `evaluate` throw InvalidArgument for a pair that is out of line by a sample of the window.
  StackFilter train();

  /// What to expect of `train`: trains in the same way on most of each image, and scores the rest.
  HeldOutScores evaluate();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Synthetic noise, for training on clean images alone.
struct CELLULAR_API NoiseModel {
  enum class Kind {
    impulse,      ///< A share `amount` of the values become uniformly random.
    salt_pepper,  ///< A share `amount` of the values become black or white.
    gaussian,     ///< Adds noise whose deviation is `amount`, in 1/255 of the range.
    poisson,      ///< Shot noise: a value counts photons, each worth `amount` of those levels.
  };

  Kind kind = Kind::impulse;
  double amount = 0;
  std::vector<NoiseModel> then{};  ///< Are added after it, in order.

  /// "impulse:P", "salt-pepper:P", "gaussian:SIGMA" or "poisson:GAIN"; or several with + between.
  static NoiseModel named(std::string_view name);
};

/// Spoils the selected channels of a host view, within the levels that it uses. The same seed gives
/// the same noise on any machine.
CELLULAR_API void add_noise(const NoiseModel& noise, std::uint64_t seed, View<std::uint8_t> image,
                            const SampleFormat& format = {});
CELLULAR_API void add_noise(const NoiseModel& noise, std::uint64_t seed, View<std::uint16_t> image,
                            const SampleFormat& format = {});
CELLULAR_API void add_noise(const NoiseModel& noise, std::uint64_t seed, View<float> image,
                            const SampleFormat& format = {});

}  // namespace cellular
